#include "schedule/steps/split.h"

#include <algorithm>

#include "schedule/steps/edits.h"
#include "support/require.h"

namespace hone {

Words SplitStep::loops() const {
  Words names;
  while (names.size() <= sizes.size()) {
    names.push_back(fmt::format("{}.{}", axis, names.size()));
  }
  return names;
}

SplitStep SplitStep::read(OperandReader& in) {
  SplitStep step{in.word(), in.word()};
  std::ranges::transform(in.rest(), std::back_inserter(step.sizes), numberIn);
  return step;
}

Words SplitStep::operands() const {
  Words words{stage, axis};
  std::ranges::transform(sizes, std::back_inserter(words), [](int64_t size) { return std::to_string(size); });
  return words;
}

Touched SplitStep::apply(ScheduleState& state) const {
  StageSchedule& schedule = state.scheduleOf(stage);
  const Loop whole = unmarkedLoop(schedule, axis);
  require(axis == state.stage(stage).allAxes()[whole.axis].name,
          "'{}' comes from a split; give all of an axis's sizes in one step", axis);
  const Words names = loops();
  std::vector<Loop> levels;
  for (const std::string& name : names) {
    const int64_t step = levels.size() < sizes.size() ? checkedSize(sizes[levels.size()]) : 1;
    require(levels.empty() || step <= levels.back().step,
            "tile sizes go from the outermost to the innermost, so they must not grow");
    levels.push_back({.name = name, .axis = whole.axis, .step = step});
  }
  const auto position = schedule.loops.begin() + static_cast<ptrdiff_t>(schedule.positionOf(axis));
  schedule.loops.insert(schedule.loops.erase(position), levels.begin(), levels.end());
  return {.subject = stage, .loops = Words{axis} + names};
}

}  // namespace hone
