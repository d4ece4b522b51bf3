#include <algorithm>
#include <cmath>
#include <numbers>

#include "ops/operator.h"
#include "passes/recognize_means.h"
#include "passes/recognize_passes.h"
#include "passes/recognize_terms.h"

namespace hone {
namespace {

constexpr double kGeluCubicTerm = 0.044715;

// The argument that GELU gives its Erf or Tanh, times `sign`.
Terms geluArgument(const Node& step, NodeId x, double sign) {
  if (step.op == "Erf") {
    return {{Factors{{x, 1}}, sign / std::numbers::sqrt2}};
  }
  const double slope = sign * std::sqrt(2 / std::numbers::pi);
  return {{Factors{{x, 1}}, slope}, {Factors{{x, 3}}, slope * kGeluCubicTerm}};
}

Replacement gelu(Rewriter& graph, const Node& node) {
  for (NodeId id : arithmeticSources(graph, node.id)) {
    const Node& step = graph.node(id);
    if (id == node.id || (step.op != "Erf" && step.op != "Tanh")) {
      continue;
    }
    for (NodeId x : arithmeticSources(graph, step.inputs[0])) {
      const Terms argument = expand(graph, step.inputs[0], {x});
      // Both functions are odd, and TensorFlow writes erfc(-x) as 1 - erf(-x).
      const double sign = std::copysign(1.0, argument.begin()->second);
      const Terms wanted{{Factors{{x, 1}}, 0.5}, {Factors{{x, 1}, {id, 1}}, 0.5 * sign}};
      if (graph.node(x).type == node.type &&
          isClose(argument, geluArgument(step, x, sign), node.type.dtype) &&
          isClose(expand(graph, node.id, {x, id}), wanted, node.type.dtype)) {
        return graph.emit("Gelu", {x}, {{"approximate", std::string(step.op == "Erf" ? "none" : "tanh")}});
      }
    }
  }
  return {};
}

// The reduction `op` that the node is, if it lines up with that reduction's input again when broadcast.
const Node* keptReduction(const Rewriter& graph, NodeId id, std::string_view op) {
  const Node* node = &graph.node(id);
  const Node* expanded = node->op == "Expand" ? node : nullptr;
  const Node& kept = expanded != nullptr ? graph.input(*node) : *node;
  node = kept.op == kReshapeOp ? &graph.input(kept) : &kept;
  if (node->op != op) {
    return nullptr;
  }
  Shape shape = graph.input(*node).type.shape;
  if (expanded != nullptr && expanded->type.shape != shape) {
    return nullptr;
  }
  for (int64_t axis : integersOf(node->attributes, "axes")) {
    shape[axis] = 1;
  }
  return kept.type.shape == shape ? node : nullptr;
}

const Integers& axesOf(const Node& reduction) { return integersOf(reduction.attributes, "axes"); }

// Returns the ReduceSum, if `id` is the sum of exp(x - max(x)). Without the maximum, exp overflows where
// Softmax would not, so that spelling is left as it is.
const Node* sumOfShiftedPowers(const Rewriter& graph, NodeId id) {
  const Node* total = keptReduction(graph, id, "ReduceSum");
  if (total == nullptr || graph.input(*total).op != "Exp") {
    return nullptr;
  }
  const Node& shifted = graph.input(graph.input(*total));
  const Node* largest = shifted.op == "Sub" ? keptReduction(graph, shifted.inputs[1], "ReduceMax") : nullptr;
  return largest != nullptr && largest->inputs[0] == shifted.inputs[0] && axesOf(*largest) == axesOf(*total)
             ? total
             : nullptr;
}

Replacement logSoftmax(Rewriter& graph, const Node& node) {
  if (node.op != "Sub" || graph.input(node, 1).op != "Log") {
    return {};
  }
  const Node& shifted = graph.input(node, 0);
  const Node* total = sumOfShiftedPowers(graph, graph.input(node, 1).inputs[0]);
  if (total == nullptr || graph.input(*total).inputs[0] != shifted.id || shifted.type != node.type) {
    return {};
  }
  return graph.emit("LogSoftmax", {shifted.inputs[0]}, {{"axes", axesOf(*total)}});
}

Replacement softmax(Rewriter& graph, const Node& node) {
  if (node.op != "Div" && node.op != "Mul") {
    return {};
  }
  for (NodeId sum : arithmeticSources(graph, node.id)) {
    const Node* total = sumOfShiftedPowers(graph, sum);
    if (total == nullptr) {
      continue;
    }
    const Node& powers = graph.input(*total);
    if (powers.type == node.type &&
        expand(graph, node.id, {powers.id, sum}) == Terms{{Factors{{powers.id, 1}, {sum, -1}}, 1.0}}) {
      return graph.emit("Softmax", {graph.input(powers).inputs[0]}, {{"axes", axesOf(*total)}});
    }
  }
  return {};
}

// (mean(square) + epsilon) ^ (1/2 or -1/2), over the last dimensions.
struct Deviation {
  NodeId id = 0;
  int exponent = -1;  // Of that node in the result.
  const Node* power = nullptr;
  double epsilon = 0;
};

std::optional<Deviation> deviationAt(const Rewriter& graph, const Node& root) {
  const bool isInverse = root.op == "Pow" && scalarOf(graph.input(root, 1)) == -0.5;
  if ((root.op != "Sqrt" && !isInverse) || graph.input(root).op != "Add") {
    return std::nullopt;
  }
  const Node& sum = graph.input(root);
  for (size_t side : {0, 1}) {
    const Node* power = keptReduction(graph, sum.inputs[side], "ReduceMean");
    const std::optional<double> epsilon = scalarOf(graph.input(sum, 1 - side));
    if (power != nullptr && epsilon && !axesOf(*power).empty() &&
        axesOf(*power)[0] + std::ssize(axesOf(*power)) == graph.input(*power).type.rank()) {
      return Deviation{root.id, isInverse ? 1 : -1, power, *epsilon};
    }
  }
  return std::nullopt;
}

const Node* baseOfSquare(const Rewriter& graph, const Node& square) {
  const bool isSquare = (square.op == "Mul" && square.inputs[0] == square.inputs[1]) ||
                        (square.op == "Pow" && scalarOf(graph.input(square, 1)) == 2.0);
  return isSquare ? &graph.input(square) : nullptr;
}

// A scale or a shift that a normalisation can take as its operand.
bool isParameter(const Node& operand, const Node& result) {
  return operand.op == kConstantOp && operand.type.rank() <= result.type.rank();
}

NodeId emitOne(Rewriter& graph, DType type) {
  const Tensor one({type, {}});
  writeScalar(one.data(), type, 0, Scalar{.real = 1});
  return graph.emitConstant(one);
}

// Whether `node` is x, less its mean if there is one, over the deviation, with any scale and shift.
Replacement normalizationOf(Rewriter& graph, const Node& node, const Deviation& deviation, NodeId x,
                            std::optional<NodeId> mean) {
  const std::set<NodeId> leaves{x, mean.value_or(x), deviation.id};
  const Terms terms = expand(graph, node.id, leaves);
  std::optional<NodeId> scale;
  std::optional<NodeId> shift;
  for (const auto& [factors, coefficient] : terms) {
    for (const auto& [id, exponent] : factors) {
      if (!leaves.contains(id) && isParameter(graph.node(id), node)) {
        (factors.size() == 1 ? shift : scale) = id;
      }
    }
  }
  const auto scaled = [&](NodeId id) {
    Factors factors{{id, 1}, {deviation.id, deviation.exponent}};
    factors.emplace(scale.value_or(id), 1);
    return factors;
  };
  Terms wanted{{scaled(x), 1.0}};
  if (mean) {
    wanted[scaled(*mean)] = -1;
  }
  if (mean && shift) {
    wanted[Factors{{*shift, 1}}] = 1;
  }
  if (terms != wanted || graph.node(x).type != node.type) {
    return {};
  }
  std::vector<NodeId> inputs{x, scale ? *scale : emitOne(graph, node.type.dtype)};
  if (shift) {
    inputs.push_back(*shift);
  }
  return graph.emit(mean ? "LayerNormalization" : "RMSNormalization", inputs,
                    {{"axis", axesOf(*deviation.power)[0]}, {"epsilon", deviation.epsilon}});
}

Replacement normalization(Rewriter& graph, const Node& node) {
  for (NodeId id : arithmeticSources(graph, node.id)) {
    const std::optional<Deviation> deviation = deviationAt(graph, graph.node(id));
    const Node* base = deviation ? baseOfSquare(graph, graph.input(*deviation->power)) : nullptr;
    if (base == nullptr || id == node.id) {
      continue;
    }
    const Node* mean = base->op == "Sub" ? keptReduction(graph, base->inputs[1], "ReduceMean") : nullptr;
    const bool isCentred =
        mean != nullptr && mean->inputs[0] == base->inputs[0] && axesOf(*mean) == axesOf(*deviation->power);
    if (const Replacement found =
            isCentred ? normalizationOf(graph, node, *deviation, base->inputs[0], base->inputs[1])
                      : normalizationOf(graph, node, *deviation, base->id, std::nullopt)) {
      return found;
    }
  }
  return {};
}

// A normalisation is whole, and so is replaced, before its scale and shift are reached.
Replacement scaleOrShift(Rewriter& graph, const Node& node) {
  if (node.op != "Mul" && node.op != "Add") {
    return {};
  }
  for (size_t side : {0, 1}) {
    const Node& norm = graph.input(node, side);
    const Node& parameter = graph.input(node, 1 - side);
    const bool takesIt =
        norm.op == "LayerNormalization" || (norm.op == "RMSNormalization" && node.op == "Mul");
    if (takesIt && norm.inputs.size() == 2 && graph.useCount(norm.id) == 1 && norm.type == node.type &&
        isParameter(parameter, node) && (node.op == "Add" || scalarOf(graph.input(norm, 1)) == 1.0)) {
      std::vector<NodeId> inputs(norm.inputs.begin(), norm.inputs.end() - (node.op == "Mul" ? 1 : 0));
      inputs.push_back(parameter.id);
      return graph.emit(norm.op, inputs, norm.attributes);
    }
  }
  return {};
}

}  // namespace

PassResult recognizeFunctions(const Graph& graph) {
  return applyRules(graph, {{"centring-mean", centringRule(graph)},
                            {"gelu", gelu},
                            {"softmax", softmax},
                            {"log-softmax", logSoftmax},
                            {"normalization", normalization},
                            {"scale-or-shift-into-normalization", scaleOrShift}});
}

}  // namespace hone
