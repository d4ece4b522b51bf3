#include "schedule/algorithms/narrow_values.h"

#include <limits>

#include "expr/simplify.h"
#include "expr/traverse.h"
#include "schedule/algorithms/sum_rewriter.h"

namespace hone {
namespace {

// A sum is at most this times the sum of its probabilities' steps. With fewer for the values, a long flat row
// of probabilities has more.
constexpr double kStepsOfValues = 2047;
// Rounding at most doubles a term, so this keeps a sum of any length under 2^31.
constexpr double kMostMass = 0.999 * 0x1p30 / kStepsOfValues;

class ValueNarrower : SumRewriter {
 public:
  ValueNarrower(const Kernel& kernel, const Stage& stage)
      : SumRewriter(kernel, stage),
        token_(stage.reduceAxes[0]),
        pair_{token_.name, simplify(floorDiv(token_.extent + 1, 2))} {}

  Kernel rewrite(Narrowing& done) && {
    const Expr values = sum_.body[1];
    std::vector<Axis> tokens = axesOf(values);
    tokens.back() = token_;
    const Expr largest =
        add("value_largest", tokens, magnitudeBits(values), Reducer::Max, {sum_.axes.back()});
    const Expr size = unary(Op::FromBits, largest);
    const Expr divisor = max(size, real(std::numeric_limits<float>::denorm_min()));
    const Expr valueWords = addWords("value_words", axesOf(values), values / divisor * real(kStepsOfValues));

    const Expr weighed = sum_.body[0] * size;
    const std::vector<Axis> rows = axesOf(weighed);
    const Expr peakBits = add("peak", rows, magnitudeBits(weighed), Reducer::Max);
    const Expr peak = max(unary(Op::FromBits, peakBits), real(std::numeric_limits<float>::min()));
    const Expr unit = add("unit", rows, 1 / peak);
    const Expr mass = add("mass", rows, unary(Op::Abs, weighed) * unit, Reducer::Sum);
    const Expr gain = add("gain", rows, min(real(kMostMass) / mass, INT16_MAX));
    const Expr weightWords = addWords("weight_words", rows, weighed * unit * gain);
    const Expr step = add("step", rows, real(1 / kStepsOfValues) / gain);

    Stage product = sum_;
    product.reduceAxes = {pair_};
    product.precision = Precision::Float32;
    product.body = binary(Op::DotShorts, weightWords, valueWords);
    *placeOfSum() = product;
    addScaled(cast(DType::Float32, product(indicesOf(product.axes))) * step * peak);
    done.rows.push_back({.source = values,
                         .rowAxes = tokens.size(),
                         .largest = largest->name,
                         .products = {{sum_.name, {}}}});
    done.watched[largest->name] = done.watched[peakBits->name] = sum_.name;
    return std::move(kernel_);
  }

 private:
  // A word holds two neighbouring tokens. Vectors run along the last of `axes`, so that takes no shuffles.
  Expr addWords(std::string_view name, std::vector<Axis> axes, const Expr& steps) {
    const auto partAt = [&](const Expr& index) {
      return substitute(roundedBits(steps, DType::UInt16), {{token_.name, index}});
    };
    const Expr second = pair_.index() * 2 + 1;
    const Expr exists =
        simplify(floorMod(token_.extent, 2)) == 0 ? boolean(true) : less(second, token_.extent);
    axes.insert(axes.end() - 1, pair_);
    return add(name, axes, binary(Op::Join, partAt(pair_.index() * 2), select(exists, partAt(second), 0)));
  }

  Axis token_;
  Axis pair_;
};

}  // namespace

bool mixesValues(const Kernel& kernel, const Stage& stage) {
  const size_t rank = stage.axes.size();
  if (!stage.sumsFloatProducts() || stage.reduceAxes.size() != 1 || rank < 2 ||
      multipliesWeights(kernel, stage)) {
    return false;
  }
  const auto runsAlong = [&](const Expr& factor, const Axis& own, const Axis& other) {
    return factor->op == Op::Load && !factor->args.empty() && factor->args.back() == own.index() &&
           !usesVariable(factor, other.name);
  };
  return runsAlong(stage.body[0], stage.axes[rank - 2], stage.axes[rank - 1]) &&
         runsAlong(stage.body[1], stage.axes[rank - 1], stage.axes[rank - 2]) &&
         stage.axes.back().extent.asInteger();
}

Kernel withNarrowValues(const Kernel& kernel, const Stage& stage, Narrowing& done) {
  return ValueNarrower(kernel, stage).rewrite(done);
}

}  // namespace hone
