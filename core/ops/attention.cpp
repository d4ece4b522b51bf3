// Every stage between the two products has the queries' rows as its last axis. Vectors then run across rows,
// so the softmax needs no sum across the lanes of one, and neither keys nor values are transposed.

#include "ops/attention.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>
#include <sstream>

#include "ops/operator.h"

namespace hone {
namespace {

constexpr std::array<std::string_view, AttentionForm::kViews> kRoles{"queries", "keys", "values"};

using Axes = std::vector<Axis>;

Axes joined(Axes batch, const Axes& last) {
  batch.insert(batch.end(), last.begin(), last.end());
  return batch;
}

Axes batchAxes(std::span<const Expr> extents) {
  Axes axes;
  for (const Expr& extent : extents) {
    axes.push_back({fmt::format("b{}", axes.size()), extent});
  }
  return axes;
}

Shape shapeThrough(const OperandView& view, const Operand& tensor) {
  Shape shape;
  for (size_t d = 0; d < view.dimensions.size(); ++d) {
    const int64_t along = view.dimensions[d];
    Expr extent = 1;
    if (along != OperandView::kNone) {
      extent = view.sizes[along] == OperandView::kNone ? tensor.type.shape[along] : Expr(view.sizes[along]);
    }
    shape.push_back(extent * view.repeats[d]);
  }
  return canonical(shape);
}

// An axis that is longer than the view is one that it broadcasts along.
Expr readThrough(const OperandView& view, const Operand& tensor, const Axes& axes) {
  const Shape shape = shapeThrough(view, tensor);
  std::vector<Expr> indices(view.starts.begin(), view.starts.end());
  for (size_t d = 0; d < axes.size(); ++d) {
    if (const int64_t along = view.dimensions[d]; along != OperandView::kNone && shape[d] == axes[d].extent) {
      indices[along] = floorDiv(axes[d].index(), view.repeats[d]) + indices[along];
    }
  }
  return tensor(indices);
}

// A mask's element for one score. One that differs from row to row is first laid out as the scores are.
Expr maskAt(const Call& call, const Operand& mask, const Axes& batch, const Axis& row, const Axis& key) {
  const Shape& shape = mask.type.shape;
  if (mask.rank() < 2 || shape[mask.rank() - 2] == 1 || shape.back() == 1) {
    return mask.broadcastAt(joined(batch, {row, key}));
  }
  const Axes own = batchAxes(std::span(shape).first(shape.size() - 2));
  const Operand transposed =
      call.stages.add("mask", joined(own, {key, row}), mask(indicesOf(joined(own, {row, key}))));
  return transposed.broadcastAt(joined(batch, {key, row}));
}

Expr roundedTo(DType type, const Expr& value) { return cast(value->type, cast(type, value)); }

Expr applyStep(const std::string& step, const Expr& score, const std::function<Expr()>& nextOperand) {
  if (step == kTanhStep) {
    return unary(Op::Tanh, score);
  }
  if (const std::optional<DType> type = dtypeNamed(step)) {
    return roundedTo(*type, score);
  }
  const Expr first = nextOperand();
  if (step == kKeepStep || step == kDropStep) {
    const Expr other = nextOperand();
    return step == kKeepStep ? select(first, score, other) : select(first, other, score);
  }
  const std::map<std::string, Op> operations{
      {"Add", Op::Add}, {"Sub", Op::Sub}, {"Mul", Op::Mul}, {"Div", Op::Div}, {"Max", Op::Max}};
  return binary(operations.at(step), score, first);
}

// A NaN among a row's scores wins the maximum, so that alone tells whether its softmax is NaN.
Expr isZeroRow(ZeroRows rule, const Expr& largest) {
  const Expr infinity = constant(largest->type, std::numeric_limits<double>::infinity());
  if (rule == ZeroRows::NotANumber) {
    return unary(Op::Not, less(unary(Op::Abs, largest), infinity));
  }
  return rule == ZeroRows::Masked ? equal(largest, -infinity) : boolean(false);
}

Operand defineAttention(const Call& call) {
  requireDomain(std::span(call.inputs).first(AttentionForm::kViews), Domain::Float);
  const AttentionForm form = AttentionForm::of(call.attributes);
  std::array<Shape, AttentionForm::kViews> shapes;
  std::ranges::transform(form.views, call.inputs, shapes.begin(), shapeThrough);
  const size_t first = shapes[0].size() - 2;
  Shape batchShape;
  for (const Shape& shape : shapes) {
    batchShape = broadcastShapes(batchShape, {shape.begin(), shape.end() - 2});
  }
  const Axes batch = batchAxes(batchShape);
  const Axis row{"i", shapes[0][first]};
  const Axis depth{"k", shapes[0][first + 1]};
  const Axis key{"j", shapes[1][first + 1]};
  const Axis column{"c", shapes[2][first + 1]};
  const auto read = [&](size_t operand, const Axes& last) {
    return readThrough(form.views.at(operand), call.inputs[operand], joined(batch, last));
  };
  const auto at = [&](const Operand& stage, const Axes& last) {
    return stage(indicesOf(joined(batch, last)));
  };
  StageBuilder& stages = call.stages;

  const Expr query = read(0, {row, depth});
  const Operand queries = stages.add("queries", joined(batch, {depth, row}),
                                     form.scale == 1 ? query : query * constant(query->type, form.scale));
  const Operand keys = stages.add("keys", joined(batch, {key, depth}), read(1, {depth, key}));
  const Operand values = stages.add("values", joined(batch, {key, column}), read(2, {key, column}));
  const Operand scores = stages.addReduction("scores", joined(batch, {key, row}), Reducer::Sum, {depth},
                                             at(keys, {key, depth}) * at(queries, {depth, row}));
  Expr logit = at(scores, {key, row});
  size_t next = AttentionForm::kViews;
  for (const std::string& step : form.steps) {
    logit = applyStep(step, logit, [&] { return maskAt(call, call.inputs.at(next++), batch, row, key); });
  }
  const Operand logits = stages.add("logits", joined(batch, {key, row}), logit);
  const Expr largest =
      at(stages.addReduction("largest", joined(batch, {row}), Reducer::Max, {key}, at(logits, {key, row})),
         {row});
  const Expr power = unary(Op::Exp, at(logits, {key, row}) - largest);
  const Operand powers =
      stages.add("powers", joined(batch, {key, row}), select(isZeroRow(form.zeroRows, largest), 0, power));
  const Operand total =
      stages.addReduction("total", joined(batch, {row}), Reducer::Sum, {key}, at(powers, {key, row}));
  // The largest score adds 1 to the total, so only a row of zeros has less.
  const Operand share = stages.add("share", joined(batch, {row}), 1 / max(at(total, {row}), 1));
  // Unless they are rounded, the shares wait until there are fewer elements to multiply.
  const Operand weights =
      !form.weightsType ? powers
                        : stages.add("weights", joined(batch, {key, row}),
                                     roundedTo(*form.weightsType, at(powers, {key, row}) * at(share, {row})));
  const Axes natural = joined(batch, {row, column});
  const Operand mixed = stages.addReduction("mixed", natural, Reducer::Sum, {key},
                                            at(weights, {key, row}) * at(values, {key, column}));
  Axes axes;
  for (int64_t d : form.order) {
    axes.push_back(natural.at(d));
  }
  const Expr sum = at(mixed, {row, column});
  return stages.add("attention", axes, form.weightsType ? sum : sum * at(share, {row}));
}

}  // namespace

AttentionForm AttentionForm::of(const Attributes& attributes) {
  AttentionForm form{.scale = realOf(attributes, "scale"),
                     .zeroRows = static_cast<ZeroRows>(integerOf(attributes, "zero_rows")),
                     .weightsType = dtypeNamed(textOf(attributes, "rounds_weights")),
                     .order = integersOf(attributes, "order")};
  for (size_t operand = 0; operand < kViews; ++operand) {
    const auto list = [&](std::string_view part) {
      return integersOf(attributes, fmt::format("{}_{}", kRoles.at(operand), part));
    };
    form.views.at(operand) = {list("starts"), list("sizes"), list("dimensions"), list("repeats")};
  }
  std::istringstream words(textOf(attributes, "steps"));
  for (std::string step; words >> step;) {
    form.steps.push_back(step);
  }
  return form;
}

Attributes AttentionForm::attributes() const {
  Attributes result{{"scale", scale},
                    {"steps", fmt::format("{}", fmt::join(steps, " "))},
                    {"zero_rows", static_cast<int64_t>(zeroRows)},
                    {"rounds_weights", std::string(weightsType ? nameOf(*weightsType) : "")},
                    {"order", order}};
  for (size_t operand = 0; operand < kViews; ++operand) {
    const std::string role(kRoles.at(operand));
    const OperandView& view = views.at(operand);
    result.insert({{role + "_starts", view.starts},
                   {role + "_sizes", view.sizes},
                   {role + "_dimensions", view.dimensions},
                   {role + "_repeats", view.repeats}});
  }
  return result;
}

std::vector<Operator> attentionOperators() {
  return {{kAttentionOp, Fusion::Anchor, AttentionForm::kViews, kAnyCount, defineAttention}};
}

}  // namespace hone
