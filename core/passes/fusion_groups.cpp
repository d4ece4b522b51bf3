#include "passes/fusion_groups.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "expr/symbol.h"
#include "graph/storage.h"
#include "ops/half_precision.h"
#include "ops/node_kernel.h"
#include "ops/operator.h"
#include "passes/fusion_joins.h"
#include "passes/site.h"

namespace hone {
namespace {

// Inlining copies a stage into each load of it, which can double an expression at every step.
constexpr int64_t kMaxInlinedOperators = 128;
// The time that LLVM takes grows faster than their number.
constexpr size_t kMaxOperands = 128;
// A result that is broadcast or enlarged by more than this is stored, not computed again for each copy.
constexpr int64_t kMaxRecomputation = 4;

using Position = size_t;  // In Graph::nodes().
using Group = std::set<Position>;

// How many loads of each input one element of the result has, once the node's own stages are inlined.
std::map<NodeId, int64_t> countLoads(const Node& node, const Graph& graph) {
  const NodeKernel own = kernelOf(node, std::bind_front(&Graph::node, &graph));
  std::map<std::string, int64_t> copies{{own.kernel.output().name, 1}};
  for (const Stage& stage : std::views::reverse(own.kernel.stages)) {
    for (const Expr& read : loadsOf(stage.body)) {
      copies[read->name] += copies[stage.name];
    }
  }
  std::map<NodeId, int64_t> loads;
  for (size_t i = 0; i < own.arguments.size(); ++i) {
    loads[own.arguments[i]] = copies[own.kernel.parameters[i].name];
  }
  return loads;
}

class Grouper {
 public:
  Grouper(const Graph& graph, PassContext& context)
      : graph_(graph), context_(context), items_(graph.nodes().size()) {
    for (Position at = 0; at < items_.size(); ++at) {
      const Node& node = *graph.nodes()[at];
      positions_[node.id] = at;
      items_[at].node = &node;
      for (NodeId input : node.inputs) {
        items_[positions_.at(input)].users.insert(at);
      }
      if (findOperator(node.op) != nullptr && !isView(node)) {
        items_[at].fusion = operatorOf(node).fusion;
        items_[at].loads = countLoads(node, graph);
      }
    }
    for (const GraphOutput& output : graph.outputs()) {
      items_[positions_.at(output.node)].isOutput = true;
    }
  }

  FusionGroups run() {
    for (Position at = 0; at < items_.size(); ++at) {
      if (items_[at].fusion == Fusion::Anchor) {
        const Group whole = withTail(at);
        const bool takesTail =
            whole.size() > 1 && context_.choosesFirst(siteAt("tail", whole), "fused", "apart", true);
        start(takesTail ? whole : Group{at});
      }
    }
    for (Position at = 0; at < items_.size(); ++at) {
      if (items_[at].node->op == kConcatOp && isWrittenInPlace(at)) {
        items_[at].fusion = Fusion::Barrier;
      }
    }
    for (Position at = items_.size(); at-- > 0;) {
      if (items_[at].fusion && !items_[at].group && !joinUsers(at)) {
        start({at});
      }
    }

    FusionGroups result;
    for (const Group& group : groups_) {
      result[items_[*group.rbegin()].node->id] = idsOf(group);
    }
    return result;
  }

 private:
  struct Item {
    const Node* node = nullptr;
    std::optional<Fusion> fusion;  // Unset for what needs no kernel.
    std::map<NodeId, int64_t> loads;
    std::set<Position> users;
    bool isOutput = false;
    std::optional<size_t> group;
  };

  std::vector<NodeId> idsOf(const Group& group) const {
    std::vector<NodeId> ids;
    for (Position at : group) {
      ids.push_back(items_[at].node->id);
    }
    return ids;
  }

  Site siteAt(std::string_view kind, const Group& group) const {
    return siteOf(kind, idsOf(group), std::bind_front(&Graph::node, &graph_));
  }

  void start(const Group& group) {
    for (Position at : group) {
      items_[at].group = groups_.size();
    }
    groups_.push_back(group);
  }

  // Memory planning removes a lone Concat whose inputs kernels write. That is better than fusing it, if some
  // input is stored in any case.
  bool isWrittenInPlace(Position at) {
    const Node& concat = *items_[at].node;
    const auto hasKernel = [&](NodeId id) { return items_[positions_.at(id)].fusion.has_value(); };
    const auto isStored = [&](NodeId id) {
      const Item& input = items_[positions_.at(id)];
      return input.group || (input.node->op == kConcatOp && input.fusion == Fusion::Barrier);
    };
    const Shape& shape = concat.type.shape;
    return std::set(concat.inputs.begin(), concat.inputs.end()).size() == concat.inputs.size() &&
           std::ranges::all_of(concat.inputs, hasKernel) &&
           !hasSymbols(Shape(shape.begin() + integerOf(concat.attributes, "axis"), shape.end())) &&
           context_.choosesFirst(siteAt("concat", {at}), "in-place", "fused",
                                 std::ranges::any_of(concat.inputs, isStored));
  }

