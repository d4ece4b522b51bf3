#include "driver/tune/model_bench.h"

#include <algorithm>
#include <numeric>

#include "driver/compile/compile_cache.h"
#include "driver/inspect/profile.h"
#include "driver/run/library_timing.h"
#include "driver/run/run_inputs.h"
#include "support/error.h"

namespace hone {
namespace {

constexpr double kSecondsOfHeat = 1.2;
constexpr double kSecondsOfTurn = 0.01;
constexpr double kSecondsOfSmallModel = 0.02;
constexpr double kFewestTurns = 5;
constexpr double kMostTurns = 13;
constexpr double kMostRuns = 2000;
constexpr double kShareOfTurnsToWin = 0.75;
constexpr double kSecondsForWhole = 0.4;
constexpr int kFewestWholeRuns = 10;
// The calls that did not change show the machine's drift, if they are this much of the model.
constexpr double kLeastShareOfControls = 0.2;

using Turn = std::array<std::vector<double>, 2>;  // Each call's seconds, before and after.

double sumOf(const std::vector<double>& seconds, const std::vector<size_t>& calls) {
  return std::transform_reduce(calls.begin(), calls.end(), 0.0, std::plus(),
                               [&](size_t call) { return seconds[call]; });
}

// How much slower the second library ran the calls that both have.
double driftIn(const Turn& turn, const Regions& regions) {
  std::array<double, 2> sums{};
  for (const auto& [before, after] : regions.same) {
    sums = {sums[0] + turn[0][before], sums[1] + turn[1][after]};
  }
  return sums[0] > kLeastShareOfControls * std::reduce(turn[0].begin(), turn[0].end()) ? sums[1] / sums[0]
                                                                                       : 1;
}

Duel duelIn(const Region& region, std::span<const Turn> turns, double drift) {
  std::vector<double> own;
  std::vector<double> savings;
  for (const Turn& turn : turns) {
    const auto total = [&](size_t side) {
      return sumOf(turn[side], region.calls[side]) + sumOf(turn[side], region.followers[side]);
    };
    own.push_back(sumOf(turn[0], region.calls[0]));
    savings.push_back(total(0) - total(1) / drift);
  }
  const double before = statisticsOf(own).median;
  return {region.changes, before, std::max(before - statisticsOf(savings).median, 0.0),
          static_cast<double>(std::ranges::count_if(savings, [](double saved) { return saved > 0; })) /
              static_cast<double>(turns.size())};
}

}  // namespace

double Entrant::secondsReachedBy(const Change& change) const {
  return sumOf(callSeconds, callsReachedBy(change, calls));
}

bool Duel::isWon(double margin) const {
  return after < (1 - margin) * before && shareOfTurnsWon >= kShareOfTurnsToWin;
}

ModelBench::ModelBench(const Model& model, const Target& target, int threads, TimingWatch& watch,
                       Progress progress)
    : options_{.target = target, .threads = threads, .cache = std::make_shared<CompileCache>()},
      watch_(watch),
      progress_(std::move(progress)) {
  const Stopwatch clock;
  const auto start = [&] {
    untuned_ = load(model, {});
    inputs_ = typicalInputs(model, untuned_->library);
    check_.emplace(untuned_->library, inputs_);
  };
  // The fallback graph would be compiled for every entrant, and few samples reach it.
  try {
    start();
  } catch (const UserError&) {
    needsFallback_ = model.fallback != nullptr;
    if (!needsFallback_) {
      throw;
    }
    start();
  }
  profile(*untuned_);
  firstBuildSeconds_ = clock.seconds();
}

EntrantPtr ModelBench::load(Model model, KeyedSchedules schedules) {
  model.fallback = needsFallback_ ? model.fallback : nullptr;
  CompileOptions options = options_;
  options.schedules = schedules;
  Library library = loadCompiled(model, options, progress_);
  auto entrant =
      std::make_shared<Entrant>(Entrant{std::move(model), std::move(schedules), std::move(library)});
  entrant->calls = callsOf(entrant->model, entrant->schedules);
  return entrant;
}

void ModelBench::profile(Entrant& entrant) {
  entrant.seconds = timeOnce(entrant.library, inputs_);  // It also pages in the weights.
  watch_.runHere([&] {
    entrant.callSeconds = timeEachCall(entrant.library, inputs_, runsIn(kSecondsOfTurn), progress_);
  });
  entrant.seconds = std::reduce(entrant.callSeconds.begin(), entrant.callSeconds.end());
}

EntrantPtr ModelBench::build(Model model, KeyedSchedules schedules) {
  EntrantPtr entrant = load(std::move(model), std::move(schedules));
  profile(*entrant);
  return entrant;
}

int ModelBench::runsIn(double seconds) const {
  return static_cast<int>(std::clamp(seconds / untuned_->seconds, 1.0, kMostRuns));
}

std::vector<Duel> ModelBench::runHeat(Entrant& before, Entrant& after, std::span<const Change> changes) {
  const int runs = runsIn(kSecondsOfTurn);
  const double turnSeconds = (before.seconds + after.seconds) * runs;
  std::vector<Turn> turns(
      static_cast<size_t>(std::clamp(kSecondsOfHeat / turnSeconds, kFewestTurns, kMostTurns)));
  const Regions regions = regionsOf(before.calls, after.calls, changes);
  // A profile runs no branches side by side.
  const bool timesWhole =
      regions.same.size() == before.calls.size() && regions.same.size() == after.calls.size();
  std::vector<double> drifts;
  for (Turn& turn : turns) {
    watch_.runHere([&] {
      for (size_t side = 0; Entrant * entrant : {&before, &after}) {
        letThreadsFallAsleep();
        // A small model's weights would otherwise be in a cache. A large one's are not.
        if (untuned_->seconds < kSecondsOfSmallModel) {
          entrant->library.run(inputs_);
        }
        turn[side++] =
            timesWhole ? std::vector{timeLibraries(std::array{&entrant->library}, inputs_, runs, progress_)[0]
                                         .median}
                       : timeEachCall(entrant->library, inputs_, runs, progress_);
      }
    });
    drifts.push_back(timesWhole ? 1 : driftIn(turn, regions));
  }
  if (timesWhole) {
    Region whole{.changes = std::vector<size_t>(changes.size()), .calls = {{{0}, {0}}}};
    std::iota(whole.changes.begin(), whole.changes.end(), 0);
    return {duelIn(whole, turns, 1)};
  }
  std::vector<Duel> duels;
  for (const Region& region : regions.changed) {
    duels.push_back(duelIn(region, turns, statisticsOf(drifts).median));
  }
  return duels;
}

std::vector<double> ModelBench::timeWhole(std::span<const EntrantPtr> entrants) {
  std::vector<Library*> libraries;
  for (const EntrantPtr& entrant : entrants) {
    if (std::ranges::count(libraries, &entrant->library) == 0) {
      libraries.push_back(&entrant->library);
    }
  }
  std::vector<TimeStatistics> times;
  watch_.runHere([&] {
    times =
        timeLibraries(libraries, inputs_, std::max(kFewestWholeRuns, runsIn(kSecondsForWhole)), progress_);
  });
  std::vector<double> seconds;
  for (const EntrantPtr& entrant : entrants) {
    seconds.push_back(times[std::ranges::find(libraries, &entrant->library) - libraries.begin()].median);
  }
  return seconds;
}

double ModelBench::secondsToTimeWhole(size_t entrants) const {
  return static_cast<double>(entrants) *
         std::max(kSecondsForWhole, 1.5 * kFewestWholeRuns * untuned_->seconds);
}

ResultCheck::Verdict ModelBench::judge(Entrant& entrant) const {
  return check_.value().judge(entrant.model, entrant.library, progress_);
}

std::set<std::string> ModelBench::findDoubtful(const Entrant& entrant) const {
  CompileOptions options = options_;
  options.schedules = entrant.schedules;
  return check_.value().findDoubtful(entrant.model, options, progress_);
}

}  // namespace hone
