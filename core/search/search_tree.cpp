#include "search/search_tree.h"

#include <fmt/core.h>

#include <algorithm>

namespace hone {
namespace {

constexpr size_t kMostRows = 2000;  // Beside those on the chosen path, and their siblings.

}  // namespace

std::vector<size_t> SearchTree::childrenOf(size_t node, const SearchSpace& space) {
  if (!nodes_[node].children.empty()) {
    return nodes_[node].children;
  }
  const size_t depth = nodes_[node].depth;
  const Point own = nodes_[node].point;
  const auto add = [&](Point point) {
    nodes_[node].children.push_back(nodes_.size());
    nodes_.push_back({node, depth + 1, std::move(point)});
  };
  for (size_t sketch = 0; node == kRoot && sketch < space.sketchCount(); ++sketch) {
    add(space.guess(sketch));
  }
  if (node != kRoot && depth <= own.decisions.size()) {
    for (const int64_t choice : space.sketch(own.sketch).knobs[depth - 1].choices) {
      Point point = own;
      point.decisions[depth - 1] = choice;
      add(std::move(point));
    }
  }
  return nodes_[node].children;
}

std::vector<size_t> SearchTree::pathTo(const Point& point, const SearchSpace& space) {
  std::vector<size_t> path{childrenOf(kRoot, space)[point.sketch]};
  for (size_t knob = 0; knob < point.decisions.size(); ++knob) {
    const std::vector<int64_t>& choices = space.sketch(point.sketch).knobs[knob].choices;
    path.push_back(childrenOf(path.back(), space)
                       .at(std::ranges::find(choices, point.decisions[knob]) - choices.begin()));
  }
  return path;
}

void SearchTree::addMeasured(const Point& point, double speedup, const SearchSpace& space) {
  for (const size_t node : pathTo(point, space)) {
    nodes_[node].measured = std::max(nodes_[node].measured.value_or(0), speedup);
  }
}

std::vector<SearchNodeRow> SearchTree::rows(const Point& chosen, const SearchSpace& space) {
  const std::vector<size_t> path = pathTo(chosen, space);
  const auto isChosen = [&](size_t node) { return std::ranges::count(path, node) != 0; };
  std::vector<SearchNodeRow> rows;
  std::vector<std::optional<int64_t>> positions(nodes_.size());
  positions[kRoot] = -1;
  for (size_t i = 1; i < nodes_.size(); ++i) {
    const Node& node = nodes_[i];
    const bool isNear = node.parent == kRoot || isChosen(node.parent);
    if (!positions[node.parent] || !(node.predicted || node.measured || isChosen(i)) ||
        (rows.size() >= kMostRows && !isNear)) {
      continue;
    }
    const Sketch& sketch = space.sketch(node.point.sketch);
    positions[i] = std::ssize(rows);
    rows.push_back({*positions[node.parent],
                    node.depth == 1 ? sketch.name
                                    : fmt::format("{} = {}", sketch.knobs[node.depth - 2].name,
                                                  node.point.decisions[node.depth - 2]),
                    node.predicted, node.measured, node.visits, isChosen(i)});
  }
  return rows;
}

}  // namespace hone
