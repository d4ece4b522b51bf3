#include "search/tuner.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "search/referee.h"
#include "search/task_scheduler.h"
#include "support/hash.h"
#include "support/log.h"

namespace hone {
namespace {

constexpr Logger kLog("search");

constexpr int kTrialsPerRound = 16;
constexpr size_t kTrialsBeforeGivingUp = 16;  // On a task where nothing works.
constexpr double kSearchShare = 0.15;         // Of the time that a round's trials take.
constexpr double kFinishingShare = 0.15;      // Of the budget: the strategy's last part.
constexpr double kBuildAheadSeconds = 2;      // Of trials. What is built ahead is lost to a stop.

// Both are of the model's time.
constexpr double kLeastGainToStart =
    5e-4;  // A task with less tries its other sketches only if it gets a round.
constexpr double kLittleShare = 0.01;

constexpr Confirmation kRoundConfirmation{{.minPasses = 5, .maxPasses = 21, .seconds = 0.1}};
constexpr Confirmation kFinalConfirmation{{.minPasses = 5, .maxPasses = 101, .seconds = 0.6}, 4};
constexpr double kMaxFinalShare = 0.15;  // Of a time budget.

bool needsFinalConfirmation(const TuningTask& task) {
  return task.champion && (task.champion != kDefaultTrial || !finalChallengers(task).empty());
}

std::vector<Candidate> proposeDefault(Round& round, size_t /*count*/) {
  return round.admit(std::array{round.task().space.guess(0)}, kDefaultOrigin);
}

std::vector<Candidate> proposeRecords(Round& round, size_t /*count*/) {
  return round.admit(round.task().inherited, "record");
}

std::vector<Candidate> proposeStarts(Round& round, size_t count) {
  const TuningTask& task = round.task();
  std::vector<Point> guesses;
  for (size_t sketch = 1; sketch < task.space.sketchCount(); ++sketch) {
    guesses.push_back(task.space.guess(sketch));
  }
  std::vector<Candidate> batch = proposeRecords(round, count);
  append(batch, round.admit(guesses, "guess"));
  return batch;
}

class Tuner {
 public:
  Tuner(std::span<TuningTask> tasks, const TunerParts& parts, Budget& budget)
      : tasks_(tasks),
        parts_(parts),
        budget_(budget),
        referee_(parts.measurer, parts.log, budget.clock, parts.repeat),
        trials_(countTrials(tasks)),
        earlierTrials_(trials_),
        finalSeconds_(tasks.size()) {
    random_.seed(hashCombine(parts.seed, trials_));  // A resumed run must not draw the same points again.
  }

  bool run() {
    for (TuningTask& task : tasks_) {
      if (task.trials.empty()) {
        runRound(task, proposeDefault);
      }
    }
    const double leastGain = kLeastGainToStart * secondsOfAll(tasks_);
    for (TuningTask* task : slowestFirst()) {
      if (!task->inherited.empty() || !parts_.strategy.triesGuesses ||
          expectedGain(*task, tasks_) >= leastGain) {
        runStarts(*task);
      }
    }
    if (parts_.strategy.usesCostModel && trialsLeft() > 0) {
      for (auto& lesson :
           lessonsFrom(parts_.experience, tasks_, parts_.model, parts_.target, parts_.threads, mustStop_)) {
        trainingSet_.add(std::move(lesson), random_);
      }
    }
    for (std::optional<size_t> next; trialsLeft() > 0 && !isLittleLeft() && (next = pickTask(tasks_));) {
      searchOnce(tasks_[*next]);
    }
    const bool wasLittleLeft = isLittleLeft();
    confirmAll();
    return wasLittleLeft;
  }

 private:
  void runStarts(TuningTask& task) {
    if (started_.insert(&task).second) {
      runRound(task, parts_.strategy.triesGuesses ? proposeStarts : proposeRecords);
    }
  }

  bool isLittleLeft() const {
    return budget_.stopsWhenLittleIsLeft && prospectsOf(tasks_).expectedShare < kLittleShare;
  }

