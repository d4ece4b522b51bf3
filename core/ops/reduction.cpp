#include "ops/reduction.h"

#include <algorithm>
#include <array>

#include "expr/traverse.h"
#include "ops/integer_reduction.h"

namespace hone {
namespace {

Reduction reductionOf(const Call& call, bool keepsDimensions) {
  return {call.stages, call.inputs[0].type.shape, call.integers("axes"), keepsDimensions};
}

Reduction reductionOf(const Call& call, Domain domain = Domain::Number) {
  requireDomain(call.inputs, domain);
  return reductionOf(call, call.integer("keepdims") != 0);
}

// ONNX lets integers through some operators that make sense only on real numbers.
template <Operand (*kOfFloats)(const Call&), Operand (*kOfIntegers)(const Reduction&, const Expr&)>
Operand defineByType(const Call& call) {
  if (isFloat(call.inputs[0].dtype())) {
    return kOfFloats(call);
  }
  const Reduction reduction = reductionOf(call);
  return kOfIntegers(reduction, reduction.at(call.inputs[0]));
}

Operand addTotal(const Call& call, const Operand& input) {
  const Reduction reduction = reductionOf(call);
  return reduction.add("total", Reducer::Sum, reduction.at(input));
}

Operand defineSum(const Call& call) { return addTotal(call, call.inputs[0]); }

Operand defineProduct(const Call& call) {
  const Reduction reduction = reductionOf(call);
  return reduction.add("multiplied", Reducer::Product, reduction.at(call.inputs[0]));
}

template <Reducer kReducer>
Operand defineExtreme(const Call& call) {
  const Reduction reduction = reductionOf(call, Domain::Any);
  return reduction.add(kReducer == Reducer::Max ? "largest" : "smallest", kReducer,
                       reduction.at(call.inputs[0]));
}

// With the attribute "centres", the result is subtracted from the data. With "divides_first" too, the model
// divides each term by the count.
Operand defineMean(const Call& call) {
  if (call.attributes.contains("centres")) {
    const Reduction reduction = reductionOf(call);
    return reduction.addCentre(reduction.at(call.inputs[0]), call.attributes.contains("divides_first"));
  }
  const Expr count = reductionOf(call).count();
  return addMap(call.stages, "mean", defineSum(call),
                [&](const Expr& total) { return total / cast(total->type, count); });
}

Operand defineSumSquare(const Call& call) {
  requireDomain(call.inputs, Domain::Number);
  return addTotal(call, addMap(call.stages, "square", call.inputs[0], [](const Expr& x) { return x * x; }));
}

Operand defineL1(const Call& call) {
  const Reduction reduction = reductionOf(call);
  return reduction.add("norm", Reducer::Sum, unary(Op::Abs, reduction.at(call.inputs[0])));
}

Operand defineL2(const Call& call) {
  return addMap(call.stages, "norm", defineSumSquare(call), std::bind_front(unary, Op::Sqrt));
}

Operand defineLogSum(const Call& call) {
  const Reduction reduction = reductionOf(call);
  const Expr x = reduction.at(call.inputs[0]);
  const Operand totals = reduction.add("total", Reducer::Sum, isFloat(x->type) ? x : cast(DType::Float64, x));
  return addMap(call.stages, "log_sum", totals,
                [&](const Expr& total) { return cast(x->type, unary(Op::Log, total)); });
}

// The largest element is subtracted first, so that exp cannot overflow, unless it is infinite itself.
Operand defineLogSumExp(const Call& call) {
  const Reduction reduction = reductionOf(call);
  const Expr x = reduction.at(call.inputs[0]);
  const Expr largest = reduction.own(reduction.add("largest", Reducer::Max, x));
  const Expr shift = reduction.own(reduction.addEach("shift", select(isFinite(largest), largest, 0)));
  const Expr total = reduction.own(reduction.add("total", Reducer::Sum, unary(Op::Exp, x - shift)));
  return reduction.addEach("log_sum_exp", unary(Op::Log, total) + shift);
}

template <Reducer kReducer>
Operand definePositionOfExtreme(const Call& call) {
  const Reduction reduction = reductionOf(call);
  call.stages.requireThat(less(0, reduction.count()), "its axis is empty, so it has no element to choose");
  return addPositionOfExtreme(reduction, kReducer, reduction.at(call.inputs[0]),
                              call.integer("select_last_index") != 0);
}

Operand defineHardmax(const Call& call) {
  requireDomain(call.inputs, Domain::Float);
  const Operand& input = call.inputs[0];
  const Reduction reduction = reductionOf(call, true);
  const Operand winner = addPositionOfExtreme(reduction, Reducer::Max, reduction.at(input), false);
  const std::vector<Axis> axes = plainAxes(input.type.shape);
  Expr position = 0;
  for (int64_t d : call.integers("axes")) {
    position = position * axes[d].extent + axes[d].index();
  }
  return call.stages.add("hardmax", axes, cast(input.dtype(), equal(winner.broadcastAt(axes), position)));
}

// The largest element is subtracted first, so that exp cannot overflow.
template <bool kLogarithmic>
Operand defineSoftmax(const Call& call) {
  requireDomain(call.inputs, Domain::Float);
  const Operand& input = call.inputs[0];
  const Reduction reduction = reductionOf(call, true);
  const std::vector<Axis> axes = plainAxes(input.type.shape);
  const Operand largest = reduction.add("largest", Reducer::Max, reduction.at(input));
  const Expr shifted = input(indicesOf(axes)) - largest.broadcastAt(axes);
  const auto sumOf = [&](const std::string& name, const Operand& terms) {
    return reduction.add(name, Reducer::Sum, reduction.at(terms));
  };
  if (!kLogarithmic) {
    const Operand powers = call.stages.add("powers", axes, unary(Op::Exp, shifted));
    return call.stages.add("softmax", axes,
                           powers(indicesOf(axes)) / sumOf("total", powers).broadcastAt(axes));
  }
  // The largest term is 1, which would swallow a small sum of the others.
  const Expr isLargest = equal(shifted, 0);
  const Operand ties = sumOf("ties", call.stages.add("is_largest", axes, cast(input.dtype(), isLargest)));
  const Operand rest =
      sumOf("rest", call.stages.add("powers", axes, select(isLargest, 0, unary(Op::Exp, shifted))));
  return call.stages.add("log_softmax", axes,
                         shifted - unary(Op::Log1p, ties.broadcastAt(axes) - 1 + rest.broadcastAt(axes)));
}

}  // namespace

Operand addMap(StageBuilder& stages, const std::string& stem, const Operand& input,
               const std::function<Expr(const Expr&)>& formula) {
  const std::vector<Axis> axes = stages.axesFor(input.type.shape);
  return stages.add(stem, axes, formula(input(indicesOf(axes))));
}

Reduction::Reduction(StageBuilder& stages, const Shape& shape, const Integers& dimensions,
                     bool keepsDimensions)
    : stages_(stages), point_(plainAxes(shape)) {
  constexpr std::string_view kReduceNames = "rstuvwpqhxyz";
  static_assert(kReduceNames.size() == kMaxRank);
  for (int64_t d = 0; d < std::ssize(shape); ++d) {
    Axis& axis = point_[d];
    if (std::ranges::count(dimensions, d) == 0) {
      axes_.push_back(axis);
      continue;
    }
    if (keepsDimensions) {
      axes_.push_back({axis.name, 1});
    }
    axis.name = std::string(1, kReduceNames[reduceAxes_.size()]);
    reduceAxes_.push_back(axis);
    reducedShape_.push_back(axis.extent);
  }
}

Operand Reduction::add(const std::string& stem, Reducer reducer, Expr body) const {
  return stages_.addReduction(stem, axes_, reducer, reduceAxes_, std::move(body));
}

Operand Reduction::addEach(const std::string& stem, Expr body) const {
  return stages_.add(stem, axes_, std::move(body));
}

Operand Reduction::addMean(const std::string& stem, Expr body) const {
  const Expr total = own(add(stem + "_total", Reducer::Sum, std::move(body)));
  return addEach(stem, total / cast(total->type, count()));
}

// The median of three elements far apart is no lone outlier.
Operand Reduction::addCentre(const Expr& body, bool dividesFirst) const {
  // Round fractions of an axis that joins several channels would be the same pixel in each.
  const auto sample = [&](int parts) {
    constexpr int kPartsInAll = 257;
    Substitution point;
    for (const Axis& axis : reduceAxes_) {
      point[axis.name] = floorDiv(axis.extent * parts, kPartsInAll);
    }
    return substitute(body, point);
  };
  const auto [early, middle, late] = std::array{sample(61), sample(139), sample(211)};
  const Expr median = max(min(early, late), min(max(early, late), middle));
  const Expr typical =
      own(addEach("typical", select(less(0, count()), select(isFinite(median), median, 0), 0)));
  const Expr terms = cast(body->type, count());
  const Operand offset = dividesFirst ? add("offset", Reducer::Sum, body / terms - typical / terms)
                                      : addMean("offset", body - typical);
  return addEach("mean", typical + own(offset));
}

// As a large image does whose channels are last. With them first, one channel at a time stays in the cache.
bool Reduction::outgrowsCache() const {
  constexpr double kElementsInCache = 128 << 10;
  return !axes_.empty() && !reduceAxes_.empty() && point_.back() == axes_.back() &&
         axes_.back().extent != 1 && pointCount(point_) > kElementsInCache &&
         pointCount(reduceAxes_) > pointCount(axes_);
}

// The mean of the squares less the square of the mean would cancel, so two passes are usual. But the mean of
// a sixteenth of the data lies within 4 deviations of the whole's, so sums that are taken from there lose at
// most 4 bits, and need one pass.
Moments Reduction::addMoments(const Expr& body) const {
  if (!outgrowsCache()) {
    const Operand mean = addCentre(body);
    const Expr deviation = body - own(mean);
    return {mean, addMean("variance", deviation * deviation)};
  }
  constexpr int kParts = 16;
  Reduction sample = *this;
  const auto longest =
      std::ranges::max_element(sample.reduceAxes_, {}, [](const Axis& axis) { return pointCount({axis}); });
  longest->extent = divideUp(longest->extent, kParts);
  sample.reducedShape_[longest - sample.reduceAxes_.begin()] = longest->extent;
  const Expr start = own(sample.addCentre(body));
  const Expr deviation = body - start;

  const Axis power{"power", 2};
  std::vector<Axis> axes = axes_;
  axes.insert(axes.end() - 1, power);
  const Operand sums =
      stages_.addReduction("sums", axes, Reducer::Sum, reduceAxes_,
                           select(equal(power.index(), 0), deviation, deviation * deviation));
  const auto meanOf = [&](int index) {
    return substitute(sums(indicesOf(axes)), {{power.name, index}}) / cast(body->type, count());
  };
  return {addEach("mean", start + meanOf(0)), addEach("variance", max(meanOf(1) - meanOf(0) * meanOf(0), 0))};
}

Operand addPositionOfExtreme(const Reduction& reduction, Reducer reducer, const Expr& value,
                             bool prefersLast) {
  Expr wins = equal(value, reduction.own(reduction.add("extreme", reducer, value)));
  if (isFloat(value->type)) {
    wins = either(wins, unary(Op::Not, equal(value, value)));
  }
  const Expr loser = prefersLast ? Expr(0) : reduction.count();
  return reduction.add("position", prefersLast ? Reducer::Max : Reducer::Min,
                       select(wins, reduction.position(), loser));
}

std::vector<Operator> reductionOperators() {
  using enum Trait;
  return {
      {"ReduceSum", Fusion::Anchor, 1, 1, defineSum, {AlongAxes, SumsFromZero, KeepsSign}},
      {"ReduceProd", Fusion::Anchor, 1, 1, defineProduct, {AlongAxes}},
      {"ReduceMean",
       Fusion::Anchor,
       1,
       1,
       defineByType<defineMean, addIntegerMean>,
       {AlongAxes, SumsFromZero, KeepsSign}},
      {"ReduceMax", Fusion::Anchor, 1, 1, defineExtreme<Reducer::Max>, {AlongAxes, FindsExtreme}},
      {"ReduceMin", Fusion::Anchor, 1, 1, defineExtreme<Reducer::Min>, {AlongAxes, FindsExtreme}},
      {"ReduceSumSquare", Fusion::Anchor, 1, 1, defineSumSquare, {AlongAxes, NeverNegative}},
      {"ReduceL1", Fusion::Anchor, 1, 1, defineL1, {AlongAxes}},
      {"ReduceL2", Fusion::Anchor, 1, 1, defineByType<defineL2, addIntegerNorm>, {AlongAxes}},
      {"ReduceLogSum", Fusion::Anchor, 1, 1, defineLogSum, {AlongAxes}},
      {"ReduceLogSumExp",
       Fusion::Anchor,
       1,
       1,
       defineByType<defineLogSumExp, addIntegerLogSumExp>,
       {AlongAxes}},
      {"ArgMax", Fusion::Anchor, 1, 1, definePositionOfExtreme<Reducer::Max>, {FindsExtreme}},
      {"ArgMin", Fusion::Anchor, 1, 1, definePositionOfExtreme<Reducer::Min>, {FindsExtreme}},
      {"Hardmax", Fusion::Anchor, 1, 1, defineHardmax},
      {"Softmax", Fusion::Anchor, 1, 1, defineSoftmax<false>, {AlongAxes, SumsFromZero}},
      {"LogSoftmax", Fusion::Anchor, 1, 1, defineSoftmax<true>, {AlongAxes}},
  };
}

}  // namespace hone
