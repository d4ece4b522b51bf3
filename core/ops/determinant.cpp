#include "ops/determinant.h"

#include "expr/text.h"

namespace hone {
namespace {

// Each row eliminated is five more stages.
constexpr int64_t kMaxRows = 64;

class Elimination {
 public:
  Elimination(StageBuilder& stages, const Operand& matrices)
      : stages_(stages),
        rest_(matrices),
        batch_(plainAxes({matrices.type.shape.begin(), matrices.type.shape.end() - 2})),
        product_(constant(matrices.dtype(), 1.0)) {}

  // Swaps the row with the largest first element to the top, and leaves what lies below and beside that.
  void eliminateFirstOf(int64_t size) {
    const Axis row{"y", size};
    const Axis column{"x", size};
    const Expr magnitude = unary(Op::Abs, at(rest_, {row.index(), 0}));
    const Operand largest = stages_.addReduction("largest", batch_, Reducer::Max, {row}, magnitude);
    const Expr chosen = at(stages_.addReduction("chosen", batch_, Reducer::Min, {row},
                                                select(less(magnitude, at(largest)), size, row.index())));
    const Expr isChosen = equal(row.index(), chosen);
    const Operand top = stages_.addReduction("top", with({column}), Reducer::Sum, {row},
                                             select(isChosen, at(rest_, {row.index(), column.index()}), 0));
    const Expr pivot = at(top, {0});
    // Stages that are no reductions get inlined, which would double the expression with each row. A sum of
    // one term is stored.
    const Axis once{"once", 1};
    product_ = at(stages_.addReduction("pivots", batch_, Reducer::Sum, {once},
                                       product_ * select(equal(chosen, 0), pivot, -pivot)));

    const Expr below = row.index() + 1;
    const Expr beside = column.index() + 1;
    const auto swapped = [&](const Expr& x) {
      return select(equal(below, chosen), at(rest_, {0, x}), at(rest_, {below, x}));
    };
    const Expr factor = select(equal(pivot, 0), 0, swapped(0) / pivot);
    rest_ = stages_.addReduction("rest", with({{row.name, size - 1}, {column.name, size - 1}}), Reducer::Sum,
                                 {once}, swapped(beside) - factor * at(top, {beside}));
  }

  Operand finish(int64_t size) {
    return stages_.add("determinant", batch_, size == 0 ? product_ : product_ * at(rest_, {0, 0}));
  }

 private:
  std::vector<Axis> with(std::vector<Axis> axes) const {
    axes.insert(axes.begin(), batch_.begin(), batch_.end());
    return axes;
  }

  Expr at(const Operand& operand, const std::vector<Expr>& last = {}) const {
    std::vector<Expr> indices = indicesOf(batch_);
    indices.insert(indices.end(), last.begin(), last.end());
    return operand(indices);
  }

  StageBuilder& stages_;
  Operand rest_;
  std::vector<Axis> batch_;
  Expr product_;  // Of the pivots so far, with the swaps' sign.
};

}  // namespace

Operand defineDeterminant(const Call& call) {
  requireDomain(call.inputs, Domain::Float);
  const Operand& input = call.inputs[0];
  const std::string reason = fmt::format("it needs square matrices, not {}", toText(input.type.shape));
  require(input.rank() >= 2, "{}", reason);
  const int64_t size = constantExtent(
      call.stages.requireEqual(input.type.shape[input.rank() - 2], input.type.shape.back(), reason),
      "the size of its matrices");
  require(size <= kMaxRows, "its matrices have {} rows, and the limit is {}", size, kMaxRows);
  Elimination elimination(call.stages, input);
  for (int64_t rest = size; rest > 1; --rest) {
    elimination.eliminateFirstOf(rest);
  }
  return elimination.finish(size);
}

}  // namespace hone
