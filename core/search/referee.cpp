#include "search/referee.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "search/round.h"
#include "support/log.h"

namespace hone {
namespace {

constexpr Logger kLog("search");

constexpr double kRatioToBeatDefault = 0.99;
constexpr double kRatioToBeatChampion = 0.997;
constexpr double kCloseRatio = 1.05;
constexpr size_t kNewChallengers = 3;
constexpr size_t kFinalChallengers = 4;
constexpr double kMaxEvidence = 6;  // So that old confirmations can still be outvoted.

constexpr TimingEffort kTrialEffort{.minPasses = 2, .maxPasses = 9, .seconds = 0.025, .giveUp = true};

void crown(TuningTask& task, size_t trial) {
  if (task.champion != trial) {
    task.trialsAtLastGain = task.trials.size();
    kLog.debug("{}: trial {} leads, at {:.3f} of the first one's time", task.name, trial + 1,
               task.trials[trial].relativeTime);
  }
  task.champion = trial;
}

// `contenders` starts with the champion.
size_t winnerAmong(const TuningTask& task, const std::vector<size_t>& contenders) {
  const auto timeOf = [&](size_t trial) { return task.trials[trial].relativeTime; };
  size_t winner = std::ranges::min(contenders, {}, timeOf);
  if (timeOf(winner) >= kRatioToBeatChampion * timeOf(contenders.front())) {
    winner = contenders.front();
  }
  const bool isTie =
      !task.trials[kDefaultTrial].failed && timeOf(winner) >= kRatioToBeatDefault * timeOf(kDefaultTrial);
  return isTie ? kDefaultTrial : winner;
}

// Blends new timings into the contenders' relative times. A challenger's first timing counts for nothing,
// since it was picked for being low.
void absorb(TuningTask& task, const std::vector<size_t>& contenders, const std::vector<double>& seconds,
            double weight) {
  double logUnits = 0;
  double votes = 0;
  for (size_t i = 0; i < contenders.size(); ++i) {
    const Trial& trial = task.trials[contenders[i]];
    const double vote = i == 0 ? std::max(trial.evidence, 1.0) : trial.evidence;
    logUnits += vote * std::log(seconds[i] / trial.relativeTime);
    votes += vote;
  }
  const double unitSeconds = std::exp(logUnits / votes);
  for (size_t i = 0; i < contenders.size(); ++i) {
    Trial& trial = task.trials[contenders[i]];
    const double newShare = weight / (weight + trial.evidence);
    trial.relativeTime *= std::pow(seconds[i] / unitSeconds / trial.relativeTime, newShare);
    trial.evidence = std::min(trial.evidence + weight, kMaxEvidence);
  }
  task.unitSeconds = std::min(task.unitSeconds, unitSeconds);
}

std::vector<size_t> fastestOthers(const TuningTask& task, double ratio, size_t count, bool retimedToo) {
  std::vector<size_t> chosen;
  for (size_t i : task.fastestFirst()) {
    const Trial& trial = task.trials[i];
    if (chosen.size() < count && i != task.champion && task.throughputOf(trial.relativeTime) * ratio > 1 &&
        (retimedToo || trial.evidence == 0)) {
      chosen.push_back(i);
    }
  }
  return chosen;
}

}  // namespace

std::vector<size_t> newChallengers(const TuningTask& task) {
  return fastestOthers(task, kRatioToBeatDefault, kNewChallengers, /*retimedToo=*/false);
}

std::vector<size_t> finalChallengers(const TuningTask& task) {
  return fastestOthers(task, kCloseRatio, kFinalChallengers, /*retimedToo=*/true);
}

std::vector<size_t> challengersInModel(const TuningTask& task) {
  constexpr double kFarthestRatio = 1.2;
  constexpr size_t kMostChallengers = 8;
  constexpr double kCostOfLag = 25;
  const auto knobsBetween = [&](size_t first, size_t second) {
    const Point& a = task.trials[first].choice.point;
    const Point& b = task.trials[second].choice.point;
    return a.sketch != b.sketch
               ? a.decisions.size()
               : std::transform_reduce(a.decisions.begin(), a.decisions.end(), b.decisions.begin(), size_t{0},
                                       std::plus(), std::not_equal_to());
  };
  std::vector<size_t> close = fastestOthers(task, kFarthestRatio, SIZE_MAX, /*retimedToo=*/true);
  std::vector<size_t> chosen{task.champion.value()};
  const auto promiseOf = [&](size_t trial) {
    size_t nearest = SIZE_MAX;
    std::ranges::for_each(chosen,
                          [&](size_t other) { nearest = std::min(nearest, knobsBetween(trial, other)); });
    const double lag = std::max(1 / task.throughputOf(task.trials[trial].relativeTime) - 1, 0.0);
    // The default schedules of neighbours divide their work alike.
    return trial == kDefaultTrial ? INFINITY : std::sqrt(nearest) / (1 + kCostOfLag * lag);
  };
  while (!close.empty() && chosen.size() <= kMostChallengers) {
    chosen.push_back(std::ranges::max(close, {}, promiseOf));
    std::erase(close, chosen.back());
  }
  return {chosen.begin() + 1, chosen.end()};
}

Referee::Referee(Measurer& measurer, RunLog& log, const RunClock& runClock, std::optional<int> repeat)
    : measurer_(measurer), log_(log), runClock_(runClock), repeat_(repeat) {}

void Referee::buildAhead(const TuningTask& task, std::span<const Candidate> batch, PhaseSeconds& spent) {
  std::vector<Schedule> schedules;
  for (const Candidate& candidate : batch) {
    schedules.push_back(task.scheduleOf(candidate.choice));
  }
  {
    const PhaseTimer timer(spent.building);
    measurer_.buildAhead(*task.general, schedules);
  }
  // The champion is the same until the batch is over. Without one, each trial may become it.
  const PhaseTimer timer(spent.timing);
  std::vector<std::optional<Measurement>> results(task.champion ? batch.size() : 0);
  measurer_.shareOut(results.size(), [&](size_t i, Measurer& machine) {
    PhaseSeconds overlapping;
    return results[i].emplace(measure(machine, task, schedules[i], overlapping));
  });
  measuredAhead_.clear();
  for (size_t i = 0; const std::optional<Measurement>& result : results) {
    // A time-out may be the machine's fault, which asking again tells.
    if (const Schedule& schedule = schedules[i++];
        result && result->failure != kLostFailure && result->failure != kTimeoutFailure) {
      measuredAhead_[toText(schedule)] = *result;
    }
  }
}

bool Referee::hasMeasuredAhead(const TuningTask& task, const Candidate& candidate) const {
  return !measuredAhead_.empty() && measuredAhead_.contains(toText(task.scheduleOf(candidate.choice)));
}

Measurement Referee::buildAndCheck(Measurer& measurer, const TuningTask& task, const Schedule& schedule,
                                   std::optional<double> expectedSeconds, PhaseSeconds& spent) {
  {
    const PhaseTimer timer(spent.building);
    if (Measurement built = measurer.build(*task.general, schedule); built.failed()) {
      return built;
    }
  }
  const PhaseTimer timer(spent.timing);
  return measurer.check(*task.general, schedule, expectedSeconds);
}

// Gives the schedule's seconds and then, if there is one, the champion's.
Measurement Referee::measure(Measurer& measurer, const TuningTask& task, const Schedule& schedule,
                             PhaseSeconds& spent) const {
  const double toBeat = task.championSeconds();
  Measurement checked =
      buildAndCheck(measurer, task, schedule, task.champion ? std::optional(toBeat) : std::nullopt, spent);
  if (checked.failed()) {
    return checked;
  }
  std::vector<Schedule> schedules = {schedule};
  if (task.champion) {
    schedules.push_back(task.scheduleOf(task.trials[*task.champion].choice));
  }
  const PhaseTimer timer(spent.timing);
  const TimingEffort effort = repeat_ ? TimingEffort{*repeat_, *repeat_} : kTrialEffort;
  return measurer.time(*task.general, schedules, effort, checked.seconds[0] + toBeat);
}

TrialRow Referee::runTrial(TuningTask& task, const Candidate& candidate, PhaseSeconds& spent) {
  const Schedule schedule = task.scheduleOf(candidate.choice);
  const auto ahead = measuredAhead_.extract(toText(schedule));
  const Measurement result = ahead ? ahead.mapped() : measure(measurer_, task, schedule, spent);
  NamedPoint named = task.space.nameOf(candidate.choice.point);
  TrialRow row{.task = task.row,
               .round = task.rounds,
               .elapsedSeconds = runClock_.seconds(),
               .origin = candidate.origin,
               .schedule = toText(schedule),
               .sketch = std::move(named.sketch),
               .decisions = std::move(named.decisions),
               .predicted = candidate.predicted,
               .failure = result.failure,
               .detail = result.detail};
  if (result.failed()) {
    kLog.info("{}: a trial failed ({}): {}", task.name, result.failure, result.detail);
  } else {
    row.seconds = result.seconds[0];
    row.relativeTime =
        task.champion ? task.trials[*task.champion].relativeTime * result.seconds[0] / result.seconds[1] : 1;
  }
  row.id = log_.addTrial(row);
  task.closed.insert(candidate.key);
  task.trials.push_back({.choice = candidate.choice,
                         .failed = result.failed(),
                         .relativeTime = row.relativeTime.value_or(0),
                         .row = row.id});
  if (!task.champion && row.seconds) {
    task.unitSeconds = *row.seconds;
    crown(task, task.trials.size() - 1);
  }
  return row;
}

// A race between threads may spoil one run in many.
bool Referee::passesAgain(TuningTask& task, size_t position, PhaseSeconds& spent) {
  Trial& trial = task.trials[position];
  const Measurement result =
      buildAndCheck(measurer_, task, task.scheduleOf(trial.choice), std::nullopt, spent);
  if (result.failed()) {
    kLog.warning("{}: a schedule that had passed now fails ({}): {}", task.name, result.failure,
                 result.detail);
    trial.failed = true;
    log_.retractTrial(trial.row, result.failure, result.detail);
  }
  return !result.failed();
}

void Referee::confirm(TuningTask& task, const std::vector<size_t>& challengers,
                      const Confirmation& confirmation, PhaseSeconds& spent) {
  std::vector<size_t> entrants = {task.champion.value(), kDefaultTrial};
  entrants.insert(entrants.end(), challengers.begin(), challengers.end());
  std::vector<size_t> contenders;
  std::vector<Schedule> schedules;
  double passSeconds = 0;
  for (size_t i : entrants) {
    if (!task.trials[i].failed && std::ranges::count(contenders, i) == 0 && passesAgain(task, i, spent)) {
      contenders.push_back(i);
      schedules.push_back(task.scheduleOf(task.trials[i].choice));
      passSeconds += task.secondsOf(i);
    } else if (i == task.champion && task.trials[i].failed) {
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
  const Measurement result = measurer_.time(*task.general, schedules, confirmation.effort, passSeconds);
  if (result.failed()) {
    return;  // There is no telling which was at fault, so nothing is confirmed.
  }
  absorb(task, contenders, result.seconds, confirmation.weight);
  crown(task, winnerAmong(task, contenders));
  const bool hasDefault = !task.trials[kDefaultTrial].failed;
  log_.addConfirmation(
      {.task = task.row,
       .trial = task.trials[*task.champion].row,
       .elapsedSeconds = runClock_.seconds(),
       .seconds = task.championSeconds(),
       .defaultSeconds = hasDefault ? std::optional(task.secondsOf(kDefaultTrial)) : std::nullopt});
}

}  // namespace hone
