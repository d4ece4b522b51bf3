#include "schedule/gpu/legality.h"

#include <fmt/core.h>

#include <algorithm>

#include "expr/simplify.h"
#include "schedule/gpu/obstacle.h"
#include "schedule/steps/bind.h"
#include "schedule/steps/compute_at.h"
#include "schedule/steps/double_buffer.h"
#include "schedule/steps/epilogue.h"
#include "schedule/steps/split.h"
#include "schedule/steps/vectorize.h"

namespace hone {
namespace {

constexpr int64_t kMostOverhang = 1 << 14;

bool isBound(const Loop& loop) { return loop.binding != Binding::None; }
bool isThreads(const Loop& loop) { return loop.binding == Binding::Thread; }

bool hasLoop(const ScheduleState& state, const std::string& stage, const std::string& loop) {
  return state.kernel().findStage(stage) != nullptr &&
         std::ranges::count(state.scheduleOf(stage).loops, loop, &Loop::name) != 0;
}

void checkLoops(const ScheduleState& state, const Stage& stage) {
  const StageSchedule& schedule = state.scheduleOf(stage.name);
  const std::vector<Loop>& loops = schedule.loops;
  for (size_t position = 0; position < loops.size(); ++position) {
    const Loop& loop = loops[position];
    const bool reduces = loop.axis >= stage.axes.size();
    if (loop.binding == Binding::Block &&
        (reduces || (position > 0 && loops[position - 1].binding != Binding::Block))) {
      state.blame<BindStep>(
          {stage.name, loop.name},
          fmt::format("blocks take a stage's outermost loops, and no reduction's: not '{}'", loop.name));
    }
    if (loop.kind == LoopKind::Vectorized && (reduces || position + 1 != loops.size())) {
      state.blame<VectorizeStep>({stage.name, loop.name},
                                 "a vectorized loop must be the innermost, and no reduction's");
    }
    if (const Axis axis = stage.allAxes()[loop.axis];
        loop.step > 2 * fixedExtent(axis.extent) + kMostOverhang) {
      state.blame<SplitStep>({stage.name, axis.name},
                             "a GPU runs whole tiles, and this one is far longer than its axis");
    }
    if (const size_t next = schedule.nextOnAxis(position);
        next < loops.size() && loop.step % loops[next].step != 0) {
      state.blame<SplitStep>({stage.name, stage.allAxes()[loop.axis].name},
                             "on a GPU, each of an axis's sizes must divide the one before");
    }
  }
}

void checkAttachment(const ScheduleState& state, const Stage& stage,
                     const std::set<std::string>& precomputed) {
  const StageSchedule& own = state.scheduleOf(stage.name);
  const Attachment& place = *own.computedAt;
  const auto fail = [&](std::string_view reason) { state.blame<ComputeAtStep>({stage.name}, reason); };
  if (!hasLoop(state, place.stage, place.loop)) {
    fail("a later step replaces that loop; put this step after it");
  }
  const StageSchedule& host = state.scheduleOf(place.stage);
  if (stage.isReduction() || host.computedAt || precomputed.contains(place.stage) ||
      state.kernel().readersOf(stage.name) != std::vector{&state.stage(place.stage)}) {
    fail(
        "on a GPU it must be no reduction, and its host must be its only reader and have a launch of its "
        "own");
  }
  const size_t position = host.positionOf(place.loop);
  const auto inside = host.loops.begin() + static_cast<ptrdiff_t>(position) + 1;
  if (host.loops[position].kind == LoopKind::Vectorized ||
      (inside != host.loops.end() && inside->binding == Binding::Block)) {
    fail("that loop is vectorized, or lies outside one that is bound to blocks");
  }
  const bool isShared = isSharedAt(host, position);
  if (isShared && std::any_of(host.loops.begin(), inside, isThreads)) {
    fail("the loops that are bound to threads must be all inside that loop, or none of them");
  }
  const bool endsInVector = !own.loops.empty() && own.loops.back().kind == LoopKind::Vectorized &&
                            own.loops.back().axis + 1 == stage.axes.size();
  if (std::ranges::any_of(own.loops, isBound) ||
      own.loops.size() > stage.axes.size() + (isShared && endsInVector ? 1 : 0)) {
    fail("its loops cannot be bound or split, except for the vectors in which shared memory is filled");
  }
}

void checkDoubleBuffer(const ScheduleState& state, const Stage& stage) {
  const StageSchedule& schedule = state.scheduleOf(stage.name);
  const Attachment place{stage.name, *schedule.doubleBufferedAt};
  const bool hasCopies = std::ranges::any_of(state.kernel().stages, [&](const Stage& other) {
    return state.scheduleOf(other.name).computedAt == place;
  });
  if (!hasCopies || !isSharedAt(schedule, schedule.positionOf(place.loop)) ||
      isBound(schedule.loops[schedule.positionOf(place.loop)])) {
    state.blame<DoubleBufferStep>(
        {stage.name}, "it needs a loop that is not bound, at which a stage is computed in shared memory");
  }
}

void checkEpilogue(const ScheduleState& state, const Stage& stage, std::set<const Stage*>& taken,
                   const std::set<std::string>& precomputed) {
  const auto fail = [&](std::string_view reason) { state.blame<EpilogueStep>({stage.name}, reason); };
  const Stage* reader = epilogueOf(state.kernel(), stage);
  if (reader == nullptr || precomputed.contains(stage.name)) {
    fail("it needs a reduction at run time that one stage reads, element by element");
  }
  const StageSchedule& schedule = state.scheduleOf(reader->name);
  const bool isHost = std::ranges::any_of(state.kernel().stages, [&](const Stage& other) {
    const std::optional<Attachment>& place = state.scheduleOf(other.name).computedAt;
    return place && place->stage == reader->name;
  });
  if (!taken.insert(reader).second || isHost || schedule.computedAt ||
      std::ranges::any_of(schedule.loops, isBound)) {
    fail(fmt::format("'{}' already has a place, or loops of its own", reader->name));
  }
}

}  // namespace

const Stage* epilogueOf(const Kernel& kernel, const Stage& reduction) {
  const std::vector<const Stage*> readers = kernel.readersOf(reduction.name);
  if (!reduction.isReduction() || readers.size() != 1 || readers[0]->isReduction() || readers[0]->scatter ||
      pointCount(readers[0]->axes) != pointCount(reduction.axes)) {
    return nullptr;
  }
  const Stage& reader = *readers[0];
  const VariableBounds bounds = axisBounds(reader);
  const Expr own = flatIndex(indicesOf(reader.axes), reader.type().shape);
  const auto isInPlace = [&](const Expr& read) {
    return read->name != reduction.name ||
           simplify(flatIndex(read->args, reduction.type().shape) - own, bounds) == 0;
  };
  return std::ranges::all_of(loadsOf(reader.body), isInPlace) ? &reader : nullptr;
}

bool isSharedAt(const StageSchedule& host, size_t position) {
  return std::any_of(host.loops.begin() + static_cast<ptrdiff_t>(position) + 1, host.loops.end(), isThreads);
}

std::set<std::string> compileTimeTensorsOnGpu(const ScheduleState& state) {
  std::set<std::string> known = compileTimeTensors(state.kernel());
  for (const Stage& stage : state.kernel().stages) {
    if (state.scheduleOf(stage.name).computedAt) {
      known.erase(stage.name);
    }
  }
  return known;
}

void checkGpuLegality(const ScheduleState& state) {
  if (const GpuObstacle obstacle = gpuObstacleOf(state.kernel()); obstacle != GpuObstacle::None) {
    state.blame<BindStep>({}, fmt::format("this kernel cannot run on a GPU: {}", describe(obstacle)));
  }
  state.refuseStepsFor(StepKind::Devices::Cpu,
                       "this step is for CPUs, and the schedule binds loops to a GPU");
  const std::set<std::string> precomputed = compileTimeTensorsOnGpu(state);
  std::set<const Stage*> epilogues;
  for (const Stage& stage : state.kernel().stages) {
    const StageSchedule& schedule = state.scheduleOf(stage.name);
    checkLoops(state, stage);
    if (schedule.computedAt) {
      checkAttachment(state, stage, precomputed);
    }
    if (schedule.doubleBufferedAt) {
      checkDoubleBuffer(state, stage);
    }
    if (schedule.hasEpilogue) {
      checkEpilogue(state, stage, epilogues, precomputed);
    }
  }
}

}  // namespace hone
