#include <algorithm>
#include <map>

#include "search/strategy.h"

namespace hone {
namespace {

constexpr size_t kWidth = 4;
constexpr size_t kWidest = 32;

struct Scored {
  double speedup = 0;
  size_t node = 0;
  uint64_t key = 0;
};

// Gives the speed-up of each node's schedule, or nothing to end the search.
using Judge =
    std::function<std::vector<double>(const std::vector<size_t>& nodes, const std::vector<Schedule>&)>;

// Drops what is illegal, and all but the first of those that are one schedule.
void putBestFirst(std::vector<Scored>& scored) {
  std::unordered_set<uint64_t> seen;
  std::erase_if(scored,
                [&](const Scored& each) { return each.speedup <= 0 || !seen.insert(each.key).second; });
  std::ranges::sort(scored, {}, [](const Scored& each) { return std::pair(-each.speedup, each.node); });
}

// Each sketch has a beam of its own: its guess says little of its best. Returns all that it saw, best first.
std::vector<Scored> searchBeams(TuningTask& task, size_t width, const Judge& judge) {
  std::vector<Scored> seen;
  for (const size_t sketch : task.tree.childrenOf(SearchTree::kRoot, task.space)) {
    for (std::vector<size_t> nodes{sketch}; !nodes.empty();) {
      std::vector<Schedule> schedules(nodes.size());
      std::ranges::transform(nodes, schedules.begin(),
                             [&](size_t node) { return task.space.scheduleAt(task.tree[node].point); });
      const std::vector<double> speedups = judge(nodes, schedules);
      if (speedups.empty()) {
        return {};
      }
      std::vector<Scored> level;
      for (size_t i = 0; i < nodes.size(); ++i) {
        level.push_back({speedups[i], nodes[i], keyOf(schedules[i])});
      }
      putBestFirst(level);
      seen.insert(seen.end(), level.begin(), level.end());
      nodes.clear();
      for (const Scored& kept : std::span(level).first(std::min(level.size(), width))) {
        ++task.tree[kept.node].visits;
        std::ranges::copy(task.tree.childrenOf(kept.node, task.space), std::back_inserter(nodes));
      }
    }
  }
  putBestFirst(seen);
  return seen;
}

}  // namespace

std::vector<Candidate> proposeByBeam(Round& round, size_t count) {
  if (!round.canPredict()) {
    return proposeAtRandom(round, count);
  }
  TuningTask& task = round.task();
  const auto byModel = [&](const std::vector<size_t>& nodes, const std::vector<Schedule>& schedules) {
    std::vector<double> speedups = round.predictSpeedups(schedules);
    for (size_t i = 0; i < nodes.size(); ++i) {
      task.tree[nodes[i]].predicted = speedups[i];
    }
    return speedups;
  };
  // Once all that a narrow beam finds has been measured, a wider one finds more.
  std::vector<Candidate> batch;
  for (size_t width = kWidth; batch.empty() && width <= kWidest; width *= 2) {
    std::vector<Point> points;
    for (const Scored& found : searchBeams(task, width, byModel)) {
      points.push_back(task.tree[found.node].point);
    }
    batch = admitFirst(round, inOrderOfTrial(points, task), count, "beam");
  }
  return batch;
}

// It starts afresh in each round, and goes as far as the trials so far take it.
std::vector<Candidate> proposeByMeasuredBeam(Round& round, size_t count) {
  TuningTask& task = round.task();
  std::map<uint64_t, double> measured;
  for (size_t trial = 0; trial < task.trials.size(); ++trial) {
    measured[keyOf(task.scheduleOf(task.trials[trial].choice))] = task.speedupOf(trial);
  }
  std::vector<Candidate> batch;
  searchBeams(task, kWidth, [&](const std::vector<size_t>& nodes, const std::vector<Schedule>& schedules) {
    std::vector<Point> points;
    std::vector<double> speedups;
    for (size_t i = 0; i < nodes.size(); ++i) {
      points.push_back(task.tree[nodes[i]].point);
      speedups.push_back(measured[keyOf(schedules[i])]);
    }
    batch = admitFirst(round, points, count, "beam");
    return batch.empty() ? speedups : std::vector<double>();
  });
  return batch;
}

}  // namespace hone
