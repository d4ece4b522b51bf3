#include "views/graph/comparison.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace hone {
namespace {

using HeightPair = std::pair<double, double>;

double interpolate(const std::vector<double>& from, const std::vector<double>& to, double y) {
  if (from.size() < 2) {
    return y;
  }
  const auto next = std::upper_bound(from.begin() + 1, from.end() - 1, y) - from.begin();
  return std::lerp(to[next - 1], to[next], (y - from[next - 1]) / (from[next] - from[next - 1]));
}

// The longest run of `pairs`, which are sorted by their first height, whose second height ascends too. It
// leaves out the few nodes that a pass moved past others.
std::vector<HeightPair> longestAscendingRun(const std::vector<HeightPair>& pairs) {
  std::vector<int> ends;  // ends[n] is the pair that ends the lowest run of length n + 1.
  std::vector<int> previous(pairs.size());
  for (int index = 0; index < std::ssize(pairs); ++index) {
    const auto place =
        std::ranges::lower_bound(ends, pairs[index].second, {}, [&](int end) { return pairs[end].second; });
    previous[index] = place == ends.begin() ? -1 : *std::prev(place);
    if (place == ends.end()) {
      ends.push_back(index);
    } else {
      *place = index;
    }
  }
  std::vector<HeightPair> run;
  for (int index = ends.empty() ? -1 : ends.back(); index >= 0; index = previous[index]) {
    run.push_back(pairs[index]);
  }
  std::ranges::reverse(run);
  return run;
}

Correspondence correspond(const Scene& before, const Scene& after, const PassStep& step) {
  std::map<double, double> matches = {{before.layout.bounds.top(), after.layout.bounds.top()},
                                      {before.layout.bounds.bottom(), after.layout.bounds.bottom()}};
  const auto match = [&](NodeId old, NodeId replacement) {
    const auto from = before.boxOfNode.find(old);
    const auto to = after.boxOfNode.find(replacement);
    if (from != before.boxOfNode.end() && to != after.boxOfNode.end()) {
      matches.emplace(before.layout.boxes[from->second].top(), after.layout.boxes[to->second].top());
    }
  };
  for (const SceneBox& box : before.boxes) {
    match(box.node, box.node);
  }
  for (const Rewrite& rewrite : step.rewrites) {
    if (!rewrite.before.empty() && !rewrite.after.empty()) {
      match(rewrite.before.back(), rewrite.after.back());
    }
  }

  Correspondence heights;
  for (const auto& [from, to] : longestAscendingRun({matches.begin(), matches.end()})) {
    heights.before.push_back(from);
    heights.after.push_back(to);
  }
  return heights;
}

using Side = std::vector<NodeId> Rewrite::*;

std::vector<NodeId> counterparts(const PassStep& step, NodeId node, Side from, Side to) {
  std::vector<NodeId> found = {node};
  for (const Rewrite& rewrite : step.rewrites) {
    if (std::ranges::find(rewrite.*from, node) != (rewrite.*from).end()) {
      found.insert(found.end(), (rewrite.*to).begin(), (rewrite.*to).end());
    }
  }
  return found;
}

}  // namespace

double Correspondence::toAfter(double y) const { return interpolate(before, after, y); }

double Correspondence::toBefore(double y) const { return interpolate(after, before, y); }

StepComparison compareStep(std::span<const PassStep> steps, int step, const std::stop_token& stop) {
  const PassStep& current = steps[step];
  if (step == 0) {
    return {.after = std::make_shared<Scene>(makeScene(current.graph, {}, stop))};
  }
  const Graph& previous = steps[step - 1].graph;
  const PassMarks marks = markRewrites(previous, current);
  StepComparison comparison{.before = std::make_shared<Scene>(makeScene(previous, marks.before, stop)),
                            .after = std::make_shared<Scene>(makeScene(current.graph, marks.after, stop))};
  comparison.heights = correspond(*comparison.before, *comparison.after, current);
  return comparison;
}

std::vector<NodeId> counterpartsAfter(const PassStep& step, NodeId node) {
  return counterparts(step, node, &Rewrite::before, &Rewrite::after);
}

std::vector<NodeId> counterpartsBefore(const PassStep& step, NodeId node) {
  return counterparts(step, node, &Rewrite::after, &Rewrite::before);
}

}  // namespace hone
