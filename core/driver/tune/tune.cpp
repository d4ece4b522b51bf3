#include "driver/tune/tune.h"

#include <algorithm>
#include <cmath>

#include "driver/compile/size_limit.h"
#include "driver/compile/task_sketches.h"
#include "driver/tune/checked_options.h"
#include "driver/tune/measuring.h"
#include "driver/tune/model_timing.h"
#include "driver/tune/scoreboard.h"
#include "driver/tune/stored_options.h"
#include "driver/tune/task_list.h"
#include "search/predictor.h"
#include "search/tuner.h"
#include "sketch/loop_sketch.h"
#include "sketch/template.h"
#include "support/error.h"
#include "support/log.h"

namespace hone {
namespace {

constexpr Logger kLog("tune");
constexpr double kMaxModelTimingShare = 0.3;  // Of a time limit.

class AnnouncingMeasurer : public Measurer {
 public:
  AnnouncingMeasurer(Measurer& inner, const TuneObserver& observer) : inner_(inner), observer_(observer) {}

  void buildAhead(const Kernel& kernel, std::span<const Schedule> schedules) override {
    inner_.buildAhead(kernel, schedules);
  }
  void shareOut(size_t count, const Job& job) override { inner_.shareOut(count, job); }
  Measurement build(const Kernel& kernel, const Schedule& schedule) override {
    return inner_.build(kernel, schedule);
  }
  Measurement check(const Kernel& kernel, const Schedule& schedule, std::optional<double> expected) override {
    return inner_.check(kernel, schedule, expected);
  }
  Measurement time(const Kernel& kernel, std::span<const Schedule> schedules, const TimingEffort& effort,
                   double passSeconds) override {
    const TimingNotice notice(observer_);
    return inner_.time(kernel, schedules, effort, passSeconds);
  }

