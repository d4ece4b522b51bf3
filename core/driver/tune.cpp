#include "driver/tune.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

#include "codegen/targets.h"
#include "measure/worker_measurer.h"
#include "search/tuner.h"
#include "support/error.h"

namespace hone {
namespace {

constexpr double kDefaultSeconds = 300;
constexpr int kMaxThreads = 1024;
constexpr size_t kErrorWindow = 48;

void checkOptions(const TuneOptions& options) {
  if (options.trials && *options.trials < 1) {
    throw UserError("the number of trials must be at least 1, not {}", *options.trials);
  }
  if (options.seconds && !(std::isfinite(*options.seconds) && *options.seconds > 0)) {
    throw UserError("the tuning time must be a positive number of seconds, not {}", *options.seconds);
  }
  if (options.threads < 0 || options.threads > kMaxThreads) {
    throw UserError("the number of threads must be from 1 to {}, or 0 for every core, not {}", kMaxThreads,
                    options.threads);
  }
  if (!hostCanRun(options.target)) {
    throw UserError("this machine cannot run code for {}; tune on one that can", options.target.name());
  }
}

std::filesystem::path workerOf(const TuneOptions& options) {
  return options.worker.empty()
             ? std::filesystem::read_symlink("/proc/self/exe").replace_filename("hone-worker")
             : options.worker;
}

int weightOf(const Task& task) { return static_cast<int>(task.nodes.size()); }

int64_t weightBytesOf(const Model& model) {
  int64_t bytes = 0;
  for (const Task& task : model.tasks) {
    for (const Parameter& parameter : task.kernel->parameters) {
      bytes += parameter.isWeight ? parameter.type.byteCount() * weightOf(task) : 0;
    }
  }
  return bytes;
}

RunSettings settingsOf(const Model& model, const TuneOptions& options, const Budget& budget, int threads) {
  RunSettings settings{.model = model.file.string(),
                       .target = options.target.name(),
                       .threads = threads,
                       .costModel = options.costModel,
                       .search = options.search,
                       .seed = options.seed};
  if (budget.trials) {
    settings.options["trials"] = fmt::format("{}", *budget.trials);
  }
  if (budget.seconds) {
    settings.options["time"] = fmt::format("{}", *budget.seconds);
  }
  return settings;
}

// Turns trials into the running figures of TrialEvent.
class Scoreboard {
 public:
  Scoreboard(const Model& model, const Budget& budget)
      : model_(model), budget_(budget), bestSeconds_(model.tasks.size()) {}

  TrialEvent addTrial(size_t position, const TuningTask& task) {
    const Trial& trial = task.trials.back();
    TrialEvent event{
        .trial = ++trials_, .task = static_cast<int>(position), .elapsedSeconds = budget_.clock.seconds()};
    event.fraction =
        std::min(1.0, std::max(budget_.trials ? static_cast<double>(trials_) / *budget_.trials : 0,
                               budget_.seconds ? event.elapsedSeconds / *budget_.seconds : 0));
    const double gigaflops = model_.tasks[position].flops / 1e9;
    std::optional<double>& best = bestSeconds_[position];
    if (trial.isValid()) {
      best = std::min(best.value_or(trial.seconds), trial.seconds);
      event.gflops = gigaflops / trial.seconds;
      if (trial.candidate.predicted) {
        addError(*trial.candidate.predicted - std::min(task.throughputOf(trial), 1.0));
      }
    } else {
      event.failure = fmt::format("{}: {}", trial.failure, trial.detail);
    }
    event.taskBestGflops = best ? gigaflops / *best : 0;
    event.costModelError = rootMeanSquareError();
    addModelTotals(event);
    return event;
  }

 private:
  void addError(double error) {
    errors_.push_back(error);
    if (errors_.size() > kErrorWindow) {
      errors_.pop_front();
    }
  }

  std::optional<double> rootMeanSquareError() const {
    if (errors_.empty()) {
      return std::nullopt;
    }
    const double squares = std::inner_product(errors_.begin(), errors_.end(), errors_.begin(), 0.0);
    return std::sqrt(squares / static_cast<double>(errors_.size()));
  }

  void addModelTotals(TrialEvent& event) const {
    double seconds = 0;
    double flops = 0;
    for (size_t i = 0; i < bestSeconds_.size(); ++i) {
      if (!bestSeconds_[i]) {
        return;
      }
      seconds += *bestSeconds_[i] * weightOf(model_.tasks[i]);
      flops += model_.tasks[i].flops * weightOf(model_.tasks[i]);
    }
    event.modelSeconds = seconds;
    event.modelGflops = flops / seconds / 1e9;
  }

  const Model& model_;
  const Budget& budget_;
  int trials_ = 0;
  std::vector<std::optional<double>> bestSeconds_;
  std::deque<double> errors_;
};

TuneReport reportOn(const std::vector<TuningTask>& tasks, int64_t run, double seconds) {
  TuneReport report{.run = run, .seconds = seconds};
  for (const TuningTask& task : tasks) {
    report.trials += static_cast<int>(task.trials.size());
    report.failedTrials += static_cast<int>(task.trials.size() - task.fastestFirst().size());
    if (task.champion) {
      report.tunedSeconds += task.weightedSeconds();
      report.defaultSeconds += task.weight * task.defaultSeconds.value_or(task.championSeconds);
    }
  }
  return report;
}

}  // namespace

TuneReport tune(const Model& model, const TuneOptions& options, const TuneObserver& observer,
                const std::stop_token& stop, const PauseSwitch* /*pause*/) {
  // Whatever can be refused is, before the database is touched.
  checkOptions(options);
  const Strategy strategy = strategyNamed(options.search);
  const std::unique_ptr<CostModel> costModel = makeCostModel({options.costModel, options.seed});
  const int threads = options.threads == 0 ? usableCores() : options.threads;
  const Budget budget{.trials = options.trials,
                      .seconds = options.trials || options.seconds ? options.seconds : kDefaultSeconds,
                      .stop = stop};
  WorkerMeasurer measurer(workerOf(options), {options.target, threads, weightBytesOf(model)},
                          [&] { return budget.mustStop(); });

  std::vector<TuningTask> tasks;
  for (const Task& task : model.tasks) {
    tasks.push_back({.name = task.name,
                     .kernel = task.kernel,
                     .weight = weightOf(task),
                     .space = SearchSpace(deriveSketches(*task.kernel, options.target))});
  }

  RunLog log(options.database, settingsOf(model, options, budget, threads));
  Scoreboard scoreboard(model, budget);
  const auto announce = [&](size_t task) {
    if (observer.onTrial) {
      observer.onTrial(scoreboard.addTrial(task, tasks[task]));
    }
  };
  tuneTasks(tasks, {options.target, threads, options.seed, strategy, *costModel, measurer, log, announce},
            budget);
  return reportOn(tasks, log.run(), budget.clock.seconds());
}

}  // namespace hone
