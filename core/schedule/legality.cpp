#include "schedule/legality.h"

#include <algorithm>

#include "schedule/dependences.h"
#include "schedule/state.h"
#include "schedule/steps/cache_write.h"
#include "schedule/steps/compute_at.h"
#include "schedule/steps/fold_storage.h"
#include "schedule/steps/fuse_loops.h"
#include "schedule/steps/parallel.h"
#include "schedule/steps/skip_masked.h"
#include "schedule/steps/vectorize.h"
#include "support/error.h"

namespace hone {
namespace {

// Whether `stage` runs only inside the loop `place`.
bool runsInside(const ScheduleState& state, const std::string& stage, const Attachment& place) {
  const std::optional<Attachment>& own = state.scheduleOf(stage).computedAt;
  if (stage == place.stage || !own) {
    return stage == place.stage;
  }
  const StageSchedule& host = state.scheduleOf(own->stage);
  return own->stage == place.stage ? host.positionOf(own->loop) >= host.positionOf(place.loop)
                                   : runsInside(state, own->stage, place);
}

void checkAttachment(const ScheduleState& state, const Stage& stage, const Attachment& place,
                     const std::set<std::string>& precomputed) {
  const auto fail = [&](std::string_view reason) {
    state.blame<ComputeAtStep>({stage.name, place.stage, place.loop}, reason);
  };
  if (precomputed.contains(stage.name)) {
    fail("the stage depends only on weights, so it is computed once, before any run, and has no place");
  }
  const StageSchedule& host = state.scheduleOf(place.stage);
  if (host.loops[host.positionOf(place.loop)].kind == LoopKind::Vectorized) {
    fail("a stage cannot be computed inside a vectorized loop");
  }
  for (const Stage* reader : state.kernel().readersOf(stage.name)) {
    if (!runsInside(state, reader->name, place)) {
      fail(fmt::format("'{}' reads the stage outside that loop, which breaks {}", reader->name,
                       describeFlow(state, stage, *reader)));
    }
  }
  if (const std::optional<Attachment>& shared = host.fusedWith;
      shared && host.positionOf(place.loop) <= state.scheduleOf(shared->stage).positionOf(shared->loop)) {
    fail(fmt::format("that loop is fused with one of '{}'", shared->stage));
  }
}

// Whether the loops are alike enough to be one. Dependences then say whether they may be.
void checkFusion(const ScheduleState& state, const Stage& stage, const Attachment& place,
                 const std::set<std::string>& precomputed) {
  const auto fail = [&](std::string_view reason) { state.blame<FuseLoopsStep>({stage.name}, reason); };
  const Stage& hostStage = state.stage(place.stage);
  const StageSchedule& host = state.scheduleOf(place.stage);
  const StageSchedule& own = state.scheduleOf(stage.name);
  const size_t shared = host.positionOf(place.loop) + 1;
  if (precomputed.contains(stage.name) || precomputed.contains(place.stage)) {
    fail("a stage that depends only on weights is computed before any run, and has no loops to fuse");
  }
  // Dependences start from a reduction's terms, so they would not protect the value that it starts with.
  const auto isEmpty = [](const Axis& axis) { return axis.extent == 0; };
  if (std::ranges::any_of(stage.reduceAxes, isEmpty) || std::ranges::any_of(hostStage.reduceAxes, isEmpty)) {
    fail("a reduction of no terms cannot be fused");
  }
  if (host.computedAt || host.fusedWith) {
    fail(fmt::format("'{}' lies in another stage's loops; fuse with that stage", place.stage));
  }
  if (own.loops.size() < shared || (shared < host.loops.size() && host.loops[shared].isParallel)) {
    fail("the stage needs as many loops as are fused, and every parallel loop must be among them");
  }
  for (size_t position = 0; position < shared; ++position) {
    const Loop& mine = own.loops[position];
    const Loop& theirs = host.loops[position];
    if (mine.step != theirs.step ||
        std::min(own.nextOnAxis(position), shared) != std::min(host.nextOnAxis(position), shared) ||
        stage.allAxes()[mine.axis].extent != hostStage.allAxes()[theirs.axis].extent) {
      fail(fmt::format("its loop '{}' and the host's '{}' differ in length or tiling", mine.name,
                       theirs.name));
    }
    if (mine.isParallel || mine.kind != LoopKind::Serial || own.accumulatedAt == mine.name ||
        theirs.kind == LoopKind::Vectorized) {
      fail(fmt::format("'{}' is fused, so only the host may mark it, and not as vectorized", mine.name));
    }
  }
}

// With one iteration, such a loop breaks no dependence, but it would still share its accumulator's start.
void checkReductionLoops(const ScheduleState& state, const Stage& stage) {
  const StageSchedule& schedule = state.scheduleOf(stage.name);
  const std::vector<Loop>& marks =
      state.scheduleOf(schedule.fusedWith.value_or(Attachment{stage.name}).stage).loops;
  for (size_t position = 0; position < schedule.loops.size(); ++position) {
    const Loop& loop = schedule.loops[position];
    const bool isParallel = position < marks.size() && marks[position].isParallel;
    if (loop.axis >= stage.axes.size() && (isParallel || loop.kind == LoopKind::Vectorized)) {
      state.blame<ParallelStep, VectorizeStep>({}, fmt::format("'{}' is a reduction loop", loop.name));
    }
  }
}

// A later step may have split, inlined or rewritten what an earlier one named.
void checkNames(const ScheduleState& state, const Stage& stage, const StageSchedule& schedule) {
  const auto lacks = [&](const std::string& owner, const std::string& loop) {
    return state.kernel().findStage(owner) == nullptr ||
           std::ranges::count(state.scheduleOf(owner).loops, loop, &Loop::name) == 0;
  };
  const std::string_view reason = "a later step replaces that loop; put this step after it";
  if (const auto& place = schedule.computedAt; place && lacks(place->stage, place->loop)) {
    state.blame<ComputeAtStep>({stage.name, place->stage, place->loop}, reason);
  }
  if (const auto& place = schedule.fusedWith; place && lacks(place->stage, place->loop)) {
    state.blame<FuseLoopsStep>({stage.name, place->stage, place->loop}, reason);
  }
  if (schedule.accumulatedAt && lacks(stage.name, *schedule.accumulatedAt)) {
    state.blame<CacheWriteStep>({stage.name}, reason);
  }
}

void checkLoops(const ScheduleState& state, const Stage& stage, const StageSchedule& schedule) {
  for (size_t position = 0; position < schedule.loops.size(); ++position) {
    const Loop& loop = schedule.loops[position];
    if (loop.kind == LoopKind::Vectorized && position + 1 != schedule.loops.size()) {
      state.blame<VectorizeStep>({stage.name, loop.name}, "a vectorized loop must be the innermost");
    }
    if (loop.isParallel && loop.axis < stage.axes.size() &&
        (schedule.computedAt || (position > 0 && !schedule.loops[position - 1].isParallel))) {
      state.blame<ParallelStep>(
          {stage.name, loop.name},
          fmt::format("'{}' lies inside a loop that is not parallel, or another stage's", loop.name));
    }
  }
  if (schedule.accumulatedAt &&
      schedule.loops[schedule.positionOf(*schedule.accumulatedAt)].axis < stage.axes.size()) {
    state.blame<CacheWriteStep>({stage.name}, "that is not a reduction loop");
  }
}

// The reach is read where the maximum is computed, by the axes that both had at the step.
void checkMaskedTerms(const ScheduleState& state, const MaskedTerms& terms) {
  for (const std::string& name : {terms.maximum, terms.reach->name}) {
    const Stage* now = state.kernel().findStage(name);
    if (now == nullptr || indicesOf(now->allAxes()) != indicesOf(terms.kernel.findStage(name)->allAxes())) {
      state.blame<SkipMaskedStep>({}, fmt::format("a later step changes the axes of '{}'", name));
    }
  }
  const StageSchedule& reach = state.scheduleOf(terms.reach->name);
  if (!state.scheduleOf(terms.maximum).computedAt || reach.computedAt || reach.fusedWith) {
    state.blame<SkipMaskedStep>({}, fmt::format("'{}' needs a compute_at, and '{}' must be computed whole",
                                                terms.maximum, terms.reach->name));
  }
}

}  // namespace

void checkCpuLegality(const ScheduleState& state) {
  state.refuseStepsFor(StepKind::Devices::Gpu,
                       "this step is for GPUs, and the schedule binds no loop to one");
  const std::set<std::string> precomputed = compileTimeTensors(state.kernel());
  // From the output back, so that the places of a stage's readers are already known to exist.
  for (auto stage = state.kernel().stages.rbegin(); stage != state.kernel().stages.rend(); ++stage) {
    const StageSchedule& schedule = state.scheduleOf(stage->name);
    checkNames(state, *stage, schedule);
    checkLoops(state, *stage, schedule);
    if (schedule.fusedWith) {
      checkFusion(state, *stage, *schedule.fusedWith, precomputed);
    }
    if (schedule.computedAt) {
      checkAttachment(state, *stage, *schedule.computedAt, precomputed);
    } else if (schedule.foldedAxis) {
      state.blame<FoldStorageStep>({stage->name}, "only a stage that has a compute_at can be folded");
    }
  }
  if (const Stage* update = state.update()) {
    checkLoops(state, *update, state.scheduleOf(update->name));
  }
  if (const std::optional<MaskedTerms>& terms = state.maskedTerms()) {
    checkMaskedTerms(state, *terms);
  }
  checkDependences(state);
  for (const Stage& stage : state.kernel().stages) {
    checkReductionLoops(state, stage);
  }
}

}  // namespace hone
