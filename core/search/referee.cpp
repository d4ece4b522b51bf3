#include "search/referee.h"

#include <algorithm>

#include "search/round.h"

namespace hone {
namespace {

constexpr size_t kDefaultTrial = 0;
constexpr double kWinningRatio = 0.99;
constexpr double kCloseRatio = 1.05;
constexpr size_t kNewChallengers = 2;
constexpr size_t kFinalChallengers = 3;

constexpr TimingEffort kTrialEffort{.minPasses = 2, .maxPasses = 9, .seconds = 0.025, .giveUp = true};

// A first run this much slower than the champion is not timed again. The margin covers its page faults.
constexpr double kHopelessRatio = 4;
constexpr double kHopelessMarginSeconds = 0.01;

void crown(TuningTask& task, size_t trial) {
  task.champion = trial;
  task.championSeconds = task.trials[trial].seconds;
  if (const Trial& byDefault = task.trials[kDefaultTrial]; byDefault.isValid()) {
    task.defaultSeconds = byDefault.seconds;
  }
}

// `contenders` starts with the champion.
size_t winnerAmong(const TuningTask& task, const std::vector<size_t>& contenders) {
  const auto secondsOf = [&](size_t trial) { return task.trials[trial].seconds; };
  const size_t fastest = std::ranges::min(contenders, {}, secondsOf);
  for (size_t favourite : {kDefaultTrial, contenders.front()}) {
    if (task.trials[favourite].isValid() && secondsOf(fastest) >= kWinningRatio * secondsOf(favourite)) {
      return favourite;
    }
  }
  return fastest;
}

std::vector<size_t> fastestOthers(const TuningTask& task, double ratio, size_t count, bool retimedToo) {
  std::vector<size_t> chosen;
  for (size_t i : task.fastestFirst()) {
    const Trial& trial = task.trials[i];
    if (chosen.size() < count && i != task.champion && task.throughputOf(trial) * ratio > 1 &&
        (retimedToo || !trial.wasRetimed)) {
      chosen.push_back(i);
    }
  }
  return chosen;
}

}  // namespace

std::vector<size_t> newChallengers(const TuningTask& task) {
  return fastestOthers(task, kWinningRatio, kNewChallengers, /*retimedToo=*/false);
}

std::vector<size_t> finalChallengers(const TuningTask& task) {
  return fastestOthers(task, kCloseRatio, kFinalChallengers, /*retimedToo=*/true);
}

Measurement Referee::buildAndCheck(const TuningTask& task, const Schedule& schedule,
                                   std::optional<double> expectedSeconds, PhaseSeconds& spent) {
  {
    const PhaseTimer timer(spent.building);
    if (Measurement built = measurer_.build(*task.kernel, schedule); built.failed()) {
      return built;
    }
  }
  const PhaseTimer timer(spent.timing);
  return measurer_.check(*task.kernel, schedule, expectedSeconds);
}

Trial Referee::measure(const TuningTask& task, Candidate candidate, PhaseSeconds& spent) {
  Trial trial{.candidate = std::move(candidate)};
  const Trial* champion = task.champion ? &task.trials[*task.champion] : nullptr;
  const double toBeat = task.championSeconds;
  Measurement result =
      buildAndCheck(task, trial.candidate.schedule, champion ? std::optional(toBeat) : std::nullopt, spent);

  if (!result.failed() && champion && result.seconds[0] > kHopelessRatio * toBeat + kHopelessMarginSeconds) {
    result.seconds.push_back(toBeat);
  } else if (!result.failed()) {
    std::vector<Schedule> schedules = {trial.candidate.schedule};
    if (champion) {
      schedules.push_back(champion->candidate.schedule);
    }
    const PhaseTimer timer(spent.timing);
    result = measurer_.time(*task.kernel, schedules, kTrialEffort, result.seconds[0] + toBeat);
  }

  trial.failure = result.failure;
  trial.detail = result.detail;
  if (trial.isValid()) {
    trial.seconds = result.seconds[0];
    trial.relativeTime = champion ? champion->relativeTime * result.seconds[0] / result.seconds[1] : 1;
  }
  return trial;
}

void Referee::runTrial(TuningTask& task, Candidate candidate, PhaseSeconds& spent) {
  Trial trial = measure(task, std::move(candidate), spent);
  const Candidate& measured = trial.candidate;
  const auto ifValid = [&](double value) { return trial.isValid() ? std::optional(value) : std::nullopt; };
  trial.row = log_.addTrial({.task = task.row,
                             .round = task.rounds,
                             .elapsedSeconds = runClock_.seconds(),
                             .origin = measured.origin,
                             .schedule = toText(measured.schedule),
                             .sketch = task.space.sketchName(measured.point),
                             .decisions = task.space.namedDecisions(measured.point),
                             .predicted = measured.predicted,
                             .seconds = ifValid(trial.seconds),
                             .relativeTime = ifValid(trial.relativeTime),
                             .failure = trial.failure,
                             .detail = trial.detail});
  task.closed.insert(measured.key);
  task.trials.push_back(std::move(trial));
  if (!task.champion && task.trials.back().isValid()) {
    crown(task, task.trials.size() - 1);
  }
}

// A race between threads may spoil one run in many.
bool Referee::passesAgain(TuningTask& task, size_t position, PhaseSeconds& spent) {
  Trial& trial = task.trials[position];
  const Measurement result = buildAndCheck(task, trial.candidate.schedule, std::nullopt, spent);
  if (result.failed()) {
    trial.failure = result.failure;
    trial.detail = result.detail;
    log_.retractTrial(trial.row, trial.failure, trial.detail);
  }
  return !result.failed();
}

void Referee::confirm(TuningTask& task, const std::vector<size_t>& challengers, const TimingEffort& effort,
                      PhaseSeconds& spent) {
  std::vector<size_t> entrants = {task.champion.value(), kDefaultTrial};
  entrants.insert(entrants.end(), challengers.begin(), challengers.end());
  std::vector<size_t> contenders;
  std::vector<Schedule> schedules;
  double passSeconds = 0;
  for (size_t i : entrants) {
    if (task.trials[i].isValid() && std::ranges::count(contenders, i) == 0 && passesAgain(task, i, spent)) {
      contenders.push_back(i);
      schedules.push_back(task.trials[i].candidate.schedule);
      passSeconds += task.trials[i].seconds;
    } else if (i == task.champion && !task.trials[i].isValid()) {
      const std::vector<size_t> valid = task.fastestFirst();
      task.champion.reset();
      if (!valid.empty()) {
        crown(task, valid.front());
      }
    }
  }
  if (contenders.empty()) {
    return;
  }

  const PhaseTimer timer(spent.timing);
  const Measurement result = measurer_.time(*task.kernel, schedules, effort, passSeconds);
  if (result.failed()) {
    return;  // There is no telling which was at fault, so nothing is confirmed.
  }
  const double scale = task.trials[contenders.front()].relativeTime / result.seconds.front();
  for (size_t i = 0; i < contenders.size(); ++i) {
    Trial& trial = task.trials[contenders[i]];
    trial.seconds = result.seconds[i];
    trial.relativeTime = scale * result.seconds[i];
    trial.wasRetimed = true;
  }
  crown(task, winnerAmong(task, contenders));
  log_.addConfirmation(
      {.task = task.row,
       .trial = task.trials[*task.champion].row,
       .elapsedSeconds = runClock_.seconds(),
       .seconds = task.championSeconds,
       .defaultSeconds = task.trials[kDefaultTrial].isValid() ? task.defaultSeconds : std::nullopt});
}

}  // namespace hone
