// A mask is data, so what it hides is found at run time. No score passes a bound that the operands' largest
// elements give, and a logit rises or falls with its score, so the mask alone brackets each logit. One that
// is sure to lie far below its row's maximum has a power of exactly 0. An operand that is not finite spoils
// the bound, and then nothing is skipped.

#include "schedule/algorithms/masked_terms.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "expr/traverse.h"
#include "schedule/state.h"

namespace hone {
namespace {

// The exponential of less than minus this is 0 in float32.
constexpr double kVanishingGap = 128;
// Far more than rounding can move a score or a logit, as a part of its size.
constexpr double kLeeway = 0.01;

Expr real(double value) { return constant(DType::Float32, value); }
bool isZero(const Expr& expr) { return expr == constant(expr->type, 0.0); }

bool isMonotonicIn(const Expr& expr, const Expr& score) {
  const auto isWith = [&](const Expr& part) { return loadsFrom(part, score->name); };
  if (expr == score || std::ranges::count_if(expr->args, isWith) != 1) {
    return expr == score;
  }
  const auto operand = std::ranges::find_if(expr->args, isWith);
  const bool isFirst = operand == expr->args.begin();
  const std::set kEitherSide{Op::Add, Op::Sub, Op::Mul, Op::Max, Op::Min, Op::Tanh, Op::Cast};
  return isFloat(expr->type) &&
         (kEitherSide.contains(expr->op) || expr->op == (isFirst ? Op::Div : Op::Select)) &&
         isMonotonicIn(*operand, score);
}

class Finder {
 public:
  Finder(const Kernel& kernel, const Stage& maximum)
      : source_(kernel), marked_(kernel), maximum_(maximum), key_(maximum.reduceAxes.at(0)) {
    result_ = {.kernel = kernel, .maximum = maximum.name, .reductions = {{maximum.name, key_}}};
  }

  std::optional<MaskedTerms> run() && {
    const std::vector<Expr> reads = loadsOf(expanded(source_, maximum_.body));
    const auto score = std::ranges::find_if(
        reads, [&](const Expr& read) { return source_.findStage(read->name) != nullptr; });
    const Stage* product = score == reads.end() ? nullptr : source_.findStage((*score)->name);
    if (product == nullptr || product->reducer != Reducer::Sum || product->body->op != Op::Mul ||
        product->body->type != DType::Float32) {
      return std::nullopt;
    }
    const Expr logit = expanded(source_, maximum_.body, product->name);
    std::vector<Axis> rows = maximum_.axes;
    const Expr masks = replaceLoads(logit, product->name, [](const Expr&) { return real(1); });
    std::erase_if(rows, [&](const Axis& axis) { return !usesVariable(masks, axis.name); });
    if (!isMonotonicIn(logit, *score) || !usesVariable(masks, key_.name)) {
      return std::nullopt;
    }
    result_.reach = load(source_.freshName("reach"), DType::Int32, indicesOf(rows));
    markPowers();

    Expr bound = sizeOf(expanded(source_, product->body));
    const Expr values = findSums();
    if (!bound || !values) {
      return std::nullopt;
    }
    for (const Axis& axis : product->reduceAxes) {
      bound = bound * cast(DType::Float32, axis.extent);
    }
    bound = add("score_bound", {}, Reducer::None, {}, bound * real(1 + kLeeway) + values * real(0));
    const auto logitAt = [&](const Expr& value) {
      return replaceLoads(logit, product->name, [&](const Expr&) { return value; });
    };
    const Expr least = add("least", rows, Reducer::Max, {key_}, min(logitAt(-bound), logitAt(bound)));
    const Expr isHidden =
        less(max(logitAt(-bound), logitAt(bound)),
             least - real(kVanishingGap) - unary(Op::Abs, least) * real(kLeeway) + bound * real(0));
    added_.push_back({result_.reach->name,
                      rows,
                      select(isHidden, 0, cast(DType::Int32, key_.index() + 1)),
                      Reducer::Max,
                      {key_}});
    std::vector<Stage>& stages = result_.kernel.stages;
    stages.insert(std::ranges::find(stages, maximum_.name, &Stage::name), added_.begin(), added_.end());
    return std::move(result_);
  }

 private:
  // With the formulas of the stages that are no reductions in place of their loads. Given `source`, only
  // those that depend on it.
  static Expr expanded(const Kernel& kernel, const Expr& expr, const std::string& source = {}) {
    return transform(expr, [&](const Expr& node) {
      const Stage* stage = node->op == Op::Load ? kernel.findStage(node->name) : nullptr;
      if (stage == nullptr || stage->isReduction()) {
        return node;
      }
      const Expr inner = expanded(kernel, bodyAt(*stage, node->args), source);
      return source.empty() || loadsFrom(inner, source) ? inner : node;
    });
  }

  Expr add(const std::string& stem, std::vector<Axis> axes, Reducer reducer, std::vector<Axis> reduceAxes,
           const Expr& body) {
    const Stage& stage = added_.emplace_back(
        Stage{source_.freshName(stem), std::move(axes), body, reducer, std::move(reduceAxes)});
    return stage(indicesOf(stage.axes));
  }

