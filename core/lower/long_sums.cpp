#include "lower/long_sums.h"

#include <algorithm>

#include "expr/simplify.h"
#include "expr/symbol.h"
#include "support/arithmetic.h"

namespace hone {
namespace {

// In terms that one accumulator takes in turn. A block of n equal terms is off by at most n / 2^25 of itself.
struct Lengths {
  int64_t block;
  int64_t longestUncut;
};
// A normalisation magnifies the error of its mean, so plain sums are kept to a few roundings.
constexpr Lengths kOfPlainSums{32, 64};
// Products of tensors keep the arithmetic units full, so for them a carry must be rare.
constexpr Lengths kOfProducts{1024, 8192};

bool multipliesTensors(const Expr& term) {
  if (term->op == Op::Select || term->op == Op::Cast) {
    return std::ranges::any_of(term->args, multipliesTensors);
  }
  return isDot(term->op) ||
         (term->op == Op::Mul && term[0] != term[1] && term[0]->op != Op::Const && term[1]->op != Op::Const);
}

// The most iterations that each loop gives one accumulator.
std::vector<int64_t> tripsOf(const Stage& stage, const std::vector<Loop>& loops) {
  std::vector<int64_t> tile;
  for (const Axis& axis : stage.allAxes()) {
    tile.push_back(std::max<int64_t>(boundsOf(axis.extent, {}).high, 1));
  }
  std::vector<int64_t> trips;
  for (const Loop& loop : loops) {
    const bool addsInTurn = loop.axis >= stage.axes.size() && loop.binding == Binding::None;
    trips.push_back(addsInTurn ? ceilDiv(tile[loop.axis], loop.step) : 1);
    tile[loop.axis] = std::min(tile[loop.axis], loop.step);
  }
  return trips;
}

// A shorter last block would need code of its own, so a size that divides the loop is preferred.
int64_t evenBlock(int64_t trips, int64_t most) {
  for (int64_t size = most; 2 * size >= most; --size) {
    if (trips % size == 0) {
      return size;
    }
  }
  return most;
}

// Loops that stages share must stay alike, so none can be put among them.
bool isSharedLoop(const ScheduleState& state, const Stage& stage, size_t position) {
  return std::ranges::any_of(state.kernel().stages, [&](const Stage& guest) {
    const std::optional<Attachment>& place = state.scheduleOf(guest.name).fusedWith;
    return place && (guest.name == stage.name || place->stage == stage.name) &&
           position <= state.scheduleOf(place->stage).positionOf(place->loop);
  });
}

void cutIfLong(ScheduleState& state, const Stage& stage) {
  StageSchedule& schedule = state.scheduleOf(stage.name);
  const Lengths lengths = multipliesTensors(stage.body) ? kOfProducts : kOfPlainSums;
  const std::vector<int64_t> trips = tripsOf(stage, schedule.loops);
  double mostTerms = 1;
  std::ranges::for_each(trips, [&](int64_t count) { mostTerms *= static_cast<double>(count); });
  Expr terms = 1;
  std::ranges::for_each(stage.reduceAxes, [&](const Axis& axis) { terms = terms * axis.extent; });
  const Expr isLong = simplify(less(lengths.longestUncut, terms));
  if (mostTerms <= static_cast<double>(lengths.longestUncut) || isLong.asInteger() == 0) {
    return;
  }
  // The innermost loop that does not fit into one block.
  size_t position = trips.size() - 1;
  int64_t fitting = lengths.block;
  for (; trips[position] <= fitting; --position) {
    fitting /= trips[position];
  }
  const Loop loop = schedule.loops[position];
  const int64_t iterations = evenBlock(trips[position], fitting);
  Carry carry{.loop = loop.name, .isNeeded = isLong};
  if (state.isForGpu()) {
    carry.period = iterations;
  } else if (iterations > 1 && !isSharedLoop(state, stage, position)) {
    carry.loop += ".block";
    // An open loop is marked for its few typical steps. A product's whole block would be far too much code.
    if (loop.kind == LoopKind::Unrolled && iterations > kOfPlainSums.block &&
        hasSymbols(stage.allAxes()[loop.axis].extent)) {
      schedule.loops[position].kind = LoopKind::Serial;
    }
    schedule.loops.insert(schedule.loops.begin() + static_cast<ptrdiff_t>(position),
                          {.name = carry.loop, .axis = loop.axis, .step = loop.step * iterations});
    if (schedule.accumulatedAt == loop.name) {
      schedule.accumulatedAt = carry.loop;
    }
  }
  schedule.carry = std::move(carry);
}

}  // namespace

void cutLongSums(ScheduleState& state) {
  for (const Stage& stage : state.kernel().stages) {
    if (stage.reducer == Reducer::Sum && isFloat(stage.body->type)) {
      cutIfLong(state, stage);
    }
  }
}

Stmt buildSumStep(SumStep step, const Stage& stage, const Expr& partial, const Expr& total) {
  const DType type = stage.body->type;
  if (step != SumStep::Carry) {
    return step == SumStep::Clear ? makeStore(total, constant(type, 0.0), stage.name)
                                  : makeStore(partial, total + partial, stage.name);
  }
  const Expr next = load(SumBuffers(stage).next, type, total->args);
  const Expr sum = total + partial;
  // Nothing is left over from an infinity, though subtracting it would give NaN. The test reads all that the
  // rest does, since a load that only one side of a select makes would keep the accumulator out of registers.
  return makeBlock({makeStore(next, sum, stage.name),
                    makeStore(partial, select(isFinite(sum), partial - (sum - total), 0), stage.name),
                    makeStore(total, next, stage.name)});
}

}  // namespace hone
