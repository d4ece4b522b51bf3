#include "import/model/graph_builder.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "kernel/conversion.h"
#include "ops/evaluate_graph.h"
#include "ops/half_precision.h"
#include "ops/operator.h"

namespace hone::onnx_import {
namespace {

constexpr double kMaxShapeOperations = 1e8;
// A dearer node is no shape arithmetic. It is left to constant folding, or to the run.
constexpr double kMaxKnownOperations = 1 << 18;
constexpr int kMaxAttempts = 8;

// The nodes that `id` depends on and `isDone` does not accept, itself included. Ids ascend from producers to
// users.
std::set<NodeId> missingFor(const Graph& graph, NodeId id, const std::function<bool(const Node&)>& isDone) {
  std::set<NodeId> missing;
  for (std::vector<NodeId> pending{id}; !pending.empty();) {
    const Node& next = graph.node(pending.back());
    pending.pop_back();
    if (!isDone(next) && missing.insert(next.id).second) {
      std::ranges::copy(dataInputs(next), std::back_inserter(pending));
    }
  }
  return missing;
}

// Such a node means nothing in float32, so its value is left to constant folding.
bool needsHalfBits(const Graph& graph, const Node& node) {
  return node.op == "BitCast" &&
         (isHalfFloat(node.type.dtype) || isHalfFloat(graph.node(node.inputs[0]).type.dtype));
}

}  // namespace

GraphBuilder::GraphBuilder(const ModelFile& file, std::shared_ptr<Memory> memory)
    : file_(file),
      memory_(std::move(memory)),
      scopes_{{.initializers = &file.initializers}},
      facts_(1),
      symbolCount_(memory_->inputs.symbolCount()) {
  const std::vector<TensorType> types = memory_->inputs.types();
  for (size_t i = 0; i < types.size(); ++i) {
    const std::string& name = file.inputs[i].name;
    bind(name, add({.op = std::string(kInputOp), .name = name, .type = types[i]}));
  }
}

NodeId GraphBuilder::add(Node node) {
  if (findOperator(node.op) == nullptr) {
    const bool isConstant = node.op == kConstantOp;
    const NodeId id = append(std::move(node));
    if (isConstant) {
      known_.insert(id);
    }
    return id;
  }
  fitOperands(node);
  if (needsHalfBits(graph_, node)) {
    return append(std::move(node));
  }
  const std::span<const NodeId> data = dataInputs(node);
  const bool isFixed = !dependsOnSymbols(node) &&
                       std::ranges::all_of(data, [&](NodeId input) { return isKnown(input); }) &&
                       evaluationCost(node, lookup()) <= kMaxKnownOperations;
  const bool mayBeSymbolic = !isFixed && isSmall(node.type) && std::ranges::all_of(data, [&](NodeId input) {
    return isKnown(input) || fromSymbols_.contains(input);
  });
  const NodeId id = append(std::move(node));
  if (isFixed) {
    known_.insert(id);
  } else if (mayBeSymbolic) {
    fromSymbols_.insert(id);
    if (const Tensor value = asTensor(partialValue(id), computed(id).type)) {
      known_.insert(id);
      values_[id] = value;
    }
  }
  return id;
}

NodeId GraphBuilder::append(Node node) {
  const NodeId id = graph_.nextId();
  node.id = id;
  node.origins = {id};
  graph_.add(std::make_shared<const Node>(std::move(node)));
  return id;
}

NodeId GraphBuilder::addOperator(std::string_view op, std::vector<NodeId> inputs, Attributes attributes) {
  return add({.op = std::string(op),
              .name = label(),
              .inputs = std::move(inputs),
              .attributes = std::move(attributes)});
}

NodeId GraphBuilder::addConstant(std::string name, Tensor value) {
  return add({.op = std::string(kConstantOp), .name = std::move(name), .type = value.type(), .own = value});
}

NodeId GraphBuilder::addValues(const SymbolicValue& values, const TensorType& type) {
  const Tensor fixed = asTensor(values, type);
  return fixed ? addConstant(label(), fixed) : addOperator("Shape", {}, shapeAttributes(values, type));
}

NodeId GraphBuilder::addReshape(NodeId id, const Shape& shape) {
  const Shape wanted = canonical(shape);
  return node(id).type.shape == wanted
             ? id
             : addOperator(kReshapeOp, {id}, {{"shape", dimensionsAttribute(wanted)}});
}

void GraphBuilder::bind(const std::string& tensor, NodeId id) {
  Scope& scope = scopes_.back();
  require(!scope.initializers->contains(tensor) && scope.bindings.emplace(tensor, id).second,
          "the tensor '{}' is defined twice", tensor);
}

std::optional<NodeId> GraphBuilder::find(const std::string& tensor) const {
  const auto bound = scopes_.back().bindings.find(tensor);
  return bound == scopes_.back().bindings.end() ? std::nullopt : std::optional(bound->second);
}

NodeId GraphBuilder::resolve(const std::string& tensor) {
  for (Scope& scope : std::views::reverse(scopes_)) {
    if (const auto bound = scope.bindings.find(tensor); bound != scope.bindings.end()) {
      return bound->second;
    }
    const auto initializer = scope.initializers->find(tensor);
    if (initializer == scope.initializers->end()) {
      continue;
    }
    try {
      Tensor own;
      Tensor& value = &scope == &scopes_.front() ? memory_->weights[tensor] : own;
      value = value ? value : initializer->second();
      return scope.bindings[tensor] = addConstant(tensor, value);
    } catch (const UserError& error) {
      throw UserError("initializer '{}': {}", tensor, error.what());
    }
  }
  throw UserError("nothing defines the tensor '{}'", tensor);
}

void GraphBuilder::enterScope(const Initializers& initializers, bool alwaysRuns) {
  scopes_.push_back({&initializers, alwaysRuns});
  if (!alwaysRuns) {
    facts_.emplace_back();
  }
}

void GraphBuilder::leaveScope() {
  if (!scopes_.back().alwaysRuns) {
    facts_.pop_back();
  }
  scopes_.pop_back();
}

const Node& GraphBuilder::computed(NodeId id) {
  const Node& declared = node(id);
  return isHalfFloat(declared.type.dtype) ? widenedNodes_.try_emplace(id, widened(declared)).first->second
                                          : declared;
}

Tensor GraphBuilder::valueOf(NodeId id) {
  const std::set<NodeId> missing =
      missingFor(graph_, id, [&](const Node& next) { return values_.contains(next.id); });
  double cost = 0;
  for (NodeId next : missing) {
    cost += evaluationCost(node(next), lookup());
  }
  require(cost <= kMaxShapeOperations, "working out '{}' takes {:.0f} operations, and the limit is {:.0f}",
          node(id).name, cost, kMaxShapeOperations);
  for (NodeId next : missing) {
    values_[next] = widened(
        evaluateNode(computed(next), computedLookup(), [&](NodeId input) { return values_.at(input); }));
  }
  return values_.at(id);
}

const SymbolicValue& GraphBuilder::partialValue(NodeId id) {
  const auto isLeaf = [&](const Node& next) {
    return symbolicValues_.contains(next.id) || isKnown(next.id) || !isSmall(next.type) ||
           findOperator(next.op) == nullptr || needsHalfBits(graph_, next);
  };
  const auto stored = [&](NodeId input) -> const SymbolicValue& {
    if (!symbolicValues_.contains(input) && isKnown(input) && isSmall(node(input).type)) {
      return symbolicValues_[input] = symbolicValueOf(valueOf(input));
    }
    return symbolicValues_[input];
  };
  for (NodeId next : missingFor(graph_, id, isLeaf)) {
    symbolicValues_[next] = evaluateSymbolically(computed(next), computedLookup(), stored);
  }
  return stored(id);
}

std::optional<SymbolicValue> GraphBuilder::symbolicValue(NodeId id) {
  if (!isKnown(id) && !fromSymbols_.contains(id)) {
    return std::nullopt;
  }
  const SymbolicValue& value = partialValue(id);
  return isComplete(value, node(id).type) ? std::optional(value) : std::nullopt;
}

Graph GraphBuilder::finish() && {
  require(!file_.outputs.empty(), "the model has no outputs");
  for (const std::string& output : file_.outputs) {
    graph_.addOutput({output, resolve(output)});
  }
  return std::move(graph_);
}

std::unique_ptr<GraphBuilder> buildGraph(const ModelFile& file,
                                         const std::shared_ptr<GraphBuilder::Memory>& memory,
                                         const std::function<void(GraphBuilder&)>& addNodes) {
  for (int attempt = 1;; ++attempt) {
    auto graph = std::make_unique<GraphBuilder>(file, memory);
    try {
      addNodes(*graph);
    } catch (const UserError& error) {
      const std::string message = memory->inputs.withNames(error.what());
      if (attempt < kMaxAttempts && memory->inputs.refineAfterFailure()) {
        memory->hasAssumed = true;
        continue;
      }
      throw UserError("{}", message);
    }
    if (attempt == kMaxAttempts || !memory->inputs.refine()) {
      return graph;
    }
  }
}

}  // namespace hone::onnx_import