  // The largest magnitude in a parameter. The first pass leaves enough results for vectors and threads.
  Expr sizeOfParameter(const Parameter& parameter) {
    Expr& size = sizes_[parameter.name];
    if (!size) {
      std::vector<Axis> axes;
      for (const Expr& extent : parameter.type.shape) {
        axes.push_back({fmt::format("d{}", axes.size()), extent});
      }
      size = unary(Op::Abs, cast(DType::Float32, parameter(indicesOf(axes))));
      if (axes.size() > 1) {
        const auto longest = std::ranges::max_element(axes.begin(), axes.end() - 1, {},
                                                      [](const Axis& axis) { return pointCount({axis}); });
        const Axis along = *longest;
        axes.erase(longest);
        size = add(parameter.name + "_sizes", axes, Reducer::Max, {along}, size);
      }
      size = axes.empty() ? size : add(parameter.name + "_size", {}, Reducer::Max, axes, size);
    }
    return size;
  }

  // A bound on the magnitude of a product of parameters and constants; null for anything else.
  Expr sizeOf(const Expr& expr) {
    const Expr& stored = expr->op == Op::Cast ? expr[0] : expr;
    if (const Parameter* parameter = stored->op == Op::Load ? source_.findParameter(stored->name) : nullptr) {
      return sizeOfParameter(*parameter);
    }
    if (expr->op == Op::Mul) {
      const Expr first = sizeOf(expr[0]);
      const Expr second = sizeOf(expr[1]);
      return first && second ? first * second : Expr();
    }
    return expr->op == Op::Const ? unary(Op::Abs, expr) : Expr();
  }

  // Makes each exp(logit - maximum) say that it is 0 beyond its row's reach.
  void markPowers() {
    for (Stage& stage : marked_.stages) {
      stage.body = transform(stage.body, [&](const Expr& node) {
        if (node->op != Op::Exp || node[0]->op != Op::Sub || node[0][1]->op != Op::Load ||
            node[0][1]->name != maximum_.name) {
          return node;
        }
        for (const Axis& axis : stage.allAxes()) {
          std::vector<Expr> point = node[0][1]->args;
          point.push_back(axis.index());
          if (expanded(source_, bodyAt(maximum_, point)) == expanded(source_, node[0][0])) {
            Stage reaching = maximum_;
            reaching.body = result_.reach;
            return select(less(cast(DType::Int32, axis.index()), bodyAt(reaching, point)), node, 0);
          }
        }
        return node;
      });
    }
  }

  // If the term is 0 beyond the reach whenever some tensors are finite, the sum of their sizes; else null.
  Expr vanishes(const Expr& term, const Axis& key) {
    if (term->op == Op::Select && isZero(term[2]) && term[0]->op == Op::Lt &&
        term[0][0] == cast(DType::Int32, key.index()) && term[0][1]->name == result_.reach->name) {
      return real(0);
    }
    if (term->op == Op::Cast || (term->op == Op::Select && isZero(term[1]))) {
      return vanishes(term->args.back(), key);
    }
    const Expr first = term->op == Op::Mul ? vanishes(term[0], key) : Expr();
    if (!first) {
      return {};
    }
    // A share, 1 / max(total, 1), is finite or NaN. With NaN the terms within reach are NaN too.
    const Expr& other = term[1];
    const bool isShare = other->op == Op::Div && other[0] == real(1) && other[1]->op == Op::Max &&
                         other[1][1] == real(1) && !usesVariable(other, key.name);
    const Expr second = isShare ? real(0) : sizeOf(other);
    return second ? first + second : Expr();
  }

  // Lists the sums that may stop at the reach, and returns what must be finite for that; null if there is
  // none.
  Expr findSums() {
    Expr sizes;
    for (const Stage& stage : marked_.stages) {
      const Expr own = stage.reducer == Reducer::Sum && stage.reduceAxes.size() == 1
                           ? vanishes(expanded(marked_, stage.body), stage.reduceAxes[0])
                           : Expr();
      if (own && stage.reduceAxes[0].extent == key_.extent) {
        result_.reductions.emplace(stage.name, stage.reduceAxes[0]);
        sizes = sizes ? sizes + own : own;
      }
    }
    return sizes;
  }

  const Kernel& source_;
  Kernel marked_;
  const Stage& maximum_;
  Axis key_;
  MaskedTerms result_;
  std::vector<Stage> added_;
  std::map<std::string, Expr> sizes_;  // By parameter.
};

}  // namespace

std::optional<MaskedTerms> findMaskedTerms(const Kernel& kernel, const Stage& maximum) {
  const bool isRowMaximum = maximum.reducer == Reducer::Max && maximum.reduceAxes.size() == 1 &&
                            maximum.body->type == DType::Float32;
  return isRowMaximum ? Finder(kernel, maximum).run() : std::nullopt;
}

}  // namespace hone
