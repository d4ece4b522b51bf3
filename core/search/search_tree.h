#pragma once

#include <optional>
#include <vector>

#include "search/space.h"
#include "store/rows.h"

namespace hone {

// The decisions that beam search or MCTS has looked at. Below the root are the sketches, and below each of
// them one level for each of its knobs.
class SearchTree {
 public:
  static constexpr size_t kRoot = 0;

  struct Node {
    size_t parent = kRoot;  // It comes earlier.
    size_t depth = 0;
    Point point;  // The knobs below are at their guesses.
    std::vector<size_t> children;
    std::optional<double> predicted;  // Both are speed-ups over the default schedule; 0 if it is illegal.
    std::optional<double> measured;   // The best of the trials below it.
    int visits = 0;
  };

  size_t size() const { return nodes_.size(); }
  Node& operator[](size_t node) { return nodes_[node]; }

  // These two add what is missing.
  std::vector<size_t> childrenOf(size_t node, const SearchSpace& space);
  std::vector<size_t> pathTo(const Point& point, const SearchSpace& space);

  void addMeasured(const Point& point, double speedup, const SearchSpace& space);
  // The way to `chosen`, and as much of the rest as is worth keeping.
  std::vector<SearchNodeRow> rows(const Point& chosen, const SearchSpace& space);

 private:
  std::vector<Node> nodes_ = {{}};
};

}  // namespace hone
