#include "driver/tune/tune.h"

#include <algorithm>
#include <cmath>

#include "driver/compile/recorded_choices.h"
#include "driver/tune/checked_options.h"
#include "driver/tune/graph_search.h"
#include "driver/tune/measuring.h"
#include "driver/tune/model_timing.h"
#include "driver/tune/scoreboard.h"
#include "driver/tune/stored_options.h"
#include "driver/tune/tuning_tasks.h"
#include "search/predictor.h"
#include "support/log.h"
#include "support/require.h"

namespace hone {
namespace {

constexpr Logger kLog("tune");

// Of a run's time.
constexpr double kMaxModelTimingShare = 0.3;
constexpr double kGraphShare = 0.25;
constexpr double kHeatsShare = 0.15;

constexpr double kUsualTrialSeconds = 0.06;
constexpr double kLeastSecondsForPeaks = 15;  // Measuring them takes one.

template <typename Callback, typename... Arguments>
void notify(const Callback& callback, const Arguments&... arguments) {
  if (callback) {
    callback(arguments...);
  }
}

class TuningRun {
 public:
  // Whatever can be refused is, before the database is written to.
  TuningRun(const Model& model, const TuneOptions& given, const TuneObserver& observer,
            const std::stop_token& stop, const PauseSwitch* pause)
      : options_(checkedOptions(given, [&] { return stop.stop_requested(); })),
        strategy_(strategyNamed(options_.search)),
        observer_(observer),
        watch_(options_.threads, observer.onTiming),
        untuned_(withRecordedChoices(model, {})) {
    if (options_.resume) {
      const TuningRecords records(options_.database);
      resumed_ = records.run(*options_.resume);
      earlierChoices_ = records.choiceTrials(resumed_->id);
      hasTasks_ = !records.tasks(resumed_->id).empty();
      report_.choiceTrials = static_cast<int>(std::ranges::count_if(earlierChoices_, &ChoiceTrialRow::heat));
    }
    const CostModelOptions costModelOptions = costModelOptionsOf(options_, resumed_);
    costModel_ = makeCostModel(costModelOptions);
    TuneOptions stored = options_;
    stored.budget = given.budget;  // So that a run with no limit has none when it is resumed.
    settings_ = settingsOf(untuned_, stored, costModelOptions);
    if (resumed_) {
      requireSameRun(*resumed_, settings_);
      require(hasTasks_ || resumed_->graph.empty() || resumed_->graph == settings_.graph,
              "run {} is of another graph; give the model, shapes and choices that it began with",
              resumed_->id);
    }
    budget_ = {.trials = options_.budget.trials,
               .seconds = options_.budget.seconds,
               .earlyStopping = options_.budget.earlyStopping,
               .stop = stop,
               .pause = pause,
               .clock = RunClock(resumed_ ? resumed_->seconds : 0),
               .stopsWhenLittleIsLeft = !given.budget.trials && !given.budget.seconds};
    model_ = startingModel(model);
    finalSeconds_ = secondsToTimeModel(model_, options_.target, options_.threads);
  }

  TuneReport run() && {
    if (options_.predictsOnly) {
      predictAll();
    } else {
      machines_ = measurerFor(model_, options_, [&] { return budget_.mustStop(); });
      try {
        measureAll();
      } catch (const Cancelled&) {
        kLog.info("stopped while the whole model was being built or timed");
      }
    }
    for (const ModelChoice& choice : choicesOf(model_)) {
      if (choice.source == ModelChoice::Source::Record) {
        report_.choices[choice.site.name] = choice.answer;
      }
    }
    report_.timings = watch_.timings();
    report_.disturbedTimings = watch_.disturbed();
    report_.seconds = budget_.clock.seconds();
    log_->finish(report_.seconds, budget_.stop.stop_requested());
    return report_;
  }

 private:
  bool namesTasks() const { return !options_.tasks.empty() || !options_.templates.empty(); }

  // With a limit on trials, what those usually take.
  double plannedSeconds() const {
    return std::min(options_.budget.seconds.value_or(INFINITY),
                    options_.budget.trials ? *options_.budget.trials * kUsualTrialSeconds : INFINITY);
  }

  bool timesModel() const {
    return options_.timeModel &&
           finalSeconds_ <= kMaxModelTimingShare * options_.budget.seconds.value_or(INFINITY);
  }

