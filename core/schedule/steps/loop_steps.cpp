#include <algorithm>
#include <charconv>
#include <numeric>

#include "schedule/steps/steps.h"
#include "support/error.h"

namespace hone {
namespace {

constexpr int64_t kLargestNumber = int64_t{1} << 36;

bool isMarked(const Loop& loop) {
  return loop.isParallel || loop.kind != LoopKind::Serial || loop.binding != Binding::None;
}

Loop& unmarkedLoop(StageSchedule& schedule, const std::string& name) {
  Loop& loop = schedule.loops[schedule.positionOf(name)];
  if (isMarked(loop)) {
    throw UserError("'{}' is already parallel, bound, unrolled or vectorized", name);
  }
  return loop;
}

// Takes the stage out of any other's loops, and returns the place that the operands give it.
Attachment newPlace(ScheduleState& state, Operands operands) {
  if (&state.stage(operands[0]) >= &state.stage(operands[1])) {
    throw UserError("a stage can be computed only inside a later one");
  }
  state.scheduleOf(operands[1]).positionOf(operands[2]);
  applyFission(state, operands);
  return {operands[1], operands[2]};
}

}  // namespace

int64_t numberOperand(std::string_view operand, int64_t least) {
  if (operand.find_first_of("?[") != std::string_view::npos) {
    throw UserError("'{}' is an open factor: tune the template, or write a number", operand);
  }
  int64_t value = 0;
  const auto [end, error] = std::from_chars(operand.begin(), operand.end(), value);
  if (error != std::errc() || end != operand.end() || value < least || value > kLargestNumber) {
    throw UserError("'{}' must be a whole number from {} to 2^36", operand, least);
  }
  return value;
}

size_t axisOperand(const Stage& stage, std::string_view operand) {
  std::string names;
  for (size_t position = 0; const Axis& axis : stage.allAxes()) {
    if (axis.name == operand) {
      return position;
    }
    names += (position++ == 0 ? "" : ", ") + axis.name;
  }
  throw UserError("there is no axis '{}'; the stage has: {}", operand, names);
}

void applySplit(ScheduleState& state, Operands operands) {
  StageSchedule& schedule = state.scheduleOf(operands[0]);
  const Loop whole = unmarkedLoop(schedule, operands[1]);
  if (whole.name != state.stage(operands[0]).allAxes()[whole.axis].name) {
    throw UserError("'{}' comes from a split; give all of an axis's sizes in one step", whole.name);
  }
  std::vector<Loop> levels;
  for (size_t i = 2; i <= operands.size(); ++i) {
    const int64_t step = i < operands.size() ? numberOperand(operands[i], 1) : 1;
    if (!levels.empty() && step > levels.back().step) {
      throw UserError("tile sizes go from the outermost to the innermost, so they must not grow");
    }
    levels.push_back(
        {.name = fmt::format("{}.{}", whole.name, levels.size()), .axis = whole.axis, .step = step});
  }
  const auto position = schedule.loops.begin() + static_cast<ptrdiff_t>(schedule.positionOf(whole.name));
  schedule.loops.insert(schedule.loops.erase(position), levels.begin(), levels.end());
}

void applyReorder(ScheduleState& state, Operands operands) {
  StageSchedule& schedule = state.scheduleOf(operands[0]);
  std::vector<size_t> sources;
  for (const std::string& name : operands.subspan(1)) {
    sources.push_back(schedule.positionOf(name));
  }
  std::vector<size_t> places = sources;
  std::ranges::sort(places);
  if (std::ranges::adjacent_find(places) != places.end()) {
    throw UserError("a loop is named twice");
  }
  std::vector<size_t> order(schedule.loops.size());
  std::iota(order.begin(), order.end(), 0);
  for (size_t i = 0; i < places.size(); ++i) {
    order[places[i]] = sources[i];
  }
  std::vector<Loop> loops;
  for (size_t source : order) {
    const Loop& loop = schedule.loops[source];
    for (size_t outer = 0; outer < loops.size(); ++outer) {
      if (loops[outer].axis == loop.axis && order[outer] > source) {
        throw UserError("'{}' walks a tile of '{}', so it must stay inside it", loops[outer].name, loop.name);
      }
    }
    loops.push_back(loop);
  }
  schedule.loops = std::move(loops);
}

void applyComputeAt(ScheduleState& state, Operands operands) {
  state.scheduleOf(operands[0]).computedAt = newPlace(state, operands);
}

void applyFuseLoops(ScheduleState& state, Operands operands) {
  state.scheduleOf(operands[0]).fusedWith = newPlace(state, operands);
}

void applyFission(ScheduleState& state, Operands operands) {
  StageSchedule& schedule = state.scheduleOf(operands[0]);
  schedule.computedAt.reset();
  schedule.fusedWith.reset();
}

void applyFoldStorage(ScheduleState& state, Operands operands) {
  const Stage& stage = state.stage(operands[0]);
  const size_t axis = axisOperand(stage, operands[1]);
  if (axis >= stage.axes.size()) {
    throw UserError("'{}' is a reduction axis, which has no storage", operands[1]);
  }
  state.scheduleOf(stage.name).foldedAxis = axis;
}

void applyCacheWrite(ScheduleState& state, Operands operands) {
  StageSchedule& schedule = state.scheduleOf(operands[0]);
  schedule.accumulatedAt = schedule.loops[schedule.positionOf(operands[1])].name;
}

void applyPrefetch(ScheduleState& state, Operands operands) {
  if (std::ranges::count(state.kernel().readersOf(operands[1]), &state.stage(operands[0])) == 0) {
    throw UserError("'{}' does not read '{}'", operands[0], operands[1]);
  }
  state.scheduleOf(operands[0])
      .prefetched.push_back({operands[1], operands.size() > 2 ? numberOperand(operands[2], 1) : 0});
}

void applyParallel(ScheduleState& state, Operands operands) {
  for (const std::string& name : operands.subspan(1)) {
    unmarkedLoop(state.scheduleOf(operands[0]), name).isParallel = true;
  }
}

void applyUnroll(ScheduleState& state, Operands operands) {
  for (const std::string& name : operands.subspan(1)) {
    unmarkedLoop(state.scheduleOf(operands[0]), name).kind = LoopKind::Unrolled;
  }
}

void applyVectorize(ScheduleState& state, Operands operands) {
  unmarkedLoop(state.scheduleOf(operands[0]), operands[1]).kind = LoopKind::Vectorized;
}

void applyBind(ScheduleState& state, Operands operands) {
  StageSchedule& schedule = state.scheduleOf(operands[0]);
  if (operands[1] != "block" && operands[1] != "thread") {
    throw UserError("loops are bound to 'block' or to 'thread', not to '{}'", operands[1]);
  }
  for (const std::string& name : operands.subspan(2)) {
    unmarkedLoop(schedule, name).binding = operands[1] == "block" ? Binding::Block : Binding::Thread;
  }
}

void applyEpilogue(ScheduleState& state, Operands operands) {
  state.scheduleOf(operands[0]).hasEpilogue = true;
}

void applyDoubleBuffer(ScheduleState& state, Operands operands) {
  StageSchedule& schedule = state.scheduleOf(operands[0]);
  schedule.doubleBufferedAt = schedule.loops[schedule.positionOf(operands[1])].name;
}

}  // namespace hone
