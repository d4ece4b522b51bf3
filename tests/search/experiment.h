#pragma once

#include <functional>

#include "search/tuner.h"
#include "support/files.h"

// Tuning runs on a machine whose timings are made up, so that the right outcome is known.
namespace hone {

// Knob `x` splits the first axis, `y` the second and `z` the third. The guess is 1, 1, 1.
TuningTask splitTask(int choicesPerKnob, int length = 64);

Decisions factorsOf(const Schedule& schedule);

// 1 at factors 9, 20 and 14, and more away from them.
double bowl(const Decisions& factors);

// Its timings, in microseconds, are a given function of the split factors.
class ImaginedMachine : public Measurer {
 public:
  std::function<double(const Decisions&)> timeOf = bowl;
  std::function<std::string(const Decisions&)> failureOf = [](const Decisions&) { return ""; };
  double slowdownPerCall = 1;

  Measurement build(const Kernel& /*kernel*/, const Schedule& /*schedule*/) override { return {}; }
  Measurement check(const Kernel& kernel, const Schedule& schedule, std::optional<double> expected) override;
  Measurement time(const Kernel& kernel, std::span<const Schedule> schedules, const TimingEffort& effort,
                   double passSeconds) override;

 private:
  double slowness_ = 1;
};

struct Experiment {
  // Starts a run, or with `resumed` goes on with that one from what the database holds.
  void run(int trials, const char* search = "evolution", uint64_t seed = 0);
  Decisions record() const;  // The first task's.

  std::vector<TuningTask> tasks;
  ImaginedMachine machine;
  std::string costModel = "lgb";
  std::optional<int> earlyStopping;
  bool stopsWhenLittleIsLeft = false;
  std::optional<int64_t> resumed;
  Experience experience;
  std::function<void(size_t, const TrialRow&)> onTrial;
  std::stop_source stop;
  TemporaryFolder folder = TemporaryFolder();
  std::filesystem::path file = folder.path() / "records.db";
  std::vector<TrialRow> rows;
};

}  // namespace hone
