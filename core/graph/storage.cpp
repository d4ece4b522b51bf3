#include "graph/storage.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "expr/symbol.h"
#include "graph/control.h"
#include "graph/draw.h"
#include "support/error.h"

namespace hone {
namespace {

bool takesStrides(const Node& node) { return node.op == kKernelOp || node.op == kConcatOp; }

bool isContiguous(const Shape& part, int axis) {
  return std::all_of(part.begin(), part.begin() + axis, [](const Expr& extent) { return extent == 1; });
}

// The axis along which the inputs, each once, fill the result. Offsets must be constants, so the sizes from
// that axis on must be.
std::optional<int> axisOf(const Node& concat, const Graph& graph) {
  const Shape& whole = concat.type.shape;
  if (concat.inputs.size() < 2 || graph.node(concat.inputs[0]).type.rank() != concat.type.rank()) {
    return std::nullopt;
  }
  const auto differs = std::ranges::mismatch(whole, graph.node(concat.inputs[0]).type.shape).in1;
  if (differs == whole.end() || hasSymbols(Shape(differs, whole.end()))) {
    return std::nullopt;
  }
  const auto axis = static_cast<int>(differs - whole.begin());
  int64_t filled = 0;
  for (NodeId input : concat.inputs) {
    TensorType type = graph.node(input).type;
    if (type.rank() != concat.type.rank() || !type.shape[axis].asInteger()) {
      return std::nullopt;
    }
    filled += fixedExtent(std::exchange(type.shape[axis], *differs));
    if (type != concat.type) {
      return std::nullopt;
    }
  }
  return *differs == filled ? std::optional(axis) : std::nullopt;
}

}  // namespace

bool isView(const Node& node) { return node.op == kReshapeOp || node.op == kPartOp; }

bool isCall(const Node& node) { return node.op == kKernelOp || node.op == kRoutineOp; }

const Node& withoutAliases(const Graph& graph, NodeId id) {
  const Node* node = &graph.node(id);
  while (node->op == kReshapeOp || node->op == kDimensionOp) {
    node = &graph.node(node->inputs[0]);
  }
  return *node;
}

Parts::Parts(const Graph& graph) : graph_(graph) {
  for (const NodePtr& node : graph.nodes()) {
    if (!takesStrides(*node)) {
      dense_.insert(node->inputs.begin(), node->inputs.end());
    }
  }
  for (const GraphOutput& output : graph.outputs()) {
    dense_.insert(output.node);
  }
}

bool Parts::canBePart(const Node& node, int axis) const {
  return takesStrides(node) && (!dense_.contains(node.id) || isContiguous(node.type.shape, axis));
}

const Parts::Part* Parts::find(NodeId id) const {
  const auto found = parts_.find(id);
  return found == parts_.end() ? nullptr : &found->second;
}

std::optional<int> Parts::join(const Node& concat) {
  const std::optional<int> axis = axisOf(concat, graph_);
  if (!axis) {
    return std::nullopt;
  }
  // If a later Concat holds all these inputs side by side, as in a dense block, this one is a view of it.
  const Part* outer = find(concat.id);
  const bool isView = outer == nullptr && find(concat.inputs[0]) != nullptr;
  const Part first = isView ? *find(concat.inputs[0]) : outer != nullptr ? *outer : Part{concat.id, *axis, 0};
  if (first.axis != *axis || (isView && !canBePart(concat, *axis))) {
    return std::nullopt;
  }
  std::vector<std::pair<NodeId, Part>> claims;
  Part next = first;
  for (NodeId id : concat.inputs) {
    const Node& input = graph_.node(id);
    const Part* placed = find(id);
    if (placed != nullptr ? placed->whole != next.whole || placed->start != next.start
                          : isView || !canBePart(input, *axis)) {
      return std::nullopt;
    }
    claims.emplace_back(id, next);
    next.start += fixedExtent(input.type.shape[*axis]);
  }
  parts_.insert(claims.begin(), claims.end());
  if (isView) {
    parts_[concat.id] = first;
  }
  return axis;
}

Storage::Storage(const Graph& graph) : graph_(graph), parts_(graph) {
  for (const NodePtr& node : std::views::reverse(graph.nodes())) {
    expect(node->op != kConcatOp || parts_.join(*node), "a Concat without a kernel is joined in place");
  }
  std::vector<const Node*> written;
  std::unordered_map<NodeId, NodeId> lastUsers;
  for (const NodePtr& node : graph.nodes()) {
    const Parts::Part* part = parts_.find(node->id);
    const bool isAlias = isView(*node) || node->op == kResultOp || node->op == kDimensionOp;
    const Node* owner = isAlias ? owners_.at(node->inputs[0]) : &graph.node(part ? part->whole : node->id);
    owners_[node->id] = owner;
    const bool writes = isCall(*node) || isControl(*node) || node->op == kDrawOp;
    if (writes && lastUsers.try_emplace(owner->id, node->id).second) {
      firstWrites_[node->id] = written.emplace_back(owner);
    }
    lastUsers[owner->id] = node->id;
    for (NodeId input : node->inputs) {
      lastUsers[owners_.at(input)->id] = node->id;
    }
  }
  for (const GraphOutput& output : graph.outputs()) {
    lastUsers.erase(owners_.at(output.node)->id);
  }
  for (const Node* owner : written) {
    if (const auto user = lastUsers.find(owner->id); user != lastUsers.end()) {
      lastUses_[user->second].push_back(owner);
    }
  }
}

int64_t Storage::partOffsetOf(NodeId id) const {
  const Parts::Part* part = parts_.find(id);
  if (part == nullptr) {
    return 0;
  }
  const TensorType& type = graph_.node(id).type;
  return part->start *
         TensorType{type.dtype, {type.shape.begin() + part->axis + 1, type.shape.end()}}.byteCount();
}

const Shape& Storage::layoutOf(NodeId id) const {
  const Parts::Part* part = parts_.find(id);
  const Shape& own = graph_.node(id).type.shape;
  return part == nullptr || isContiguous(own, part->axis) ? own : graph_.node(part->whole).type.shape;
}

const Node* Storage::firstWrittenBy(NodeId id) const {
  const auto found = firstWrites_.find(id);
  return found == firstWrites_.end() ? nullptr : found->second;
}

std::vector<const Node*> Storage::lastUsedBy(NodeId id) const {
  const auto found = lastUses_.find(id);
  return found == lastUses_.end() ? std::vector<const Node*>() : found->second;
}

}  // namespace hone
