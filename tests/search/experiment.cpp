#include "search/experiment.h"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "kernel/text.h"

namespace hone {

TuningTask splitTask(int choicesPerKnob, int length) {
  std::vector<int64_t> choices(choicesPerKnob);
  std::iota(choices.begin(), choices.end(), 1);
  const auto instantiate = [](const Decisions& decisions) {
    return parseSchedule(fmt::format("schedule 1\nsplit out x {}\nsplit out y {}\nsplit out z {}\n",
                                     decisions[0], decisions[1], decisions[2]));
  };
  const Sketch sketch{"split", {{"x", choices}, {"y", choices}, {"z", choices}}, {1, 1, 1}, instantiate};
  const std::string text = fmt::format(
      "kernel 1\ninput a: f32[64, 64, {0}]\nout[x: 64, y: 64, z: {0}] = a[x, y, z] * 2.0\n", length);
  return {"scale", std::make_shared<Kernel>(parseKernel(text)), 1, SearchSpace({sketch})};
}

Decisions factorsOf(const Schedule& schedule) {
  Decisions factors;
  for (const Step& step : schedule.steps) {
    factors.push_back(std::stoll(step.operands().back()));
  }
  return factors;
}

double bowl(const Decisions& factors) {
  return 1 + 0.05 * static_cast<double>(std::abs(factors[0] - 9) + std::abs(factors[1] - 20) +
                                        std::abs(factors[2] - 14));
}

Measurement ImaginedMachine::check(const Kernel& /*kernel*/, const Schedule& schedule,
                                   std::optional<double> /*expected*/) {
  return {.failure = failureOf(factorsOf(schedule)), .seconds = {1e-6}};
}

Measurement ImaginedMachine::time(const Kernel& /*kernel*/, std::span<const Schedule> schedules,
                                  const TimingEffort& /*effort*/, double /*passSeconds*/) {
  slowness_ *= slowdownPerCall;
  Measurement result;
  for (const Schedule& schedule : schedules) {
    result.seconds.push_back(timeOf(factorsOf(schedule)) * slowness_ * 1e-6);
  }
  return result;
}

void Experiment::run(int trials, const char* search, uint64_t seed) {
  if (resumed) {
    restoreRun(tasks, TuningRecords(file), *resumed, experience);
  }
  RunLog log = resumed ? RunLog(file, *resumed) : RunLog(file, RunSettings{.target = Target().name()});
  const std::unique_ptr<CostModel> model = makeCostModel({.name = costModel, .seed = seed});
  Budget budget{.trials = trials,
                .earlyStopping = earlyStopping,
                .stop = stop.get_token(),
                .clock = RunClock(),
                .stopsWhenLittleIsLeft = stopsWhenLittleIsLeft};
  tuneTasks(tasks, {Target(), 1, seed, strategyNamed(search), *model, machine, log, onTrial, {}, experience},
            budget);
  rows = TuningRecords(file).trials(log.run());
}

Decisions Experiment::record() const {
  return factorsOf(parseSchedule(TuningRecords(file).recordsOf(*tasks[0].kernel, 1).at(0).schedule));
}

}  // namespace hone