  void searchOnce(TuningTask& task) {
    runStarts(task);
    const auto remember = [&] {
      if (task.champion) {
        task.history.push_back(task.trials[*task.champion].relativeTime);
      }
    };
    if (task.history.empty()) {
      remember();
    }
    if (parts_.strategy.usesCostModel) {
      const PhaseTimer timer(trainingSeconds_);
      trainingSet_.teach(parts_.model, tasks_, mustStop_);
    }
    // A run that stops by itself may never reach its last part.
    const bool isFinishing =
        parts_.strategy.finish && (budget_.shareUsed(trials_) >= 1 - kFinishingShare ||
                                   (budget_.stopsWhenLittleIsLeft && roundsWithoutGain(task) == 1));
    const bool proposed =
        (isFinishing && runRound(task, parts_.strategy.finish)) || runRound(task, parts_.strategy.propose);
    remember();
    task.isExhausted = !proposed || patienceLeft(task) <= 0 ||
                       (!task.champion && task.trials.size() >= kTrialsBeforeGivingUp);
  }

  // Returns whether anything was proposed.
  bool runRound(TuningTask& task, Proposer propose) {
    const int count = std::min({kTrialsPerRound, trialsLeft(), patienceLeft(task)});
    if (count <= 0) {
      return false;
    }
    CostModel* model = parts_.strategy.usesCostModel ? &parts_.model : nullptr;
    const Stopwatch clock;
    Round round(task, {parts_.target, parts_.threads, model, random_, mustStop_},
                kSearchShare * count * meanTrialSeconds(),
                hintsFor(task, tasks_, parts_.experience.precedents));
    std::vector<Candidate> batch = propose(round, count);
    if (batch.empty()) {
      return false;
    }
    batch.resize(std::min<size_t>(batch.size(), trialsLeft()));
    if (!std::ranges::all_of(batch, [](const Candidate& each) { return each.predicted.has_value(); })) {
      round.predict(batch);
    }
    PhaseSeconds& spent = round.row().seconds;
    spent.search = clock.seconds() - spent.features - spent.prediction;
    spent.training = std::exchange(trainingSeconds_, 0);

    try {
      runTrials(task, batch, spent);
      if (const std::vector<size_t> challengers = newChallengers(task); !challengers.empty()) {
        referee_.confirm(task, challengers, kRoundConfirmation, spent);
      }
    } catch (const Cancelled&) {
      endRound(task, round.row());
      throw;
    }
    endRound(task, round.row());
    return true;
  }

  void runTrials(TuningTask& task, std::span<Candidate> batch, PhaseSeconds& spent) {
    const size_t position = &task - tasks_.data();
    for (size_t i = 0, built = 0; i < batch.size(); ++i) {
      // What runners have already measured is stored, even after a stop.
      if (!referee_.hasMeasuredAhead(task, batch[i]) && trialsLeft() <= 0) {
        return;
      }
      budget_.sitOutPause();
      const PhaseTimer timer(trialSeconds_);
      if (i == built) {
        const double affordable = std::ceil(kBuildAheadSeconds / meanTrialSeconds());
        built += static_cast<size_t>(std::min(affordable, static_cast<double>(batch.size() - i)));
        referee_.buildAhead(task, batch.subspan(i, built - i), spent);
      }
      const TrialRow row = referee_.runTrial(task, batch[i], spent);
      ++trials_;
      // Other failures say nothing about speed.
      if (row.failure.empty() || row.failure == kTimeoutFailure) {
        const auto trial = row.failure.empty() ? std::optional(task.trials.size() - 1) : std::nullopt;
        trainingSet_.add({position, trial, INFINITY, std::move(batch[i].features)}, random_);
      }
      if (parts_.onTrial) {
        parts_.onTrial(position, row);
      }
    }
  }

  void endRound(TuningTask& task, const RoundRow& row) {
    parts_.log.addRound(row);
    ++task.rounds;
    double& own = finalSeconds_[&task - tasks_.data()];
    allFinalSeconds_ -= own;
    own = finalSecondsOf(task);
    allFinalSeconds_ += own;
    kLog.debug("{}: round {} ends with {:.4f} ms after {} trials; {} refused", task.name, row.round,
               task.championSeconds() * 1e3, task.trials.size(), row.refused);
  }

