#include <algorithm>
#include <iterator>
#include <set>

#include "search/strategy.h"

namespace hone {
namespace {

constexpr int kGenerations = 4;
constexpr size_t kChildrenPerPick = 4;  // In each generation.
constexpr size_t kParents = 8;
constexpr size_t kReserveSize = 96;
constexpr size_t kPicksPerRandom = 12;
constexpr size_t kPicksPerNeighbour = 6;
constexpr size_t kAttemptsPerChild = 10;

void append(std::vector<Candidate>& to, std::vector<Candidate> from) {
  std::ranges::move(from, std::back_inserter(to));
}

// The fastest trials, and the fastest of each other sketch, whose best may still be ahead of it.
std::vector<Point> measuredParents(const TuningTask& task) {
  std::vector<Point> parents;
  std::set<size_t> sketches;
  for (size_t trial : task.fastestFirst()) {
    const Point& point = task.trials[trial].candidate.point;
    if (sketches.insert(point.sketch).second || parents.size() < kParents) {
      parents.push_back(point);
    }
  }
  return parents;
}

// Up to `count` new mutations. Earlier parents are likelier.
std::vector<Candidate> breed(Round& round, const std::vector<Point>& parents, size_t count,
                             std::string_view origin) {
  std::vector<Candidate> children;
  Random& random = round.random();
  const size_t attempts = parents.empty() ? 0 : count * kAttemptsPerChild;
  for (size_t attempt = 0; attempt < attempts && children.size() < count; ++attempt) {
    const size_t parent = std::min(pickBelow(parents.size(), random), pickBelow(parents.size(), random));
    if (auto child = round.admit(round.task().space.mutate(parents[parent], random), origin)) {
      children.push_back(std::move(*child));
    }
  }
  return children;
}

// Best score first.
void addRanked(Round& round, std::vector<Candidate>& population, std::vector<Candidate> newcomers) {
  round.predict(newcomers);
  append(population, std::move(newcomers));
  std::ranges::sort(population, std::greater<>(),
                    [](const Candidate& c) { return std::pair(c.predicted, c.key); });
}

std::vector<Candidate> evolve(Round& round, std::vector<Candidate> founders, size_t count) {
  append(founders, breed(round, measuredParents(round.task()), count * kChildrenPerPick, "mutation"));
  append(founders, proposeAtRandom(round, count * kChildrenPerPick / 2));
  std::vector<Candidate> population;
  addRanked(round, population, std::move(founders));

  for (int generation = 1; generation < kGenerations && round.hasTimeLeft(); ++generation) {
    std::vector<Point> parents;
    for (size_t i = 0; i < std::min(population.size(), 2 * kParents); ++i) {
      parents.push_back(population[i].point);
    }
    addRanked(round, population, breed(round, parents, count * kChildrenPerPick, "mutation"));
  }
  return population;
}

}  // namespace

std::vector<Candidate> proposeByEvolution(Round& round, size_t count) {
  TuningTask& task = round.task();
  if (!round.canPredict()) {
    std::vector<Candidate> batch = breed(round, measuredParents(task), (count + 1) / 2, "neighbour");
    append(batch, proposeAtRandom(round, count - batch.size()));
    return batch;
  }

  // The model cannot tell close neighbours apart, and learns nothing of what it never picks.
  std::vector<Candidate> batch = proposeAtRandom(round, count / kPicksPerRandom);
  if (task.champion) {
    const Point& champion = task.trials[*task.champion].candidate.point;
    append(batch, breed(round, {champion}, count / kPicksPerNeighbour, "neighbour"));
  }

  for (Candidate& candidate : evolve(round, round.takeReserve(), count)) {
    if (batch.size() < count) {
      batch.push_back(std::move(candidate));
    } else if (task.reserve.size() < kReserveSize) {
      task.reserve.push_back(std::move(candidate));
    }
  }
  return batch;
}

}  // namespace hone
