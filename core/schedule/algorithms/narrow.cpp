#include "schedule/algorithms/narrow.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "expr/symbol.h"
#include "expr/traverse.h"
#include "schedule/algorithms/narrow_values.h"
#include "schedule/algorithms/sum_rewriter.h"
#include "schedule/state.h"
#include "support/arithmetic.h"

namespace hone {
namespace {

// By Cauchy and Schwarz, a sum is at most the product of its two rows' norms. 46,340 is the root of 2^31, and
// the rest allows for the rounding of the norms themselves.
constexpr double kMostNorm = 46300;
// 127 squared, this many times, is under 2^31.
constexpr int64_t kMostByteTerms = 133'000;
// Past this, rounding alone could take half of the norm.
constexpr int64_t kMostShortTerms = int64_t{1} << 29;

constexpr int kUnsignedZero = 128;
constexpr uint32_t kExponent = 0x7f800000;
constexpr uint32_t kExponentOfTwoOnes = 0x7f000000;
constexpr uint32_t kMostExponent = 0x7e800000;  // Whose reciprocal is still normal.

Expr joined(std::span<const Expr> parts) {
  const size_t half = parts.size() / 2;
  return half == 0 ? parts[0] : binary(Op::Join, joined(parts.first(half)), joined(parts.last(half)));
}

// The factor that is known at compile time, and the other. In an attention's first product, the queries stand
// for the weights.
struct Factors {
  Expr data;
  Expr weight;
  bool hasWeights = true;
};

std::optional<Factors> factorsOf(const Kernel& kernel, const Stage& stage) {
  const std::set<std::string> precomputed = compileTimeTensors(kernel);
  const auto isWeight = [&](const Expr& factor) {
    const std::vector<Expr> reads = loadsOf(factor);
    return !reads.empty() && !hasSymbols(factor) &&
           std::ranges::all_of(reads, [&](const Expr& read) { return precomputed.contains(read->name); }) &&
           std::ranges::none_of(stage.axes, [&](const Axis& axis) {
             return usesVariable(factor, axis.name) && hasSymbols(axis.extent);
           });
  };
  if (!stage.sumsFloatProducts() || (isWeight(stage.body[0]) && isWeight(stage.body[1]))) {
    return std::nullopt;
  }
  if (!isWeight(stage.body[0]) && !isWeight(stage.body[1])) {
    return Factors{stage.body[0], stage.body[1], false};
  }
  return isWeight(stage.body[1]) ? Factors{stage.body[0], stage.body[1]}
                                 : Factors{stage.body[1], stage.body[0]};
}

class Narrower : SumRewriter {
 public:
  Narrower(const Kernel& kernel, const Stage& stage, Op dot)
      : SumRewriter(kernel, stage),
        factors_(factorsOf(kernel, stage).value()),
        dot_(dot),
        precision_(precisionOfDot(dot)),
        termsInWord_(precision_ == Precision::Int8 ? 4 : 2),
        length_(fixedExtent(stage.reduceAxes.back().extent)),
        wordAxes_(stage.reduceAxes),
        mostSteps_(precision_ == Precision::Int8 ? INT8_MAX : INT16_MAX) {
    wordAxes_.back().extent = ceilDiv(length_, termsInWord_);
    const double rootOfDepth = std::sqrt(pointCount(stage.reduceAxes));
    // Rounding moves each term by less than a step.
    mostNorm_ = kMostNorm - rootOfDepth;
    leastSteps_ = precision_ == Precision::Int8 ? mostSteps_ : std::min(mostSteps_, mostNorm_ / rootOfDepth);
  }