  bool hasRoomForHeats() const {
    return options_.timeModel && !options_.target.hasGpu() &&
           finalSeconds_ <= kMaxModelTimingShare * plannedSeconds();
  }

  // Another graph has other tasks, so a resumed run that has tasks keeps its graph. A limit on size is
  // shared out among one graph's kernels.
  bool searchesGraph() const {
    return options_.searchesGraph && hasRoomForHeats() && !namesTasks() && !hasTasks_ &&
           options_.maxLibraryBytes == 0 && !choicesOf(model_).empty();
  }

  Model startingModel(const Model& given) {
    if (resumed_) {
      return withChoicesOfRun(untuned_, earlierChoices_);
    }
    ChoiceRecords records;
    if (options_.startsFromRecords()) {
      records = TuningRecords(options_.tuningRecords).lastChoiceTrials(options_.target, options_.threads);
    }
    // The run stores what it inherits, and so stands by itself.
    for (const ModelChoice& choice :
         choicesOf(namesTasks() ? given : withRecordedChoices(given, answersIn(records)))) {
      const auto record = records.find(choice.site.name);
      if (record != records.end() && record->second.kept() == choice.answer &&
          choice.source != ModelChoice::Source::User) {
        earlierChoices_.push_back(record->second);
        earlierChoices_.back().heat = 0;
        earlierChoices_.back().elapsedSeconds = 0;
      } else if (choice.source == ModelChoice::Source::Record) {
        earlierChoices_.push_back(
            {.site = choice.site.name, .answer = choice.answer, .other = choice.byDefault, .won = true});
      }
    }
    return withChoicesOfRun(given, earlierChoices_);
  }

  RunLog& log() {
    if (log_) {
      return *log_;
    }
    log_ = resumed_ ? std::make_unique<RunLog>(options_.database, resumed_->id)
                    : std::make_unique<RunLog>(options_.database, settings_);
    resumed_ ? log_->setOptions(settings_.options) : log_->addChoiceTrials(earlierChoices_);
    report_.run = log_->run();
    kLog.info("run {} is for {} on {} threads", report_.run, settings_.target, options_.threads);
    notify(observer_.onStart, report_.run);
    return *log_;
  }

  ModelBench& bench() {
    if (!bench_) {
      bench_ = std::make_unique<ModelBench>(untuned_, options_.target, options_.threads, watch_,
                                            Progress{budget_.stop});
    }
    return *bench_;
  }

  // The model with default schedules.
  const EntrantPtr& plain() {
    if (!plain_) {
      plain_ =
          changedAnswersOf(model_) == changedAnswersOf(untuned_) ? bench().untuned() : bench().build(model_);
    }
    return plain_;
  }

  void predictAll() {
    TuningTasks chosen(model_, options_);
    Random random(options_.seed);
    const Round::Tools tools{options_.target, options_.threads, costModel_.get(), random,
                             [&] { return budget_.mustStop(); }};
    RunLog& opened = log();
    try {
      for (TuningTask& task : chosen.tasks) {
        const PredictedTimes times = predictSchedule(task, strategy_, tools, opened);
        report_.defaultSeconds += task.typicalWeight() * times.defaultSeconds;
        report_.tunedSeconds += task.typicalWeight() * times.chosenSeconds;
        ++report_.predictions;
        notify(observer_.onPrediction, task.name,
               report_.predictions / static_cast<double>(chosen.tasks.size()));
      }
    } catch (const Cancelled&) {
      kLog.info("stopped after {} of {} tasks", report_.predictions, chosen.tasks.size());
    }
  }

  void measureAll() {
    if (searchesGraph()) {
      searchChoices();
    }
    const bool endsWithModel = timesModel();
    const bool hasHeats = hasRoomForHeats();
    const double reserved =
        (endsWithModel ? finalSeconds_ : 0) + (hasHeats ? kHeatsShare * plannedSeconds() : 0);
    if (budget_.seconds) {
      *budget_.seconds -= reserved;
    }
    TuningTasks chosen(model_, options_);
    searchSchedules(chosen, reserved);
    addTotals(chosen.tasks);
    if (endsWithModel && !budget_.stop.stop_requested()) {
      notify(observer_.onStage, TuneStage::Model);
      const double deadline = std::min(options_.budget.seconds.value_or(INFINITY),
                                       finalSeconds_ + budget_.clock.seconds() / (1 - kHeatsShare));
      report_.model = timeWholeModel(bench(), plain(), chosen.tasks, log(), budget_, hasHeats ? deadline : 0);
      addTotals(chosen.tasks);
    }
  }

