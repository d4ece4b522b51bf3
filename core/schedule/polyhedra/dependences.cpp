#include "schedule/dependences.h"

#include <algorithm>

#include "schedule/polyhedra/model.h"
#include "schedule/steps/fuse_loops.h"
#include "schedule/steps/parallel.h"
#include "schedule/steps/reorder.h"
#include "schedule/steps/vectorize.h"
#include "support/error.h"

namespace hone {
namespace {

// One coordinate of the time at which a point runs: a loop's counter, or a statement's place in a block.
struct Tick {
  std::string value;
  const Stage* owner = nullptr;  // Of the loop, as is the next.
  const Loop* loop = nullptr;

  bool isConcurrent() const {
    return loop != nullptr && (loop->isParallel || loop->kind == LoopKind::Vectorized);
  }
};

std::vector<Tick> timeOf(const ScheduleState& state, const PolyhedralModel& model, const Stage& stage,
                         char side) {
  const auto placeOf = [&](const Stage& each) {
    return Tick{std::to_string(std::ranges::find(model.statements(), &each) - model.statements().begin())};
  };
  const StageSchedule& own = state.scheduleOf(stage.name);
  const Stage& root = rootOf(state, stage);
  std::vector<Tick> time{placeOf(root)};
  size_t shared = 0;
  if (own.computedAt) {
    // Its points are computed again and again, so it counts as running before all else in its nest.
    time.push_back({"-1"});
    time.push_back(placeOf(stage));
  } else if (own.fusedWith) {
    shared = state.scheduleOf(root.name).positionOf(own.fusedWith->loop) + 1;
  }
  std::vector<std::string> withinTile;
  for (size_t axis = 0; axis < stage.allAxes().size(); ++axis) {
    withinTile.push_back(fmt::format("{}{}", side, axis));
  }
  for (size_t position = 0; position < own.loops.size(); ++position) {
    const Loop& loop = own.loops[position];
    const Stage& owner = position < shared ? root : stage;
    std::string& index = withinTile[loop.axis];
    time.push_back(placeOf(owner));
    time.push_back({fmt::format("floor({} / {})", index, loop.step), &owner,
                    &state.scheduleOf(owner.name).loops[position]});
    index = fmt::format("({} mod {})", index, loop.step);
  }
  time.push_back(placeOf(stage));
  return time;
}

[[noreturn]] void refuseToBreak(const ScheduleState& state, const Dependence& broken, const Tick& tick,
                                bool isCarried) {
  const std::string what = PolyhedralModel::describe(broken);
  if (isCarried) {
    state.blame<ParallelStep, VectorizeStep>(
        {tick.owner->name, tick.loop->name},
        fmt::format("'{}' {} carries {}", tick.loop->name,
                    broken.isOrdered() ? "is a loop that" : "is a reduction loop: it", what));
  }
  if (broken.source != broken.sink) {
    state.blame<FuseLoopsStep>({broken.source->name}, "it breaks " + what);
  }
  state.blame<ReorderStep>({broken.source->name}, "it breaks " + what);
}

// Goes inwards, keeping the pairs that the outer coordinates leave together.
void checkKept(const ScheduleState& state, const PolyhedralModel& model, const Dependence& dependence) {
  const std::vector<Tick> from = timeOf(state, model, *dependence.source, 's');
  const std::vector<Tick> to = timeOf(state, model, *dependence.sink, 't');
  isl::map together = dependence.pairs;
  for (size_t level = 0; level < std::min(from.size(), to.size()) && !together.is_empty(); ++level) {
    if (from[level].value == to[level].value) {
      continue;
    }
    const auto where = [&](std::string_view relation) {
      return together.intersect(
          model.pairsWhere(*dependence.source, *dependence.sink,
                           fmt::format("{} {} {}", from[level].value, relation, to[level].value)));
    };
    const auto refuseAny = [&](std::string_view relation, bool isCarried) {
      Dependence broken = dependence;
      broken.pairs = where(relation);
      if (!broken.pairs.is_empty()) {
        refuseToBreak(state, broken, to[level], isCarried);
      }
    };
    if (dependence.isOrdered()) {
      refuseAny(">", false);
    }
    if (to[level].isConcurrent()) {
      refuseAny("!=", true);
    }
    together = where("=");
  }
}

bool mayBreakDependences(const ScheduleState& state, const Stage& stage) {
  const StageSchedule& schedule = state.scheduleOf(stage.name);
  return schedule.fusedWith || std::ranges::any_of(schedule.loops, [&](const Loop& loop) {
           return loop.axis >= stage.axes.size() && (loop.isParallel || loop.kind == LoopKind::Vectorized);
         });
}

}  // namespace

void checkDependences(const ScheduleState& state, bool askAlways) {
  const auto isAtRisk = [&](const Stage& stage) {
    return askAlways ||
           (&stage == state.update() ? state.schedulesUpdate() : mayBreakDependences(state, stage));
  };
  if (!state.schedulesUpdate() && std::ranges::none_of(state.kernel().stages, isAtRisk)) {
    return;
  }
  const PolyhedralModel model(state);
  const std::vector<const Stage*>& statements = model.statements();
  try {
    for (auto source = statements.begin(); source != statements.end(); ++source) {
      // What is computed at a reader's loop is, by construction, all that the reader needs there.
      const auto end = state.scheduleOf((*source)->name).computedAt ? source + 1 : statements.end();
      for (auto sink = source; sink != end && isAtRisk(**source); ++sink) {
        for (const Dependence& dependence : model.dependences(**source, **sink)) {
          checkKept(state, model, dependence);
        }
      }
    }
  } catch (const isl::exception_quota&) {
    throw UserError("the schedule's dependences are too intricate to check; use fewer splits");
  }
}

std::string describeFlow(const ScheduleState& state, const Stage& producer, const Stage& reader) {
  const PolyhedralModel model(state);
  const std::vector<Dependence> found = model.dependences(producer, reader);
  return found.empty() ? "its flow dependence" : PolyhedralModel::describe(found.front());
}

}  // namespace hone
