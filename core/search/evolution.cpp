#include <algorithm>
#include <set>

#include "search/strategy.h"

namespace hone {
namespace {

constexpr size_t kPopulation = 256;
constexpr size_t kGenerations = 4;
constexpr double kMinChildren = 96;  // In all of a round's generations, however dear their features are.
constexpr size_t kMeasuredParents = 8;
constexpr size_t kBredParents = 32;
constexpr size_t kPicksPerRandom = 8;
constexpr size_t kPicksPerNeighbour = 8;

// The fastest trials, and the fastest of each other sketch, whose best may still be ahead of it.
std::vector<Point> measuredParents(const TuningTask& task) {
  std::vector<Point> parents;
  std::set<size_t> sketches;
  for (size_t trial : task.fastestFirst()) {
    const Point& point = task.trials[trial].choice.point;
    if (sketches.insert(point.sketch).second || parents.size() < kMeasuredParents) {
      parents.push_back(point);
    }
  }
  return parents;
}

// Up to `count` new mutations. Earlier parents are likelier.
std::vector<Candidate> breed(Round& round, const std::vector<Point>& parents, size_t count,
                             const char* origin) {
  Random& random = round.random();
  const auto mutation = [&] {
    const size_t parent = std::min(pickBelow(parents.size(), random), pickBelow(parents.size(), random));
    return round.task().space.mutate(parents[parent], random);
  };
  return round.admitDrawn(parents.empty() ? 0 : count, mutation, origin);
}

// The best score first. The population lasts from round to round, so features are paid for once.
std::vector<Candidate> evolve(Round& round, std::vector<Candidate> population) {
  const auto perGeneration = static_cast<size_t>(
      std::clamp<double>(round.affordableAdmissions(), kMinChildren, kGenerations * kPopulation) /
      (kGenerations + 1));
  append(population, breed(round, measuredParents(round.task()), perGeneration, "mutation"));
  append(population, proposeAtRandom(round, perGeneration));
  round.rank(population);

  for (size_t generation = 1; generation < kGenerations; ++generation) {
    std::vector<Point> parents;
    for (size_t i = 0; i < std::min(population.size(), kBredParents); ++i) {
      parents.push_back(population[i].choice.point);
    }
    std::vector<Candidate> children = breed(round, parents, perGeneration, "mutation");
    round.predict(children);
    append(population, std::move(children));
    sortByScore(population);
  }
  population.resize(std::min(population.size(), kPopulation));
  return population;
}

// Moves the best into `batch`. Equal scores mostly mean that the model sees one program, so the first of each
// score goes before any of its twins.
void pickBest(std::vector<Candidate>& population, std::vector<Candidate>& batch, size_t count) {
  for (const bool allowTwins : {false, true}) {
    std::optional<double> lastScore;
    std::erase_if(population, [&](const Candidate& candidate) {
      const bool picked = batch.size() < count && (allowTwins || candidate.predicted != lastScore);
      if (picked) {
        lastScore = candidate.predicted;
        batch.push_back(candidate);
      }
      return picked;
    });
  }
}

}  // namespace

std::vector<Candidate> proposeByEvolution(Round& round, size_t count) {
  TuningTask& task = round.task();
  std::vector<Candidate> batch = round.admit(round.hints(), "similar");
  batch.resize(std::min(batch.size(), count));
  const auto room = [&](size_t wanted) { return std::min(wanted, count - batch.size()); };
  if (!round.canPredict()) {
    append(batch, breed(round, measuredParents(task), room((count + 1) / 2), "neighbour"));
    append(batch, proposeAtRandom(round, room(count)));
    return batch;
  }

  // The model cannot tell close neighbours apart, and learns nothing of what it never picks.
  append(batch, proposeAtRandom(round, room(count / kPicksPerRandom)));
  if (task.champion) {
    const Point& champion = task.trials[*task.champion].choice.point;
    append(batch, breed(round, {champion}, room(count / kPicksPerNeighbour), "neighbour"));
  }
  round.predict(batch);
  task.population = evolve(round, round.takePopulation());
  pickBest(task.population, batch, count);
  return batch;
}

}  // namespace hone