 private:
  Measurer& inner_;
  const TuneObserver& observer_;
};

SearchSpace spaceOf(const Task& task, std::vector<Sketch> sketches, const TuneOptions& options) {
  const auto text = options.templates.find(task.name);
  if (text == options.templates.end()) {
    return SearchSpace(std::move(sketches));
  }
  const auto byDefault = [schedule = sketches[0].guessed()](const Decisions&) { return schedule; };
  try {
    return SearchSpace({{.name = "default", .instantiate = byDefault},
                        templateSketch(*task.kernel, parseSchedule(text->second), options.target)});
  } catch (const UserError& error) {
    throw UserError("in the template for {}: {}", task.name, error.what());
  }
}

std::vector<TuningTask> tasksToTune(const Model& model, std::span<const size_t> positions,
                                    std::span<const SizeShare> shares, const TuneOptions& options) {
  std::vector<TuningTask> tasks;
  for (const size_t position : positions) {
    const Task& task = model.tasks[position];
    std::vector<Sketch> sketches = withGeneralDefault(
        shares.empty() ? typicalSketchesOf(task, options.target) : shares[position].sketches, *task.general);
    // The other sketches are made for networks' kernels, on which this one would only waste trials.
    if (model.isLoopProgram() && !options.target.hasGpu()) {
      sketches.push_back(loopSketch(*task.kernel, options.target));
    }
    tasks.emplace_back(task.name, task.general, static_cast<int>(model.runsOf(task)),
                       spaceOf(task, std::move(sketches), options));
  }
  return tasks;
}

TuneReport predictAll(std::span<TuningTask> tasks, std::span<const size_t> positions,
                      const TuneOptions& options, CostModel& costModel, const Budget& budget, RunLog& log,
                      const TuneObserver& observer) {
  TuneReport report{.run = log.run()};
  Random random(options.seed);
  const Round::Tools tools{options.target, options.threads, &costModel, random,
                           [&] { return budget.mustStop(); }};
  try {
    for (TuningTask& task : tasks) {
      const PredictedTimes times = predictSchedule(task, strategyNamed(options.search), tools, log);
      report.defaultSeconds += task.weight * times.defaultSeconds;
      report.tunedSeconds += task.weight * times.chosenSeconds;
      const size_t position = positions[report.predictions++];
      if (observer.onPrediction) {
        observer.onPrediction(static_cast<int>(position),
                              report.predictions / static_cast<double>(tasks.size()));
      }
    }
  } catch (const Cancelled&) {
    kLog.info("stopped after {} of {} tasks", report.predictions, tasks.size());
  }
  report.seconds = budget.clock.seconds();
  log.finish(report.seconds, budget.stop.stop_requested());
  return report;
}

Experience experienceOf(std::span<TuningTask> tasks, const TuneOptions& options) {
  Experience experience;
  if (options.resume) {
    restoreRun(tasks, TuningRecords(options.database), *options.resume, experience);
  }
  // A run can be resumed after the records that it started from are gone.
  if (!options.tuningRecords.empty() && (!options.resume || exists(options.tuningRecords))) {
    inheritRecords(tasks, TuningRecords(options.tuningRecords), options.target, options.threads, experience);
  }
  return experience;
}

void addTotals(TuneReport& report, std::span<const TuningTask> tasks) {
  report.trials = countTrials(tasks);
  for (const TuningTask& task : tasks) {
    report.failedTrials += static_cast<int>(std::ranges::count(task.trials, true, &Trial::failed));
    if (task.champion) {
      report.tunedSeconds += task.weightedSeconds();
      report.defaultSeconds +=
          task.weight * task.secondsOf(task.trials[kDefaultTrial].failed ? *task.champion : kDefaultTrial);
    }
  }
}

}  // namespace

TuneReport tune(const Model& model, const TuneOptions& given, const TuneObserver& observer,
                const std::stop_token& stop, const PauseSwitch* pause) {
  // Whatever can be refused is, before the database is written to.
  const TuneOptions options = checkedOptions(given, [&] { return stop.stop_requested(); });
  const Strategy strategy = strategyNamed(options.search);
  std::optional<RunSummary> resumed;
  if (options.resume) {
    resumed = TuningRecords(options.database).run(*options.resume);
  }
  CostModelOptions costModelOptions = costModelOptionsOf(options, resumed);
  costModelOptions.vectorBytes = options.target.vectorBytes;
  const std::unique_ptr<CostModel> costModel = makeCostModel(costModelOptions);
  const RunSettings settings = settingsOf(model, options, costModelOptions);
  if (resumed) {
    requireSameRun(*resumed, settings);
  }

  Budget budget{.trials = options.budget.trials,
                .seconds = options.budget.seconds,
                .earlyStopping = options.budget.earlyStopping,
                .stop = stop,
                .pause = pause,
                .clock = RunClock(resumed ? resumed->seconds : 0)};
  const std::vector<size_t> positions = chosenTasks(model, options);
  const std::vector<SizeShare> shares = options.maxLibraryBytes != 0
                                            ? shareOutSize(model, options.target, options.maxLibraryBytes)
                                            : std::vector<SizeShare>{};
  std::vector<TuningTask> tasks = tasksToTune(model, positions, shares, options);
  const auto openLog = [&] {
    RunLog log = resumed ? RunLog(options.database, resumed->id) : RunLog(options.database, settings);
    if (resumed) {
      log.setOptions(settings.options);
    }
    kLog.info("run {} tunes {} tasks for {} on {} threads", log.run(), tasks.size(), settings.target,
              options.threads);
    if (observer.onStart) {
      observer.onStart(log.run());
    }
    return log;
  };
  if (options.predictsOnly) {
    RunLog log = openLog();
    return predictAll(tasks, positions, options, *costModel, budget, log, observer);
  }

  const double needed = secondsToTimeModel(model);
  const bool timesModel =
      options.timeModel && needed <= kMaxModelTimingShare * options.budget.seconds.value_or(INFINITY);
  if (timesModel && budget.seconds) {
    *budget.seconds -= needed;
  }
  const std::unique_ptr<Measurer> machines = measurerFor(model, options, [&] { return budget.mustStop(); });
  AnnouncingMeasurer measurer(*machines, observer);

  Experience experience = experienceOf(tasks, options);
  for (size_t i = 0; i < tasks.size() && !shares.empty(); ++i) {
    std::erase_if(tasks[i].inherited, [&](const Choice& choice) {
      return bytesOfWeightForms(*tasks[i].kernel, lower(*tasks[i].kernel, tasks[i].scheduleOf(choice),
                                                        options.target)) > shares[positions[i]].weightBytes;
    });
  }

  RunLog log = openLog();
  Scoreboard scoreboard(tasks, budget, timesModel ? needed : 0);
  const auto announce = [&](size_t task, const TrialRow& row) {
    if (observer.onTrial) {
      TrialEvent event = scoreboard.addTrial(task, row);
      event.task = static_cast<int>(positions[task]);
      observer.onTrial(event);
    }
  };
  tuneTasks(tasks,
            {options.target, options.threads, options.seed, strategy, *costModel, measurer, log, announce,
             options.measuring.repeat, std::move(experience)},
            budget);
  if (costModel->isTrained()) {
    log.setFeatureImportance(costModel->featureImportance());
  }

  TuneReport report{.run = log.run()};
  if (timesModel && !stop.stop_requested()) {
    if (observer.onTimingModel) {
      observer.onTimingModel();
    }
    try {
      report.model = timeWholeModel(model, options, tasks, log, budget.clock, observer, stop);
    } catch (const Cancelled&) {
      kLog.info("stopped before the whole model was timed");
    }
  }
  report.seconds = budget.clock.seconds();
  addTotals(report, tasks);
  log.finish(report.seconds, stop.stop_requested());
  return report;
}

}  // namespace hone
