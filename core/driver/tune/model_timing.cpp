#include "driver/tune/model_timing.h"

#include <algorithm>
#include <cmath>

#include "driver/tune/measuring.h"
#include "search/referee.h"
#include "support/log.h"

namespace hone {
namespace {

constexpr Logger kLog("tune");

// A champion is withdrawn when it is this much slower. Less may be noise.
constexpr double kLosingRatio = 1.01;
constexpr double kMarginToWin = 0.02;
constexpr double kLeastShareOfModel = 0.005;  // For a task to get challengers.

// Of a slow desktop machine, on the safe side.
constexpr double kSecondsToCompileKernel = 0.08;
constexpr double kWeightBytesPerSecond = 1.5e8;
constexpr double kFlopsPerSecondAndVectorByte = 1.2e9;
// Later libraries reuse most kernels, but write all the weights again.
constexpr double kCompilations = 1.3;
constexpr double kLibraries = 2.5;
constexpr int kModelRuns = 50;
constexpr double kLeastTimingSeconds = 2;

class Finals {
 public:
  Finals(ModelBench& bench, EntrantPtr plain, std::span<TuningTask> tasks, RunLog& log, Budget& budget)
      : bench_(bench), plain_(std::move(plain)), tuned_(plain_), log_(log), budget_(budget) {
    for (TuningTask& task : tasks) {
      Change change{task.name};
      for (const ModelCall& call : plain_->calls) {
        if (call.task != nullptr && call.task->name == task.name) {
          change.origins.insert(call.origins.begin(), call.origins.end());
        }
      }
      // The typical inputs do not run the variants for other samples.
      if (!change.origins.empty() && task.champion && !task.trials[kDefaultTrial].failed) {
        entries_.emplace(task.name, Entry{&task, std::move(change), challengersInModel(task)});
      }
    }
  }

  ModelTiming run(double deadline) && {
    const Stopwatch firstHeat;
    rebuild();
    withdrawLosers();
    deadline -= bench_.secondsToTimeWhole(3);
    for (double heatSeconds = firstHeat.seconds() / 2; budget_.clock.seconds() + heatSeconds < deadline;) {
      const Stopwatch clock;
      if (!runHeat()) {
        break;
      }
      heatSeconds = clock.seconds();
      budget_.sitOutPause();
    }
    withdrawDoubtful();

    // Timed afresh: the turns that chose the records would flatter them.
    const std::vector<double> seconds = bench_.timeWhole(std::array{bench_.untuned(), plain_, tuned_});
    const bool isSlower = seconds[2] > kLosingRatio * seconds[1];
    for (const auto& [name, schedule] : isSlower ? tuned_->schedules : KeyedSchedules()) {
      withdraw(name, "the model is no faster with its records");
    }
    timing_.defaultSeconds = seconds[0];
    timing_.graphSeconds = seconds[1];
    timing_.tunedSeconds = seconds[isSlower ? 1 : 2];
    log_.setModelSeconds(timing_.defaultSeconds, timing_.graphSeconds, timing_.tunedSeconds);
    return timing_;
  }

 private:
  struct Entry {
    TuningTask* task;
    Change change;
    std::vector<size_t> challengers;
    size_t challenged = 0;
  };

  static void setSchedule(KeyedSchedules& schedules, const TuningTask& task, size_t trial) {
    schedules.erase(task.name);
    if (trial != kDefaultTrial) {
      schedules[task.name] = task.scheduleOf(task.trials[trial].choice);
    }
  }

  void rebuild() {
    KeyedSchedules champions;
    for (const auto& [name, entry] : entries_) {
      setSchedule(champions, *entry.task, entry.task->champion.value());
    }
    if (champions != tuned_->schedules) {
      tuned_ = champions.empty() ? plain_ : bench_.build(plain_->model, std::move(champions));
    }
  }

  // `ratio` is the new champion's time over the old one's.
  void crown(TuningTask& task, size_t trial, double ratio) {
    const double byDefault = task.trials[kDefaultTrial].relativeTime;
    const double time = std::min(task.trials[task.champion.value()].relativeTime * ratio, byDefault);
    task.trials[trial].relativeTime = trial == kDefaultTrial ? byDefault : time;
    task.champion = trial;
    log_.addConfirmation({.task = task.row,
                          .trial = task.trials[trial].row,
                          .elapsedSeconds = budget_.clock.seconds(),
                          .seconds = task.championSeconds(),
                          .defaultSeconds = task.secondsOf(kDefaultTrial)});
  }