  void confirmAll() {
    double wanted = 0;
    for (const TuningTask& task : tasks_) {
      wanted += finalSecondsOf(task);
    }
    for (TuningTask* task : slowestFirst()) {
      if (!needsFinalConfirmation(*task)) {
        continue;
      }
      Confirmation confirmation = kFinalConfirmation;
      if (budget_.seconds) {
        const double share = std::clamp((*budget_.seconds - budget_.clock.seconds()) / wanted, 0.0, 1.0);
        confirmation.effort.seconds *= share;
        confirmation.weight = std::max(1.0, confirmation.weight * share);
      }
      wanted -= finalSecondsOf(*task);
      RoundRow row{.task = task->row, .round = task->rounds++};
      referee_.confirm(*task, finalChallengers(*task), confirmation, row.seconds);
      parts_.log.addRound(row);
    }
  }

  // An estimate: each contender may have to be built again.
  double finalSecondsOf(const TuningTask& task) const {
    if (!needsFinalConfirmation(task)) {
      return 0;
    }
    const auto contenders = static_cast<double>(finalChallengers(task).size() + 2);
    const double pass = contenders * task.championSeconds();
    const TimingEffort& effort = kFinalConfirmation.effort;
    return contenders * meanTrialSeconds() +
           std::clamp(effort.seconds, effort.minPasses * pass, effort.maxPasses * pass);
  }

  // None once only the time for the final confirmations remains.
  int trialsLeft() const {
    if (budget_.mustStop()) {
      throw Cancelled();
    }
    if (const auto limit = budget_.seconds;
        limit && budget_.clock.seconds() >= *limit - std::min(allFinalSeconds_, kMaxFinalShare * *limit)) {
      return 0;
    }
    return std::max(0, budget_.trials.value_or(std::numeric_limits<int>::max()) - trials_);
  }

  int patienceLeft(const TuningTask& task) const {
    return budget_.earlyStopping.value_or(std::numeric_limits<int>::max()) -
           static_cast<int>(task.trials.size() - task.trialsAtLastGain);
  }

  double meanTrialSeconds() const { return trialSeconds_ / std::max(trials_ - earlierTrials_, 1); }

  std::vector<TuningTask*> slowestFirst() const {
    std::vector<TuningTask*> order;
    for (TuningTask& task : tasks_) {
      order.push_back(&task);
    }
    std::ranges::sort(order, {}, [](TuningTask* task) { return std::pair(-task->weightedSeconds(), task); });
    return order;
  }

  std::span<TuningTask> tasks_;
  const TunerParts& parts_;
  Budget& budget_;
  std::function<bool()> mustStop_ = [this] { return budget_.mustStop(); };
  Referee referee_;
  Random random_;
  TrainingSet trainingSet_;
  std::set<const TuningTask*> started_;
  int trials_;
  int earlierTrials_;
  double trialSeconds_ = 0;
  double trainingSeconds_ = 0;        // Not yet booked to a round.
  std::vector<double> finalSeconds_;  // What each task's final confirmation is expected to take.
  double allFinalSeconds_ = 0;
};

}  // namespace

void Budget::sitOutPause() {
  if (pause != nullptr) {
    clock.sitOut(*pause, stop);
  }
}

double Budget::shareUsed(int trialsDone) const {
  return std::min(1.0, std::max(trials ? static_cast<double>(trialsDone) / *trials : 0,
                                seconds ? clock.seconds() / *seconds : 0));
}

bool tuneTasks(std::span<TuningTask> tasks, const TunerParts& parts, Budget& budget) {
  for (TuningTask& task : tasks) {
    task.row = parts.log.addTask(*task.kernel, task.name, task.typicalWeight());
  }
  bool wasLittleLeft = false;
  try {
    wasLittleLeft = Tuner(tasks, parts, budget).run();
  } catch (const Cancelled&) {
    // Every finished trial and confirmation is stored already.
  }
  for (TuningTask& task : tasks) {
    if (task.tree.size() > 1 && task.champion) {
      for (size_t trial = 0; trial < task.trials.size(); ++trial) {
        task.tree.addMeasured(task.trials[trial].choice.point, task.speedupOf(trial), task.space);
      }
      parts.log.setSearchTree(task.row, task.tree.rows(task.trials[*task.champion].choice.point, task.space));
    }
  }
  return wasLittleLeft;
}

}  // namespace hone
