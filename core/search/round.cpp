#include "search/round.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "codegen/targets.h"
#include "lower/lower.h"
#include "support/error.h"
#include "support/log.h"
#include "support/parallel.h"

namespace hone {
namespace {

constexpr Logger kLog("search");

// Draws in a row that bring nothing. Enough to find the last schedule of a space of a few dozen.
constexpr size_t kFruitlessDraws = 400;
constexpr double kLeastScore = 1e-3;  // Trees may score a legal schedule below 0.

}  // namespace

void append(std::vector<Candidate>& to, std::vector<Candidate> from) {
  std::ranges::move(from, std::back_inserter(to));
}

void sortByScore(std::vector<Candidate>& candidates) {
  std::ranges::sort(candidates, std::greater<>(),
                    [](const Candidate& candidate) { return std::pair(candidate.predicted, candidate.key); });
}

Round::Round(TuningTask& task, Tools tools, double effortSeconds, std::vector<Point> hints)
    : task_(task),
      tools_(std::move(tools)),
      effortSeconds_(effortSeconds),
      hints_(std::move(hints)),
      row_{.task = task.row, .round = task.rounds} {}

std::optional<Candidate> Round::ifNew(Choice choice, const char* origin) {
  const uint64_t key = keyOf(task_.scheduleOf(choice));
  if (task_.closed.contains(key) || !admitted_.insert(key).second) {
    return std::nullopt;
  }
  return Candidate{.choice = std::move(choice), .key = key, .origin = origin};
}

void Round::stopIfAsked() const {
  if (tools_.shouldStop && tools_.shouldStop()) {
    throw Cancelled();
  }
}

void Round::keepLegal(std::vector<Candidate>& candidates) {
  if (candidates.empty()) {
    return;
  }
  const FeatureContext context{tools_.target, tools_.threads, task_.flops};
  std::vector<uint8_t> refused(candidates.size());
  const Stopwatch clock;
  forEachInParallel(candidates.size(), usableCores(), [&](size_t i) {
    stopIfAsked();
    try {
      const Schedule schedule = task_.scheduleOf(candidates[i].choice);
      if (tools_.model == nullptr || tools_.model->isPretrained()) {
        lower(*task_.kernel, schedule, tools_.target);
      }
      if (tools_.model != nullptr) {
        candidates[i].features = tools_.model->describe(*task_.kernel, schedule, context);
      }
    } catch (const UserError& error) {
      kLog.trace("{}: refused: {}", task_.name, error.what());
      // The default schedule goes on, so that a failed trial says why it was refused.
      refused[i] = std::string_view(candidates[i].origin) == kDefaultOrigin ? 0 : 1;
    } catch (const InternalError& error) {
      // Not worth ending a long run for. If it is picked, the worker meets it too, and it is stored.
      kLog.info("{}: {}", task_.name, error.what());
    }
  });
  row_.seconds.features += clock.seconds();
  const double each = clock.seconds() / static_cast<double>(candidates.size());
  task_.secondsPerAdmission = task_.secondsPerAdmission > 0 ? (task_.secondsPerAdmission + each) / 2 : each;

  for (size_t i = 0; i < candidates.size(); ++i) {
    if (refused[i] != 0) {
      ++row_.refused;
      task_.closed.insert(candidates[i].key);
    }
  }
  std::erase_if(candidates, [&](const Candidate& candidate) { return task_.closed.contains(candidate.key); });
}

std::vector<Candidate> Round::admit(std::span<const Choice> choices, const char* origin) {
  std::vector<Candidate> candidates;
  for (const Choice& choice : choices) {
    if (std::optional<Candidate> candidate = ifNew(choice, origin)) {
      candidates.push_back(std::move(*candidate));
    }
  }
  keepLegal(candidates);
  return candidates;
}

std::vector<Candidate> Round::admit(std::span<const Point> points, const char* origin) {
  std::vector<Choice> choices;
  for (const Point& point : points) {
    choices.push_back({point});
  }
  return admit(choices, origin);
}

std::vector<Candidate> Round::admitDrawn(size_t count, const std::function<Point()>& draw,
                                         const char* origin) {
  std::vector<Candidate> admitted;
  for (size_t fruitless = 0; admitted.size() < count && fruitless < kFruitlessDraws;) {
    std::vector<Candidate> fresh;
    for (size_t misses = 0; admitted.size() + fresh.size() < count && misses < kFruitlessDraws; ++fruitless) {
      std::optional<Candidate> candidate = ifNew({draw()}, origin);
      misses = candidate ? 0 : misses + 1;
      if (candidate) {
        fresh.push_back(std::move(*candidate));
      }
    }
    const bool ranDry = admitted.size() + fresh.size() < count;
    keepLegal(fresh);
    fruitless = fresh.empty() ? fruitless : 0;
    append(admitted, std::move(fresh));
    if (ranDry) {
      break;
    }
  }
  return admitted;
}

std::vector<Candidate> Round::takePopulation() {
  std::vector<Candidate> population = std::exchange(task_.population, {});
  std::erase_if(population, [&](const Candidate& candidate) {
    return task_.closed.contains(candidate.key) || !admitted_.insert(candidate.key).second;
  });
  return population;
}

void Round::predict(std::span<Candidate> candidates) {
  if (!canPredict() || candidates.empty()) {
    return;
  }
  double unit = 1;
  if (tools_.model->scoresRunsPerSecond()) {
    const Choice best = task_.champion ? task_.trials[*task_.champion].choice : Choice{task_.space.guess(0)};
    unit = std::max(scoresOf(std::array{task_.scheduleOf(best)})[0], kLeastScore);
  }
  const PhaseTimer timer(row_.seconds.prediction);
  std::vector<const Features*> programs;
  for (const Candidate& candidate : candidates) {
    if (!candidate.features.values.empty()) {
      programs.push_back(&candidate.features);
    }
  }
  const std::vector<double> scores = tools_.model->predict(programs);
  for (size_t next = 0; Candidate & candidate : candidates) {
    candidate.predicted = candidate.features.values.empty() ? 0 : scores[next++] / unit;
  }
}

std::vector<double> Round::scoresOf(std::span<const Schedule> schedules) {
  std::vector<uint64_t> keys;
  std::vector<size_t> unknown;
  for (const Schedule& schedule : schedules) {
    if (scores_.emplace(keys.emplace_back(keyOf(schedule)), 0).second) {
      unknown.push_back(keys.size() - 1);
    }
  }
  std::vector<Features> features(unknown.size());
  {
    const PhaseTimer timer(row_.seconds.features);
    forEachInParallel(unknown.size(), usableCores(), [&](size_t i) {
      stopIfAsked();
      try {
        features[i] = tools_.model->describe(*task_.kernel, schedules[unknown[i]],
                                             {tools_.target, tools_.threads, task_.flops});
      } catch (const std::runtime_error& error) {
        kLog.trace("{}: not scored: {}", task_.name, error.what());
      }
    });
  }
  const PhaseTimer timer(row_.seconds.prediction);
  std::vector<const Features*> programs(features.size());
  std::ranges::transform(features, programs.begin(), [](const Features& each) { return &each; });
  std::erase_if(programs, [](const Features* program) { return program->values.empty(); });
  for (size_t i = 0; const double score : tools_.model->predict(programs)) {
    scores_[keys[unknown[programs[i++] - features.data()]]] = std::max(score, kLeastScore);
  }
  std::vector<double> scores(keys.size());
  std::ranges::transform(keys, scores.begin(), [&](uint64_t key) { return scores_[key]; });
  return scores;
}

std::vector<double> Round::predictSpeedups(std::span<const Schedule> schedules) {
  const double unit =
      std::max(scoresOf(std::array{task_.space.scheduleAt(task_.space.guess(0))})[0], kLeastScore);
  std::vector<double> speedups = scoresOf(schedules);
  std::ranges::for_each(speedups, [&](double& speedup) { speedup /= unit; });
  return speedups;
}

void Round::rank(std::vector<Candidate>& candidates) {
  predict(candidates);
  sortByScore(candidates);
}

}  // namespace hone
