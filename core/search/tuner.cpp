#include "search/tuner.h"

#include <algorithm>
#include <limits>

#include "search/referee.h"
#include "search/task_scheduler.h"

namespace hone {
namespace {

constexpr int kTrialsPerRound = 12;
constexpr size_t kTrialsBeforeGivingUp = 16;  // On a task where nothing works.
constexpr double kSearchShare = 0.2;          // Of the time that a round's trials take.

constexpr int kMinTrainingTrials = 12;
constexpr int kMaxTrainingTrials = 2000;
constexpr double kRetrainingGrowth = 1.05;  // Keeps training's share of the time level as trials add up.

constexpr TimingEffort kRoundConfirmation{.minPasses = 5, .maxPasses = 17, .seconds = 0.08};
constexpr TimingEffort kFinalConfirmation{.minPasses = 5, .maxPasses = 41, .seconds = 0.4};
constexpr double kMaxFinalShare = 0.15;  // Of a time budget.

bool needsFinalConfirmation(const TuningTask& task) {
  return task.champion && (task.champion != 0 || !finalChallengers(task).empty());
}

class Tuner {
 public:
  Tuner(std::span<TuningTask> tasks, const TunerParts& parts, const Budget& budget)
      : tasks_(tasks),
        parts_(parts),
        budget_(budget),
        referee_(parts.measurer, parts.log, budget.clock),
        random_(parts.seed) {}

  void run() {
    for (TuningTask& task : tasks_) {
      runRound(task, proposeDefault);
    }
    for (TuningTask* task : slowestFirst()) {
      if (task->space.sketchCount() > 1) {
        runRound(*task, proposeGuesses);
      }
    }
    for (std::optional<size_t> next; trialsLeft() > 0 && (next = pickTask(tasks_));) {
      searchOnce(tasks_[*next]);
    }
    confirmAll();
  }

 private:
  static std::vector<Candidate> proposeDefault(Round& round, size_t /*count*/) {
    return {round.admit(round.task().space.guess(0), "default").value()};
  }

  static std::vector<Candidate> proposeGuesses(Round& round, size_t /*count*/) {
    std::vector<Candidate> batch;
    for (size_t sketch = 1; sketch < round.task().space.sketchCount(); ++sketch) {
      if (std::optional<Candidate> guess = round.admit(round.task().space.guess(sketch), "guess")) {
        batch.push_back(std::move(*guess));
      }
    }
    return batch;
  }

  void searchOnce(TuningTask& task) {
    const auto remember = [&] {
      if (task.champion) {
        task.history.push_back(task.trials[*task.champion].relativeTime);
      }
    };
    if (task.history.empty()) {
      remember();
    }
    const size_t proposed = runRound(task, parts_.strategy, /*retrain=*/true);
    remember();
    task.isExhausted = proposed == 0 || (!task.champion && task.trials.size() >= kTrialsBeforeGivingUp);
  }

  // Returns how many candidates the strategy proposed.
  size_t runRound(TuningTask& task, Strategy strategy, bool retrain = false) {
    const int count = std::min(kTrialsPerRound, trialsLeft());
    if (count == 0) {
      return 0;
    }
    const double trainingSeconds = retrain ? train() : 0;
    Round round(task,
                {parts_.target, parts_.threads, parts_.model, random_, [&] { return budget_.mustStop(); }},
                kSearchShare * count * meanTrialSeconds());
    PhaseSeconds& spent = round.row().seconds;
    spent.training = trainingSeconds;

    const Stopwatch clock;
    std::vector<Candidate> batch = strategy(round, count);
    round.predict(batch);
    spent.search = clock.seconds() - spent.features - spent.prediction;

    for (size_t i = 0; i < batch.size() && trialsLeft() > 0; ++i) {
      {
        const PhaseTimer timer(trialSeconds_);
        referee_.runTrial(task, std::move(batch[i]), spent);
      }
      ++trials_;
      if (parts_.onTrial) {
        parts_.onTrial(&task - tasks_.data());
      }
    }
    if (const std::vector<size_t> challengers = newChallengers(task); !challengers.empty()) {
      referee_.confirm(task, challengers, kRoundConfirmation, spent);
    }
    endRound(task, round.row());
    return batch.size();
  }

  void endRound(TuningTask& task, const RoundRow& row) {
    parts_.log.addRound(row);
    ++task.rounds;
    finalSeconds_ = 0;
    for (const TuningTask& each : tasks_) {
      finalSeconds_ += finalSecondsOf(each);
    }
  }

  // Returns the seconds that it took.
  double train() {
    if (trials_ < kMinTrainingTrials || trials_ < trainedOn_ * kRetrainingGrowth) {
      return 0;
    }
    const Stopwatch clock;
    const double keptShare = std::min(1.0, static_cast<double>(kMaxTrainingTrials) / trials_);
    std::vector<TrainingSample> samples;
    for (const TuningTask& task : tasks_) {
      for (const Trial& trial : task.trials) {
        if (std::bernoulli_distribution(keptShare)(random_)) {
          samples.push_back({&trial.candidate.features, task.throughputOf(trial)});
        }
      }
    }
    parts_.model.train(samples, [&] { return budget_.mustStop(); });
    trainedOn_ = trials_;
    return clock.seconds();
  }

  void confirmAll() {
    for (TuningTask* task : slowestFirst()) {
      if (!needsFinalConfirmation(*task)) {
        continue;
      }
      TimingEffort effort = kFinalConfirmation;
      if (budget_.seconds) {
        effort.seconds *= std::min(1.0, (*budget_.seconds - budget_.clock.seconds()) / finalSeconds_);
      }
      finalSeconds_ -= finalSecondsOf(*task);
      RoundRow row{.task = task->row, .round = task->rounds++};
      referee_.confirm(*task, finalChallengers(*task), effort, row.seconds);
      parts_.log.addRound(row);
    }
  }

  // An estimate: each contender may have to be built again.
  double finalSecondsOf(const TuningTask& task) const {
    if (!needsFinalConfirmation(task)) {
      return 0;
    }
    const auto contenders = static_cast<double>(finalChallengers(task).size() + 2);
    const double pass = contenders * task.championSeconds;
    return contenders * meanTrialSeconds() + std::clamp(kFinalConfirmation.seconds,
                                                        kFinalConfirmation.minPasses * pass,
                                                        kFinalConfirmation.maxPasses * pass);
  }

  // None once only the time for the final confirmations remains.
  int trialsLeft() const {
    if (budget_.mustStop()) {
      throw Cancelled();
    }
    if (const auto limit = budget_.seconds;
        limit && budget_.clock.seconds() >= *limit - std::min(finalSeconds_, kMaxFinalShare * *limit)) {
      return 0;
    }
    return budget_.trials.value_or(std::numeric_limits<int>::max()) - trials_;
  }

  double meanTrialSeconds() const { return trialSeconds_ / std::max(trials_, 1); }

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
  const Budget& budget_;
  Referee referee_;
  Random random_;
  int trials_ = 0;
  int trainedOn_ = 0;
  double trialSeconds_ = 0;
  double finalSeconds_ = 0;  // What the final confirmations are expected to take.
};

}  // namespace

void tuneTasks(std::span<TuningTask> tasks, const TunerParts& parts, const Budget& budget) {
  for (TuningTask& task : tasks) {
    task.row = parts.log.addTask(*task.kernel, task.name, task.weight);
  }
  try {
    Tuner(tasks, parts, budget).run();
  } catch (const Cancelled&) {
    // Every finished trial and confirmation is stored already.
  }
  parts.log.finish(budget.clock.seconds(), budget.stop.stop_requested());
}

}  // namespace hone
