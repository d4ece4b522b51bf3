#include "passes/recognize_means.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <ranges>

#include "expr/dimensions.h"
#include "passes/recognize_views.h"

namespace hone {
namespace {

// A product of numbers and sizes, and of their inverses.
class Ratio {
 public:
  // False if the factor is no such product.
  bool multiply(const Expr& factor, bool isInverse) {
    if (factor->type == DType::Int64 || factor->type == DType::Int32) {
      Expr& side = isInverse ? below_ : above_;
      side = side * cast(DType::Int64, factor);
    } else if (factor->op == Op::Const && isFloat(factor->type)) {
      number_ = isInverse ? number_ / factor->value.real : number_ * factor->value.real;
    } else if (isFloat(factor->type) && (factor->op == Op::Mul || factor->op == Op::Div)) {
      return multiply(factor[0], isInverse) && multiply(factor[1], isInverse != (factor->op == Op::Div));
    } else {
      return factor->op == Op::Cast && isFloat(factor->type) && multiply(factor[0], isInverse);
    }
    return true;
  }

  // Whether it is `wanted`, but for the rounding of a few reciprocals to the type.
  bool isAbout(double wanted, DType type) const {
    const double epsilon = type == DType::Float64 ? std::numeric_limits<double>::epsilon()
                                                  : std::numeric_limits<float>::epsilon();
    const std::optional<Expr> quotient = exactQuotient(canonical(above_), canonical(below_));
    const int64_t whole = quotient ? quotient->asInteger().value_or(0) : 0;
    return std::abs(number_ * static_cast<double>(whole) - wanted) <= 2 * epsilon;
  }