  void withdraw(const std::string& name, std::string_view reason) {
    kLog.info("{}: withdrawn, as {}", name, reason);
    crown(*entries_.at(name).task, kDefaultTrial, 1);
    ++timing_.withdrawn;
  }

  void withdrawLosers() {
    std::vector<Change> changes;
    for (const auto& [name, schedule] : tuned_->schedules) {
      changes.push_back(entries_.at(name).change);
    }
    for (const Duel& duel :
         changes.empty() ? std::vector<Duel>() : bench_.runHeat(*plain_, *tuned_, changes)) {
      for (const size_t change : duel.changes) {
        Entry& entry = entries_.at(changes[change].name);
        if (duel.after > kLosingRatio * duel.before) {
          withdraw(entry.task->name, fmt::format("it takes {:.3f} of the default's time in the model",
                                                 duel.after / duel.before));
          std::erase(entry.challengers, kDefaultTrial);
        }
      }
    }
    rebuild();
  }

  // The tasks that change are never neighbours, so each is also charged for what it does to the next kernel.
  // Returns whether any had a challenger left.
  bool runHeat() {
    std::multimap<double, Change, std::greater<>> ranked;
    for (const auto& [name, entry] : entries_) {
      const double seconds = tuned_->secondsReachedBy(entry.change);
      if (entry.challenged < entry.challengers.size() && seconds >= kLeastShareOfModel * tuned_->seconds) {
        ranked.emplace(seconds / static_cast<double>(1 + entry.challenged), entry.change)
            ->second.alternative = entry.challengers[entry.challenged];
      }
    }
    std::vector<Change> changes;
    std::ranges::transform(ranked, std::back_inserter(changes), [](const auto& each) { return each.second; });
    changes = independentAmong(std::move(changes), tuned_->calls, Spacing::WithFollowers);
    if (changes.empty()) {
      return false;
    }
    KeyedSchedules schedules = tuned_->schedules;
    for (const Change& change : changes) {
      Entry& entry = entries_.at(change.name);
      setSchedule(schedules, *entry.task, change.alternative);
      ++entry.challenged;
    }
    for (const Duel& duel : bench_.runHeat(*tuned_, *bench_.build(plain_->model, schedules), changes)) {
      for (const size_t position : duel.changes) {
        const Change& change = changes[position];
        kLog.debug("{}: trial {} takes {:.3f} of the champion's time in the model", change.name,
                   change.alternative + 1, duel.after / duel.before);
        if (duel.isWon(kMarginToWin)) {
          crown(*entries_.at(change.name).task, change.alternative, duel.after / duel.before);
        }
      }
    }
    rebuild();
    return true;
  }

  void withdrawDoubtful() {
    if (tuned_ == bench_.untuned()) {
      return;
    }
    const ResultCheck::Verdict verdict = bench_.judge(*tuned_);
    timing_.relativeError = verdict.error;
    if (!verdict.isAccepted && tuned_ != plain_) {
      for (const std::string& name : bench_.findDoubtful(*tuned_)) {
        kLog.warning("{}: its results in the model differ from the reference's", name);
        withdraw(name, "its results are in doubt");
      }
      rebuild();
    }
  }

  ModelBench& bench_;
  EntrantPtr plain_;
  EntrantPtr tuned_;
  RunLog& log_;
  Budget& budget_;
  std::map<std::string, Entry> entries_;  // By the task's name.
  ModelTiming timing_;
};

}  // namespace

double secondsToTimeModel(const Model& model, const Target& target, int threads) {
  const double compiling = kCompilations * kSecondsToCompileKernel * static_cast<double>(model.tasks.size()) +
                           kLibraries * static_cast<double>(weightBytesOf(model)) / kWeightBytesPerSecond;
  const double running = model.flops() / (kFlopsPerSecondAndVectorByte * target.vectorBytes * threads);
  return compiling + std::max(kLeastTimingSeconds, kModelRuns * running);
}

double secondsToTimeModel(const ModelBench& bench) {
  return bench.firstBuildSeconds() + bench.secondsToTimeWhole(5);
}

ModelTiming timeWholeModel(ModelBench& bench, const EntrantPtr& plain, std::span<TuningTask> tasks,
                           RunLog& log, Budget& budget, double deadline) {
  return Finals(bench, plain, tasks, log, budget).run(deadline);
}

}  // namespace hone