  Kernel rewrite(Narrowing& done) && {
    std::vector<RoundedRows>& rounded = done.rows;
    const std::vector<Axis> rows = axesOf(factors_.data);
    const auto serves = [&](const RoundedRows& each) {
      const Stage* words = kernel_.findStage(each.words);
      return each.dot == dot_ && each.source == factors_.data && words != nullptr &&
             words->axes == dataWordAxes() && words < &*placeOfSum();
    };
    auto data = std::ranges::find_if(rounded, serves);
    data = data != rounded.end() ? data : rounded.insert(data, addData());
    Expr& weightStep = data->products[sum_.name];
    const Stage dataWords = *kernel_.findStage(data->words);

    const std::vector<Axis> columns = axesOf(factors_.weight);
    RoundedRows names;
    const Scaled weights =
        hasScales() ? addScaling(factors_.weight, "weight", names) : Scaled{factors_.weight};
    const Expr steps = hasScales() ? stepsOfWeight(weights.value) : Expr();
    // What is found at run time has its vectors along the columns, as the sums do.
    std::vector<Axis> axes = columns;
    axes.insert(axes.end() - (factors_.hasWeights || axes.empty() ? 0 : 1), wordAxes_.begin(),
                wordAxes_.end());
    const Expr weightWords = add("weight_words", axes,
                                 wordOf(!hasScales()          ? bitsOf(weights.value)
                                        : factors_.hasWeights ? cast(partType(), steps)
                                                              : roundedBits(weights.value, partType())));
    for (const std::string& largest : {data->largest, factors_.hasWeights ? "" : names.largest}) {
      if (!largest.empty()) {
        done.watched[largest] = sum_.name;
      }
    }

    Stage product = sum_;
    product.reduceAxes = wordAxes_;
    product.precision = Precision::Float32;
    product.body = binary(dot_, dataWords(indicesOf(withAxes(rows, wordAxes_))), weightWords);
    *placeOfSum() = product;
    if (!hasScales()) {
      return std::move(kernel_);
    }
    Expr total = product(indicesOf(product.axes));
    if (dot_ == Op::DotBytes) {
      total = total - add("offset", columns, cast(DType::Int32, steps) * kUnsignedZero, Reducer::Sum);
    }
    std::vector<Expr> lastWord = indicesOf(rows);
    lastWord.resize(dataWords.axes.size(), 0);
    lastWord.back() = wordAxes_.back().extent;
    const Expr weightScale =
        add("weight_step", columns, weights.scale * real(1 / (leastSteps_ * leastSteps_)));
    weightStep = factors_.hasWeights ? weightScale * real(leastSteps_) : Expr();
    addScaled(cast(DType::Float32, total) * weightScale * unary(Op::FromBits, dataWords(lastWord)));
    return std::move(kernel_);
  }

 private:
  struct Scaled {
    Expr value;  // In steps, but not yet rounded.
    // The step times `leastSteps_`. That is at most the row's largest value and not far below, so it is as
    // much in range as the row is.
    Expr scale;
  };

  static std::vector<Axis> withAxes(std::vector<Axis> first, const std::vector<Axis>& last) {
    first.insert(first.end(), last.begin(), last.end());
    return first;
  }

  static Expr bitsOf(const Expr& value) { return unary(Op::ToBits, cast(DType::BFloat16, value)); }

  // An infinity times 0 is NaN, so no weight becomes 0 where steps are fine enough for that to cost little.
  Expr stepsOfWeight(const Expr& value) const {
    const Expr away = select(less(0, value), max(value, 1), select(less(value, 0), min(value, -1), 0));
    return cast(DType::Int16, unary(Op::Round, precision_ == Precision::Int16 ? away : value));
  }

  bool hasScales() const { return precision_ != Precision::BFloat16; }
  DType partType() const { return unsignedOfSize(4 / static_cast<int>(termsInWord_)); }

  std::vector<Axis> dataWordAxes() const {
    std::vector<Axis> axes = withAxes(axesOf(factors_.data), wordAxes_);
    axes.back().extent = axes.back().extent + (hasScales() ? 1 : 0);
    return axes;
  }

  Scaled addScaling(const Expr& x, std::string_view role, RoundedRows& names) {
    const auto addOfRows = [&](std::string& name, const char* part, Expr body,
                               Reducer reducer = Reducer::None) {
      Expr element = add(fmt::format("{}_{}", role, part), axesOf(x), std::move(body), reducer);
      name = element->name;
      return element;
    };
    const Expr bits = addOfRows(names.largest, "largest", magnitudeBits(x), Reducer::Max);
    const Expr largest = unary(Op::FromBits, bits);
    const Expr unit = addOfRows(
        names.unit, "unit",
        unary(Op::FromBits, kExponentOfTwoOnes - min(binary(Op::BitAnd, bits, kExponent), kMostExponent)));
    // The least float is 2^-22 of its unit, so only a row of zeros has less.
    Expr step = max(largest * unit, real(0x1p-22)) * real(1 / mostSteps_);
    if (precision_ == Precision::Int16) {
      const Expr squares = addOfRows(names.squares, "squares", (x * unit) * (x * unit), Reducer::Sum);
      step = max(step, unary(Op::Sqrt, squares) * real(1 / mostNorm_));
    }
    const Expr factor =
        addOfRows(names.factor, "factor",
                  select(isFinite(largest), 1 / step, real(std::numeric_limits<double>::quiet_NaN())));
    return {x * unit * factor, addOfRows(names.scale, "scale", real(leastSteps_) / factor / unit)};
  }

  // `part` is over the sum's own axes. Terms past the end are 0.
  Expr wordOf(const Expr& part) const {
    const Axis& along = wordAxes_.back();
    std::vector<Expr> parts;
    for (int64_t term = 0; term < termsInWord_; ++term) {
      const Expr index = along.index() + along.extent * term;
      const Expr exists =
          fixedExtent(along.extent) * (term + 1) <= length_ ? boolean(true) : less(index, length_);
      parts.push_back(select(exists, substitute(part, {{along.name, index}}), 0));
    }
    return joined(parts);
  }

