#include "driver/tune/model_timing.h"

#include <algorithm>
#include <cmath>

#include "driver/inspect/profile.h"
#include "driver/run/library_timing.h"
#include "driver/run/run_inputs.h"
#include "driver/tune/measuring.h"
#include "driver/verify/result_check.h"
#include "support/log.h"

namespace hone {
namespace {

constexpr Logger kLog("tune");

constexpr int kProfileTurns = 7;
constexpr double kTurnSeconds = 0.08;
constexpr double kMaxRuns = 2000;
// A champion is withdrawn when the middle turn finds it this much slower. Less may be noise.
constexpr double kLosingRatio = 1.01;

// Of a slow desktop machine, on the safe side.
constexpr double kSecondsToCompileKernel = 0.08;
constexpr double kWeightBytesPerSecond = 1.5e8;
constexpr double kFlopsPerSecond = 5e10;
constexpr int kCompilations = 3;
constexpr int kMinModelRuns = 60;

bool hasRecord(const TuningTask& task) {
  return task.champion.value_or(kDefaultTrial) != kDefaultTrial && !task.trials[kDefaultTrial].failed;
}

CompileOptions withChampions(CompileOptions options, std::span<const TuningTask> tasks) {
  for (const TuningTask& task : tasks) {
    if (hasRecord(task)) {
      options.schedules[task.name] = task.scheduleOf(task.trials[*task.champion].choice);
    }
  }
  return options;
}

int runsIn(double seconds, Library& library, std::span<const Tensor> inputs) {
  return static_cast<int>(std::clamp(seconds / warmUp(library, inputs), 1.0, kMaxRuns));
}

// By task name: its time in `tuned` over its time in `plain`.
std::map<std::string, double> ratiosInModel(Library& tuned, Library& plain, std::span<const Tensor> inputs,
                                            const Progress& progress) {
  const int runs = std::min(runsIn(kTurnSeconds, plain, inputs), runsIn(kTurnSeconds, tuned, inputs));
  std::map<std::string, std::vector<double>> turns;
  for (int turn = 0; turn < kProfileTurns; ++turn) {
    const Profile before = profileLibrary(plain, inputs, runs, progress);
    const Profile after = profileLibrary(tuned, inputs, runs, progress);
    for (size_t i = 0; i < before.tasks.size(); ++i) {
      // A kernel in a branch that is not taken has no time.
      turns[before.tasks[i].name].push_back(
          before.tasks[i].seconds > 0 ? after.tasks[i].seconds / before.tasks[i].seconds : 1);
    }
  }
  std::map<std::string, double> ratios;
  for (const auto& [name, each] : turns) {
    ratios[name] = statisticsOf(each).median;
  }
  return ratios;
}

void withdraw(TuningTask& task, RunLog& log, const RunClock& clock) {
  task.champion = kDefaultTrial;
  log.addConfirmation({.task = task.row,
                       .trial = task.trials[kDefaultTrial].row,
                       .elapsedSeconds = clock.seconds(),
                       .seconds = task.championSeconds(),
                       .defaultSeconds = task.championSeconds()});
}

}  // namespace

double secondsToTimeModel(const Model& model) {
  const double compiling = kSecondsToCompileKernel * static_cast<double>(model.tasks.size()) +
                           static_cast<double>(weightBytesOf(model)) / kWeightBytesPerSecond;
  return kCompilations * compiling +
         std::max(4 * kProfileTurns * kTurnSeconds, kMinModelRuns * model.flops() / kFlopsPerSecond);
}

ModelTiming timeWholeModel(const Model& model, const TuneOptions& options, std::span<TuningTask> tasks,
                           RunLog& log, const RunClock& clock, const TuneObserver& observer,
                           const std::stop_token& stop) {
  const Progress progress{.stop = stop};
  const CompileOptions untuned{.target = options.target, .threads = options.threads};
  Library plain = loadCompiled(model, untuned, progress);
  const std::vector<Tensor> inputs = typicalInputs(model, plain);
  std::optional<Library> tuned;
  const auto compileChampions = [&] {
    tuned.reset();
    if (std::ranges::any_of(tasks, hasRecord)) {
      tuned.emplace(loadCompiled(model, withChampions(untuned, tasks), progress));
    }
  };

  ModelTiming timing;
  if (compileChampions(); tuned) {
    const ResultCheck check(model, plain, inputs);
    const ResultCheck::Verdict verdict = check.judge(*tuned, progress);
    timing.relativeError = verdict.error;
    const std::set<std::string> doubtful = verdict.isAccepted
                                               ? std::set<std::string>()
                                               : check.findDoubtful(withChampions(untuned, tasks), progress);
    const TimingNotice notice(observer);
    const std::map<std::string, double> ratios = ratiosInModel(*tuned, plain, inputs, progress);
    for (TuningTask& task : tasks) {
      if (doubtful.contains(task.name)) {
        kLog.warning("{}: withdrawn, as its results in the model differ from the reference's", task.name);
      } else if (hasRecord(task) && ratios.at(task.name) > kLosingRatio) {
        kLog.info("{}: withdrawn, at {:.3f} of the default's time in the model", task.name,
                  ratios.at(task.name));
      } else {
        continue;
      }
      withdraw(task, log, clock);
      ++timing.withdrawn;
    }
  }
  if (timing.withdrawn > 0) {
    compileChampions();
  }

  // Timed afresh: the turns that chose the records would flatter them.
  std::vector<Library*> libraries = {&plain};
  if (tuned) {
    libraries.push_back(&*tuned);
  }
  const TimingNotice notice(observer);
  const int runs = std::max(kProfileTurns, runsIn(kProfileTurns * kTurnSeconds, plain, inputs));
  const std::vector<TimeStatistics> times = timeLibraries(libraries, inputs, runs, progress);
  timing.defaultSeconds = times.front().median;
  timing.tunedSeconds = times.back().median;
  log.setModelSeconds(timing.defaultSeconds, timing.tunedSeconds);
  return timing;
}

}  // namespace hone
