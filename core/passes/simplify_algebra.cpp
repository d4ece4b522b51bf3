#include <algorithm>
#include <cmath>
#include <ranges>
#include <unordered_set>

#include "ops/operator.h"
#include "passes/rearrange.h"
#include "passes/sensitivity.h"
#include "passes/unrolled_steps.h"
#include "support/arithmetic.h"

namespace hone {
namespace {

using Apply = decltype(Rule::apply);

Rule on(std::string_view op, std::string_view name, Apply apply) {
  return {name, [op, apply = std::move(apply)](Rewriter& graph, const Node& node) {
            return node.op == op ? apply(graph, node) : Replacement();
          }};
}

template <typename Test>
bool holdsOnly(const Node& node, const Test& test) {
  return node.op == kConstantOp &&
         std::ranges::all_of(std::views::iota(int64_t{0}, node.type.elementCount()),
                             [&](int64_t i) { return test(node.value().realAt(i)); });
}

// Whether the operand at `position` is `value` throughout, and the other one has the result's type.
bool hasOperand(const Rewriter& graph, const Node& node, size_t position, double value) {
  return graph.input(node, 1 - position).type == node.type &&
         holdsOnly(graph.input(node, position), [&](double element) { return element == value; });
}

Apply neutral(size_t position, double value) {
  return [=](Rewriter& graph, const Node& node) {
    return hasOperand(graph, node, position, value) ? Replacement(node.inputs[1 - position]) : Replacement();
  };
}

// -0 + 0 is +0, so a zero of that sign stays where that could be told.
Apply zeroTerm(size_t position, const std::unordered_set<NodeId>& signedZeros) {
  return [position, &signedZeros](Rewriter& graph, const Node& node) -> Replacement {
    if (!hasOperand(graph, node, position, 0)) {
      return {};
    }
    const Node& other = graph.input(node, 1 - position);
    const bool isIdle = !isFloat(node.type.dtype) || !signedZeros.contains(node.id) ||
                        losesSignOfZero(other) || holdsOnly(graph.input(node, position), [&](double zero) {
                          return std::signbit(zero) == (node.op == "Add");
                        });
    return isIdle ? Replacement(other.id) : Replacement();
  };
}

// A power of floats becomes `op` of `copies` copies of the base.
Apply power(double exponent, std::string_view op, size_t copies) {
  return [=](Rewriter& graph, const Node& node) -> Replacement {
    if (!isFloat(node.type.dtype) || !hasOperand(graph, node, 1, exponent)) {
      return {};
    }
    return graph.emit(op, std::vector(copies, node.inputs[0]));
  };
}

// Whether a look at the last few nodes shows that it is never negative, nor -0.
bool lacksSign(const Rewriter& graph, const Node& node, int depth = 6) {
  if (hasTrait(node, Trait::NeverNegative) || (node.op == "Mul" && node.inputs[0] == node.inputs[1])) {
    return true;
  }
  if (depth == 0 || !hasTrait(node, Trait::KeepsSign)) {
    return holdsOnly(node, [](double value) { return !std::signbit(value); });
  }
  return std::ranges::all_of(dataInputs(node),
                             [&](NodeId id) { return lacksSign(graph, graph.node(id), depth - 1); });
}

Replacement squareRoot(Rewriter& graph, const Node& node) {
  return power(0.5, lacksSign(graph, graph.input(node)) ? "Sqrt" : "HalfPower", 1)(graph, node);
}

Replacement cancelsItself(Rewriter& graph, const Node& node) {
  return graph.input(node).op == node.op ? Replacement(graph.input(node).inputs[0]) : Replacement();
}

Replacement repeatsItself(Rewriter& graph, const Node& node) {
  return graph.input(node).op == node.op ? Replacement(node.inputs[0]) : Replacement();
}

Replacement multiplyByReciprocal(Rewriter& graph, const Node& node) {
  const Node& divisor = graph.input(node, 1);
  if (divisor.op != kConstantOp || node.type.dtype != DType::Float32) {
    return {};
  }
  const Tensor reciprocal(divisor.type);
  std::ranges::transform(divisor.value().values<float>(), reciprocal.values<float>().begin(),
                         [](float x) { return 1 / x; });
  if (!std::ranges::all_of(reciprocal.values<float>(), [](float x) { return std::isnormal(x); })) {
    return {};
  }
  return graph.emit("Mul", {node.inputs[0], graph.emitConstant(reciprocal)});
}

// Whether every value of `from` is one of `to`.
bool isLossless(DType from, DType to) {
  if (from == DType::Bool) {
    return true;
  }
  return byteSize(to) > byteSize(from) &&
         (isFloat(to) || (!isFloat(from) && (isSigned(to) || !isSigned(from))));
}

Replacement castThereAndBack(Rewriter& graph, const Node& node) {
  const Node& first = graph.input(node);
  if (first.op != "Cast" || graph.input(first).type != node.type ||
      !isLossless(node.type.dtype, first.type.dtype)) {
    return {};
  }
  return first.inputs[0];
}

Replacement mergeReshapes(Rewriter& graph, const Node& node) {
  return graph.input(node).op == kReshapeOp ? reshaped(graph, node.inputs[0], node.type.shape)
                                            : Replacement();
}

Replacement mergeTransposes(Rewriter& graph, const Node& node) {
  const Integers& order = integersOf(node.attributes, "perm");
  return graph.input(node).op == "Transpose" ? transposed(graph, node.inputs[0], order) : Replacement();
}

Replacement transposeAsReshape(Rewriter& graph, const Node& node) {
  const bool isReshape = keepsByteOrder(graph.input(node).type.shape, integersOf(node.attributes, "perm"));
  return isReshape ? reshaped(graph, node.inputs[0], node.type.shape) : Replacement();
}

Replacement padIntoConv(Rewriter& graph, const Node& node) {
  const Node& pad = graph.input(node);
  const auto isConstant = [](const Node& holder, const char* side) {
    return std::holds_alternative<Integers>(holder.attributes.at(side));
  };
  if (pad.op != "Pad" || textOf(pad.attributes, "mode") != "constant" ||
      elementOf(pad.attributes, "value", DType::Float64)->value.real != 0) {
    return {};
  }
  const size_t firstSpatial = integerOf(node.attributes, "channels_last") != 0 ? 1 : 2;
  Attributes attributes = node.attributes;
  for (const char* side : {"before", "after"}) {
    if (!isConstant(pad, side) || !isConstant(node, side)) {
      return {};
    }
    const Integers& added = integersOf(pad.attributes, side);
    auto& own = std::get<Integers>(attributes.at(side));
    for (size_t d = 0; d < added.size(); ++d) {
      const bool isSpatial = d >= firstSpatial && d < firstSpatial + own.size();
      if (isSpatial && added[d] > 0) {
        own[d - firstSpatial] += added[d];
      } else if (added[d] != 0) {
        return {};
      }
    }
  }
  std::vector<NodeId> inputs = node.inputs;
  inputs[0] = pad.inputs[0];
  return graph.emit(node.op, inputs, attributes);
}

// Before opset 18, a group normalisation is exported as an instance normalisation of the groups.
Replacement joinGroupNormalization(Rewriter& graph, const Node& node) {
  const Node& standard = graph.input(node);
  if (standard.op != "Standardize" || graph.input(standard).op != kReshapeOp || node.type.rank() < 3) {
    return {};
  }
  const Node& images = graph.input(graph.input(standard));
  const Shape& grouped = standard.type.shape;
  const Integers& axes = integersOf(standard.attributes, "axes");
  if (images.type != node.type || std::ssize(axes) + 2 != standard.type.rank() || axes.empty() ||
      axes[0] != 2 || grouped[0] != node.type.shape[0] || grouped[1].asInteger().value_or(0) == 0 ||
      node.type.shape[1].asInteger().value_or(0) == 0 ||
      fixedExtent(node.type.shape[1]) % fixedExtent(grouped[1]) != 0) {
    return {};
  }
  return graph.emit("GroupNormalization", {images.id},
                    {{"num_groups", fixedExtent(grouped[1])},
                     {"epsilon", standard.attributes.at("epsilon")},
                     {"channels_last", 0}});
}

// Evenly spaced indices need no table, and a Slice fuses with its neighbours.
Replacement gatherAsSlice(Rewriter& graph, const Node& node) {
  const Node& indices = graph.input(node, 1);
  if (indices.op != kConstantOp || hasNoElements(node.type.shape)) {
    return {};
  }
  const int64_t axis = integerOf(node.attributes, "axis");
  Shape sizes = graph.input(node).type.shape;
  const auto index = [&](int64_t i) {
    return floorMod(indices.value().at(i).integer, fixedExtent(sizes[axis]));
  };
  const int64_t count = indices.type.elementCount();
  Integers starts(sizes.size(), 0);
  Integers steps(sizes.size(), 1);
  starts[axis] = index(0);
  steps[axis] = count > 1 ? index(1) - index(0) : 1;
  for (int64_t i = 1; i < count; ++i) {
    if (steps[axis] == 0 || index(i) != index(i - 1) + steps[axis]) {
      return {};
    }
  }
  sizes[axis] = count;
  return reshaped(graph, sliced(graph, node.inputs[0], starts, steps, sizes), node.type.shape);
}

}  // namespace

PassResult simplifyAlgebra(const Graph& graph) {
  const std::unordered_set<NodeId> mustBeExact = nodesWhoseLastBitMatters(graph);
  const std::unordered_set<NodeId> signedZeros = nodesWhoseZeroHasASign(graph);
  const auto reduceDivision = [&](Rewriter& rewriter, const Node& node) {
    return mustBeExact.contains(node.id) ? Replacement() : multiplyByReciprocal(rewriter, node);
  };
  std::vector<Rule> rules{
      on("Add", "add-zero", zeroTerm(0, signedZeros)),
      on("Add", "add-zero", zeroTerm(1, signedZeros)),
      on("Sub", "subtract-zero", zeroTerm(1, signedZeros)),
      on("Mul", "multiply-by-one", neutral(0, 1)),
      on("Mul", "multiply-by-one", neutral(1, 1)),
      on("Div", "divide-by-one", neutral(1, 1)),
      on("Div", "divide-to-multiply", reduceDivision),
      on("Pow", "power-one", neutral(1, 1)),
      on("Pow", "power-to-multiply", power(2, "Mul", 2)),
      on("Pow", "power-to-square-root", squareRoot),
      on("Pow", "power-to-reciprocal", power(-1, "Reciprocal", 1)),
      on("Neg", "double-negation", cancelsItself),
      on("Not", "double-negation", cancelsItself),
      on("Relu", "relu-of-relu", repeatsItself),
      on("Abs", "abs-of-abs", repeatsItself),
      on("Cast", "lossless-cast-and-back", castThereAndBack),
      on(kReshapeOp, "merge-reshapes", mergeReshapes),
      on(kReshapeOp, "join-group-normalization", joinGroupNormalization),
      on("Transpose", "merge-transposes", mergeTransposes),
      on("Transpose", "transpose-to-reshape", transposeAsReshape),
      on("Conv", "pad-into-conv", padIntoConv),
      on("Gather", "gather-to-slice", gatherAsSlice),
  };
  std::ranges::move(rulesForUnrolledSteps(graph), std::back_inserter(rules));
  return applyRules(graph, rules);
}

}  // namespace hone