  void searchChoices() {
    log();
    notify(observer_.onStage, TuneStage::Graph);
    const auto store = [&](std::span<const ChoiceTrialRow> trials) {
      log().addChoiceTrials(trials);
      report_.choiceTrials += static_cast<int>(trials.size());
      notify(observer_.onHeat, trials, std::min(budget_.clock.seconds() / plannedSeconds(), kGraphShare));
    };
    try {
      plain_ =
          searchGraph(plain(), {bench(), budget_, kGraphShare * plannedSeconds(), earlierChoices_, store});
      model_ = plain_->model;
      finalSeconds_ = secondsToTimeModel(bench());
    } catch (const UserError& error) {
      // Its kernels can be tuned all the same.
      kLog.warning("the whole model cannot be timed, so its graph is not searched: {}", error.what());
      model_ = withChoicesOfRun(untuned_, TuningRecords(options_.database).choiceTrials(report_.run));
      options_.timeModel = false;
    }
  }

  void searchSchedules(TuningTasks& chosen, double reservedSeconds) {
    Experience experience = chosen.takeExperience(options_);
    RunLog& opened = log();
    notify(observer_.onStage, TuneStage::Kernels);
    if (plannedSeconds() >= kLeastSecondsForPeaks && options_.measuring.runners.empty() &&
        !options_.target.hasGpu()) {
      MachinePeaks peaks;
      watch_.runHere([&] { peaks = measurePeaks(options_.target, options_.threads, {budget_.stop}); });
      chosen.setLimits(model_, options_.target, options_.threads, peaks);
    }
    Scoreboard scoreboard(chosen.tasks, budget_, reservedSeconds);
    const auto announce = [&](size_t task, const TrialRow& row) {
      if (observer_.onTrial) {
        TrialEvent event = scoreboard.addTrial(task, row);
        event.task = static_cast<int>(chosen.positions[task]);
        event.isMachineBusy = watch_.isBusyNow();
        observer_.onTrial(event);
      }
    };
    WatchedMeasurer measurer(*machines_, watch_);
    report_.stoppedByItself =
        tuneTasks(chosen.tasks,
                  {options_.target, options_.threads, options_.seed, strategy_, *costModel_, measurer, opened,
                   announce, options_.measuring.repeat, std::move(experience)},
                  budget_);
    machines_.reset();  // The worker's memory, and its hold on a GPU, are needed for the whole model.
    if (costModel_->isTrained()) {
      opened.setFeatureImportance(costModel_->featureImportance());
    }
    report_.prospects = prospectsOf(chosen.tasks);
  }

  void addTotals(std::span<const TuningTask> tasks) {
    report_.trials = countTrials(tasks);
    report_.failedTrials = 0;
    report_.tunedSeconds = 0;
    report_.defaultSeconds = 0;
    for (const TuningTask& task : tasks) {
      report_.failedTrials += static_cast<int>(std::ranges::count(task.trials, true, &Trial::failed));
      if (task.champion) {
        report_.tunedSeconds += task.typicalWeight() * task.championSeconds();
        report_.defaultSeconds +=
            task.typicalWeight() *
            task.secondsOf(task.trials[kDefaultTrial].failed ? *task.champion : kDefaultTrial);
      }
    }
  }

  TuneOptions options_;
  Strategy strategy_;
  const TuneObserver& observer_;
  TimingWatch watch_;
  Model untuned_;
  Model model_;  // With the run's graph choices.
  std::optional<RunSummary> resumed_;
  bool hasTasks_ = false;
  std::vector<ChoiceTrialRow> earlierChoices_;
  std::unique_ptr<CostModel> costModel_;
  RunSettings settings_;
  Budget budget_;
  double finalSeconds_ = 0;  // That timing the whole model needs.
  std::unique_ptr<Measurer> machines_;
  std::unique_ptr<RunLog> log_;  // These three are made when they are first needed.
  std::unique_ptr<ModelBench> bench_;
  EntrantPtr plain_;
  TuneReport report_;
};

}  // namespace

TuneReport tune(const Model& model, const TuneOptions& options, const TuneObserver& observer,
                const std::stop_token& stop, const PauseSwitch* pause) {
  return TuningRun(model, options, observer, stop, pause).run();
}

}  // namespace hone