  RoundedRows addData() {
    RoundedRows rows{.source = factors_.data, .dot = dot_, .rowAxes = axesOf(factors_.data).size()};
    Expr body;
    if (!hasScales()) {
      body = wordOf(bitsOf(factors_.data));
    } else {
      const Scaled scaled = addScaling(factors_.data, "data", rows);
      body = select(less(wordAxes_.back().index(), wordAxes_.back().extent),
                    wordOf(roundedBits(scaled.value, partType(), dot_ == Op::DotBytes ? kUnsignedZero : 0)),
                    unary(Op::ToBits, scaled.scale));
    }
    rows.words = add("data_words", dataWordAxes(), body)->name;
    return rows;
  }

  Factors factors_;
  Op dot_;
  Precision precision_;
  int64_t termsInWord_;
  int64_t length_;  // Of the sum's last axis.
  std::vector<Axis> wordAxes_;
  double mostSteps_;
  double mostNorm_ = 0;
  double leastSteps_ = 0;  // That a row's largest value gets.
};

}  // namespace

Precision precisionOfDot(Op dot) {
  return dot == Op::DotShorts    ? Precision::Int16
         : dot == Op::DotBFloats ? Precision::BFloat16
                                 : Precision::Int8;
}

bool multipliesWeights(const Kernel& kernel, const Stage& stage) {
  const std::optional<Factors> factors = factorsOf(kernel, stage);
  return factors && factors->hasWeights;
}

std::string obstacleToNarrowing(const Kernel& kernel, const Stage& stage, Op dot) {
  const Precision precision = precisionOfDot(dot);
  if (dot == Op::DotBytesSaturating) {
    return "that dot product could saturate";
  }
  // Where a row has outliers, even 16 bits with one step for all may be coarser than a bfloat16.
  if (stage.precision != precision &&
      !(stage.precision == Precision::Int8 && precision == Precision::Int16)) {
    return fmt::format("the kernel does not allow '{}' in {}", stage.name, nameOf(precision));
  }
  if (!factorsOf(kernel, stage)) {
    return "it needs a sum of products of f32 data";
  }
  if (!multipliesWeights(kernel, stage) && precision != Precision::Int16) {
    return "a product with no weights takes only 16-bit integers";
  }
  if (mixesValues(kernel, stage)) {
    return {};
  }
  const int64_t most = precision == Precision::Int8 ? kMostByteTerms : kMostShortTerms;
  const double terms = pointCount(stage.reduceAxes);
  if (stage.reduceAxes.empty() || terms < 1 || terms > static_cast<double>(most) ||
      std::ranges::any_of(stage.reduceAxes, [](const Axis& axis) { return !axis.extent.asInteger(); })) {
    return fmt::format("its sum must have a fixed number of terms, from 1 to {}", most);
  }
  return {};
}

Kernel narrowed(const Kernel& kernel, const Stage& stage, Op dot, Narrowing& done) {
  return mixesValues(kernel, stage) ? withNarrowValues(kernel, stage, done)
                                    : Narrower(kernel, stage, dot).rewrite(done);
}

Kernel withRoundedWeights(Kernel original, const Kernel& scheduled, const std::vector<RoundedRows>& rounded) {
  const std::set<std::string> precomputed = compileTimeTensors(scheduled);
  for (const RoundedRows& rows : rounded) {
    for (const auto& [name, step] : rows.products) {
      const auto plain = std::ranges::find(original.stages, name, &Stage::name);
      const Stage* sum = scheduled.findStage(name);
      const auto factors =
          step && plain != original.stages.end() ? factorsOf(original, *plain) : std::nullopt;
      if (!factors || sum == nullptr || sum->body->op != rows.dot || sum->body[1]->op != Op::Load) {
        continue;
      }
      // Later steps may have renamed an axis, or moved a stage into the loops.
      const auto isLost = [&](const Expr& node) {
        return node->op == Op::Load ? !precomputed.contains(node->name)
                                    : node->op == Op::Var &&
                                          std::ranges::count(plain->allAxes(), node->name, &Axis::name) == 0;
      };
      const Axis& along = sum->reduceAxes.back();
      if (anyNode(sum->body[1], isLost) || anyNode(step, isLost) ||
          along.name != plain->reduceAxes.back().name) {
        continue;
      }
      const DType part = rows.dot == Op::DotShorts ? DType::Int16 : DType::Int8;
      const Expr word = substitute(sum->body[1], {{along.name, floorMod(along.index(), along.extent)}});
      const Expr shift = cast(DType::UInt32, floorDiv(along.index(), along.extent) * part.bits);
      plain->body =
          factors->data * (cast(DType::Float32, cast(part, binary(Op::ShiftRight, word, shift))) * step);
    }
  }
  return original;
}

}  // namespace hone