 private:
  double number_ = 1;
  Expr above_ = 1;
  Expr below_ = 1;
};

// One node on the way from the data to its mean.
struct Step {
  const Node* node = nullptr;
  size_t operand = 0;            // The position of the input that comes from the data.
  std::optional<Integers> axes;  // Of a sum or a mean.
};

struct Mean {
  std::vector<Step> steps;  // From the last to the first.
  bool isNegated = false;
};

bool keepsValues(const Node& node) { return node.op == kReshapeOp || node.op == "Expand"; }

NodeId sourceOf(const Graph& graph, NodeId id) {
  while (keepsValues(graph.node(id))) {
    id = graph.node(id).inputs[0];
  }
  return id;
}

// Null unless the node is one constant, or one number that follows from open dimensions.
Expr scalarFormulaOf(const Node& node) {
  if ((node.op != kConstantOp && node.op != "Shape") || countOf(node.type.shape) != 1) {
    return {};
  }
  return node.op == kConstantOp ? constant(node.type.dtype, node.value().at(0))
                                : dimensionsOf(node.attributes, "extents")[0];
}

std::optional<Integers> axesOfGlobalPool(const Node& pool, const Shape& input) {
  const Shape none(input.size() - 2, 0);
  if (dimensionsOf(pool.attributes, "kernel_shape") != Shape(input.begin() + 2, input.end()) ||
      dimensionsOf(pool.attributes, "before") != none || dimensionsOf(pool.attributes, "after") != none ||
      dimensionsOf(pool.attributes, "dilations") != Shape(none.size(), 1)) {
    return std::nullopt;
  }
  Integers axes(none.size());
  std::iota(axes.begin(), axes.end(), 2);
  return axes;
}

// Multiplies `ratio` by the factor between what the node gives and the mean of what it reads.
std::optional<Step> stepAt(const Graph& graph, const Node& node, Ratio& ratio) {
  const auto input = [&](size_t position) -> const Node& { return graph.node(node.inputs[position]); };
  if (node.op == "ReduceMean" || node.op == "ReduceSum") {
    const Integers& axes = integersOf(node.attributes, "axes");
    for (int64_t axis : node.op == "ReduceSum" ? axes : Integers()) {
      ratio.multiply(input(0).type.shape[axis], false);
    }
    return Step{&node, 0, axes};
  }
  if (node.op == "AveragePool") {
    const std::optional<Integers> axes = axesOfGlobalPool(node, input(0).type.shape);
    return axes ? std::optional(Step{&node, 0, axes}) : std::nullopt;
  }
  if (keepsValues(node) || (node.op == "Neg" && ratio.multiply(constant(DType::Float64, -1.0), false))) {
    return Step{&node};
  }
  for (size_t side = 0; side < (node.op == "Mul" ? 2U : node.op == "Div" ? 1U : 0U); ++side) {
    if (const Expr factor = scalarFormulaOf(input(1 - side)); factor && input(side).type == node.type) {
      return ratio.multiply(factor, node.op == "Div") ? std::optional(Step{&node, side}) : std::nullopt;
    }
  }
  return std::nullopt;
}

std::optional<Mean> findMean(const Graph& graph, NodeId id, NodeId data, bool isNegated) {
  constexpr size_t kMostSteps = 16;
  Mean mean{.isNegated = isNegated};
  Ratio ratio;
  for (id = sourceOf(graph, id); sourceOf(graph, id) != data;) {
    const std::optional<Step> step = stepAt(graph, graph.node(id), ratio);
    if (!step || mean.steps.size() == kMostSteps) {
      return std::nullopt;
    }
    id = mean.steps.emplace_back(*step).node->inputs[step->operand];
  }
  const bool reduces =
      std::ranges::any_of(mean.steps, [](const Step& step) { return step.axes.has_value(); });
  return reduces && ratio.isAbout(isNegated ? -1 : 1, graph.node(data).type.dtype) ? std::optional(mean)
                                                                                   : std::nullopt;
}

// Means that begin alike share those nodes, since no later pass would merge them.
using Emitted =
    std::map<std::pair<NodeId, NodeId>, NodeId>;  // By the node that it stands for, and its input.

NodeId emitMean(Rewriter& graph, const Mean& mean, Emitted& emitted) {
  NodeId id = graph.node(mean.steps.back().node->id).inputs[mean.steps.back().operand];
  bool isScaled = false;
  for (const auto& [node, operand, axes] : std::views::reverse(mean.steps)) {
    if (!axes && !keepsValues(*node)) {
      isScaled = isScaled || node->op != "Neg";
      continue;
    }
    const auto [known, isNew] = emitted.try_emplace({node->id, id});
    if (isNew && axes) {
      const int64_t keepsRank = node->op == "AveragePool" ? 1 : integerOf(node->attributes, "keepdims");
      Attributes attributes{{"axes", *axes}, {"keepdims", keepsRank}, {"centres", 1}};
      if (isScaled) {
        attributes["divides_first"] = 1;
      }
      known->second = graph.emit("ReduceMean", {id}, attributes);
    } else if (isNew) {
      known->second = graph.emit(node->op, {id}, node->attributes);
    }
    id = known->second;
  }
  return mean.isNegated ? graph.emit("Neg", {id}) : id;
}

}  // namespace

decltype(Rule::apply) centringRule(const Graph& graph) {
  std::map<NodeId, Mean> means;  // By their last node.
  for (const NodePtr& node : graph.nodes()) {
    const bool combines = (node->op == "Sub" || node->op == "Add") && isFloat(node->type.dtype);
    for (size_t side = 0; combines && side < 2; ++side) {
      const NodeId data = sourceOf(graph, node->inputs[1 - side]);
      if (const std::optional<Mean> mean = findMean(graph, node->inputs[side], data, node->op == "Add")) {
        means.emplace(mean->steps[0].node->id, *mean);
      }
    }
  }
  return [means = std::move(means), emitted = Emitted()](Rewriter& rewriter, const Node& node) mutable {
    return means.contains(node.id) ? emitMean(rewriter, means.at(node.id), emitted) : Replacement();
  };
}

}  // namespace hone