  // Takes in users in the graph's order. The group is whole each time that only its last member has users
  // left, which lets a diamond such as x * sigmoid(x) close.
  Group withTail(Position anchor) const {
    Group whole{anchor};
    Group grown{anchor};
    std::set<Position> waiting = items_[anchor].users;
    // A node without users, which is there if dead code is kept, would feed nothing that came after it.
    const auto mustBeLast = [&](Position at) { return items_[at].isOutput || items_[at].users.empty(); };
    while (!waiting.empty() && !mustBeLast(*grown.rbegin())) {
      const Position next = waiting.extract(waiting.begin()).value();
      const Item& item = items_[next];
      grown.insert(next);
      if (item.node->op == kStackOp && waiting.empty()) {
        return grown;
      }
      if (item.fusion != Fusion::ElementWise || item.group ||
          item.node->type.shape != items_[anchor].node->type.shape || !isSmallEnough(grown)) {
        break;
      }
      if (waiting.empty()) {
        whole = grown;
      }
      waiting.insert(item.users.begin(), item.users.end());
    }
    return whole;
  }

  bool joinUsers(Position at) {
    Item& item = items_[at];
    if (item.fusion == Fusion::Barrier || item.isOutput || item.users.empty()) {
      return false;
    }
    std::set<size_t> targets;
    for (Position user : item.users) {
      if (!items_[user].group || !mayCompute(items_[user], *item.node)) {
        return false;
      }
      targets.insert(*items_[user].group);
    }
    const auto hasRoom = [&](size_t target) {
      Group grown = groups_[target];
      grown.insert(at);
      return isSmallEnough(grown);
    };
    if ((targets.size() > 1 && !widensConstant(*item.node)) || !std::ranges::all_of(targets, hasRoom)) {
      return false;
    }
    const auto recomputesLittle = [&](Position user) { return isCheapToCompute(items_[user], *item.node); };
    Group concerned = item.users;
    concerned.insert(at);
    if (!context_.choosesFirst(siteAt("operand", concerned), "inlined", "stored",
                               std::ranges::all_of(item.users, recomputesLittle))) {
      return false;
    }
    std::ranges::for_each(targets, [&](size_t target) { groups_[target].insert(at); });
    item.group = *targets.begin();
    return true;
  }

  // Each kernel that needs this does it for itself, which is cheaper than reading twice the bytes.
  bool widensConstant(const Node& node) const {
    return isImplicitWidening(node) && items_[positions_.at(node.inputs[0])].node->op == kConstantOp;
  }

  // Whether `user`'s kernel may compute `operand` itself.
  bool mayCompute(const Item& user, const Node& operand) const {
    const Node& node = *user.node;
    if (user.fusion == Fusion::Anchor) {
      const bool widensStored =
          isImplicitWidening(operand) && !items_[positions_.at(operand.inputs[0])].fusion;
      return widensStored ||
             std::find(node.inputs.begin() + 1, node.inputs.end(), operand.id) == node.inputs.end();
    }
    return user.fusion != Fusion::Barrier;
  }

  // An anchor's schedule may compute an operand once, into a buffer.
  static bool isCheapToCompute(const Item& user, const Node& operand) {
    return user.fusion == Fusion::Anchor || hasTrait(*user.node, Trait::ReadsEachOnce) ||
           typicalCount(user.node->type.shape) <= kMaxRecomputation * typicalCount(operand.type.shape);
  }

  bool isSmallEnough(const Group& group) const {
    std::map<NodeId, int64_t> inlinedSizes;
    size_t operands = 0;
    for (Position at : group) {
      operands += items_[at].loads.size();
      int64_t size = 1;
      for (const auto& [member, memberSize] : inlinedSizes) {
        if (const auto loads = items_[at].loads.find(member); loads != items_[at].loads.end()) {
          size += loads->second * memberSize;
        }
      }
      if (size > kMaxInlinedOperators) {
        return false;
      }
      // A reduction is never inlined: its readers load its result.
      inlinedSizes[items_[at].node->id] = items_[at].fusion == Fusion::Anchor ? 1 : size;
    }
    return group.size() <= kMaxFusedOperators && operands <= kMaxOperands;
  }

  const Graph& graph_;
  PassContext& context_;
  std::vector<Item> items_;
  std::unordered_map<NodeId, Position> positions_;
  std::vector<Group> groups_;
};

}  // namespace

FusionGroups findFusionGroups(const Graph& graph, PassContext& context) {
  return joinChains(graph, joinGates(graph, Grouper(graph, context).run(), context), context);
}

}  // namespace hone
