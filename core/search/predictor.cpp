#include "search/predictor.h"

#include <algorithm>

#include "cost/analysis/first_estimate.h"
#include "lower/lower.h"

namespace hone {
namespace {

constexpr size_t kFinalists = 4;
constexpr double kEffortSeconds = 1;

// The best of many predictions is flattered by their errors, and no trial will catch that. So a search by the
// model leaves the default schedule only for a gain above its usual error.
constexpr double kLeastSpeedup = 1.25;

// A search also finds the model's blind spots. The estimate of cycles has other ones, so it must not
// disagree.
void dropDoubted(std::vector<double>& speedups, std::span<const Schedule> schedules, const TuningTask& task,
                 const Round::Tools& tools) {
  const auto cyclesOf = [&](const Schedule& schedule) {
    const LoopProgram program = loopsToEstimate(*task.kernel, schedule, tools.target);
    const Features features = extractFeatures(program, {tools.target, tools.threads, task.flops});
    return features.rows() == 0 ? 0 : estimatedCyclesOf(features);
  };
  const double byDefault = cyclesOf(task.scheduleOf({task.space.guess(0)}));
  for (size_t i = 0; i < speedups.size(); ++i) {
    if (speedups[i] < kLeastSpeedup || cyclesOf(schedules[i]) > byDefault) {
      speedups[i] = 0;
    }
  }
}

}  // namespace

PredictedTimes predictSchedule(TuningTask& task, const Strategy& strategy, const Round::Tools& tools,
                               RunLog& log) {
  const Stopwatch clock;
  task.row = log.addTask(*task.kernel, task.name, task.typicalWeight());
  Round round(task, tools, kEffortSeconds);
  const std::vector<Candidate> finalists = strategy.propose(round, kFinalists);
  std::vector<Schedule> schedules(finalists.size());
  std::ranges::transform(finalists, schedules.begin(),
                         [&](const Candidate& each) { return task.scheduleOf(each.choice); });
  std::vector<double> speedups = round.predictSpeedups(schedules);
  if (strategy.triesGuesses) {
    dropDoubted(speedups, schedules, task, tools);
  }
  const auto best = std::ranges::max_element(speedups);
  const bool gains = best != speedups.end() && *best > 0;
  const Choice byDefault{task.space.guess(0)};
  const Choice& chosen = gains ? finalists[best - speedups.begin()].choice : byDefault;

  NamedPoint named = task.space.nameOf(chosen.point);
  const PredictionRow row{task.row, toText(task.scheduleOf(chosen)), std::move(named.sketch),
                          std::move(named.decisions), gains ? *best : 1};
  log.addPrediction(row);
  if (task.tree.size() > 1) {
    // The search may have left the default schedule's branch before its leaf.
    task.tree[task.tree.pathTo(chosen.point, task.space).back()].predicted = row.speedup;
    log.setSearchTree(task.row, task.tree.rows(chosen.point, task.space));
  }
  PhaseSeconds& spent = round.row().seconds;
  spent.search = clock.seconds() - spent.features - spent.prediction;
  log.addRound(round.row());

  const Features features = tools.model->describe(*task.kernel, task.scheduleOf(byDefault),
                                                  {tools.target, tools.threads, task.flops});
  const double seconds = 1 / tools.model->predict(std::array{&features})[0];
  return {seconds, seconds / row.speedup};
}

}  // namespace hone
