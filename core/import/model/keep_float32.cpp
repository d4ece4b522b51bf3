#include "import/model/keep_float32.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "graph/control.h"
#include "kernel/conversion.h"
#include "ops/half_precision.h"
#include "ops/operator.h"

namespace hone::onnx_import {
namespace {

bool isHalf(const Node& node) { return isHalfFloat(node.type.dtype); }

// Whether each element of its result is 0 or an element of an operand.
bool onlyMoves(const Node& node) {
  return hasTrait(node, Trait::MovesElements) &&
         (!node.attributes.contains("reduction") || textOf(node.attributes, "reduction") == "none");
}

// The nodes that some user could read as they are stored. Rules look for float32 weights, and the
// last of them narrows those again that are worth it.
std::unordered_set<NodeId> constantsKeptNarrow(const Graph& graph) {
  std::unordered_set<NodeId> kept;
  for (const NodePtr& node : graph.nodes()) {
    for (NodeId id : node->inputs) {
      if (fusionOf(*node) != Fusion::Anchor) {
        kept.insert(id);
      }
    }
  }
  for (const GraphOutput& output : graph.outputs()) {
    kept.insert(output.node);
  }
  return kept;
}

// What a graph shares with its subgraphs.
struct Shared {
  NodeId nextId = 0;
  // By their narrow bytes. Branches that read one weight must still share it in the library.
  std::unordered_map<const std::byte*, Tensor> weights;
};

class Widener {
 public:
  Widener(const Graph& source, Shared& shared)
      : source_(source), shared_(shared), keptNarrow_(constantsKeptNarrow(source)) {}

  // `inputTypes` are those of the values that arrive. A subgraph's outputs are not rounded.
  Graph run(std::span<const DType> inputTypes, bool roundsOutputs) && {
    for (const NodePtr& node : source_.nodes()) {
      Node changed = node->op == kInputOp ? *node : converted(*node);
      if (node->op == kInputOp) {
        changed.type.dtype = inputTypes.front();
        inputTypes = inputTypes.subspan(1);
      }
      result_.add(std::make_shared<const Node>(std::move(changed)));
    }
    for (const GraphOutput& output : source_.outputs()) {
      const DType declared = source_.node(output.node).type.dtype;
      result_.addOutput({output.name, castTo(roundsOutputs ? declared : widened(declared), output.node)});
    }
    result_.reserveIdsBelow(shared_.nextId);
    return std::move(result_);
  }

 private:
  NodeId castTo(DType type, NodeId id) {
    const Node& value = result_.node(id);
    if (value.type.dtype == type) {
      return id;
    }
    const auto [known, isNew] = casts_.try_emplace(id, shared_.nextId);
    if (isNew) {
      result_.add(std::make_shared<const Node>(Node{.id = known->second,
                                                    .op = "Cast",
                                                    .name = value.name,
                                                    .inputs = {id},
                                                    .attributes = implicitCastTo(type),
                                                    .type = {type, value.type.shape},
                                                    .origins = {known->second}}));
      ++shared_.nextId;
    }
    return known->second;
  }

  Node converted(Node node) {
    if (node.op == kConstantOp) {
      return isHalf(node) && !keptNarrow_.contains(node.id) ? widenedWeight(std::move(node)) : node;
    }
    if (node.op == kRoundToHalfOp) {
      node.op = "Cast";
      node.attributes.erase("half");
      return node;
    }
    const auto isAsDeclared = [&](NodeId id) { return result_.node(id).type == source_.node(id).type; };
    if (node.op == "BitCast" || (onlyMoves(node) && std::ranges::all_of(dataInputs(node), isAsDeclared))) {
      return node;
    }
    // A Cast takes any type, and a subgraph widens what it captures where it needs to.
    const size_t operands = node.op == "Cast" ? 0
                            : isControl(node) ? firstCapture(node)
                                              : dataInputs(node).size();
    for (NodeId& id : std::span(node.inputs).first(operands)) {
      id = castTo(widened(result_.node(id).type.dtype), id);
    }
    if (isControl(node)) {
      for (auto& subgraph : node.control().subgraphs) {
        subgraph = std::make_shared<const Graph>(Widener(*subgraph, shared_).run(typesInside(node), false));
      }
    }
    return widened(std::move(node));
  }

  Node widenedWeight(Node constant) {
    Tensor& wide = shared_.weights[constant.value().data()];
    if (!wide || wide.type().shape != constant.type.shape) {
      wide = widened(constant.value());
    }
    constant.own = wide;
    return widened(std::move(constant));
  }

  std::vector<DType> typesInside(const Node& control) const {
    std::vector<DType> types;
    for (NodeId id : std::span(control.inputs).subspan(1)) {
      types.push_back(result_.node(id).type.dtype);
    }
    if (control.op == kLoopOp) {
      types[0] = DType::Int64;  // The iteration stands in the condition's place.
    }
    return types;
  }

  const Graph& source_;
  Shared& shared_;
  std::unordered_set<NodeId> keptNarrow_;
  std::unordered_map<NodeId, NodeId> casts_;  // To the other of the two types.
  Graph result_;
};

}  // namespace

Graph keepFloat32(const Graph& graph) {
  std::vector<DType> inputTypes;
  for (const NodePtr& input : graph.inputs()) {
    inputTypes.push_back(input->type.dtype);
  }
  Shared shared{graph.nextId()};
  return Widener(graph, shared).run(inputTypes, true);
}

}  // namespace hone::onnx_import
