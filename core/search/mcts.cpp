#include <algorithm>
#include <cmath>

#include "search/strategy.h"

namespace hone {
namespace {

constexpr size_t kPicks = 3;  // Few, so that the next descents learn from them.
constexpr int kDescents = 16;
constexpr int kMostDescents = 400;
constexpr double kExploration = 0.12;  // In log speed-up.
constexpr double kTrialsToTrust = 1;   // This many below a node count as much as all that is known above it.

// Works on the task's tree for one round. Values are logs of speed-ups.
class Mcts {
 public:
  explicit Mcts(Round& round) : round_(round), task_(round.task()), tree_(task_.tree) {
    for (size_t trial = 0; trial < task_.trials.size(); ++trial) {
      if (const Choice& choice = task_.trials[trial].choice; !choice.stored) {
        passUp(tree_.pathTo(choice.point, task_.space), task_.speedupOf(trial));
      }
    }
    grow();
    for (size_t node = tree_.size(); node-- > 0;) {
      reconsider(node);
    }
  }

  // Returns the leaf that it reaches, which no later descent will; nothing once the tree is spent.
  std::optional<size_t> descend() {
    std::vector<size_t> path{SearchTree::kRoot};
    while (!notes_[SearchTree::kRoot].isSpent) {
      std::vector<size_t> children = expand(path.back());
      if (children.empty()) {
        notes_[path.back()].isSpent = true;
        std::for_each(path.rbegin(), path.rend(), [&](size_t node) {
          ++tree_[node].visits;
          reconsider(node);
        });
        return path.back();
      }
      std::erase_if(children, [&](size_t child) { return notes_[child].isSpent; });
      if (children.empty()) {
        notes_[path.back()].isSpent = true;
        path.resize(1);
        continue;
      }
      const double experience = std::log(tree_[path.back()].visits + 1);
      path.push_back(std::ranges::max(children, {}, [&](size_t child) {
        // A sketch's guess says little of its best, so each gets one descent.
        return std::pair(
            path.size() == 1 && tree_[child].visits == 0,
            notes_[child].value + kExploration * std::sqrt(experience / (tree_[child].visits + 1)));
      }));
    }
    return std::nullopt;
  }

  double valueOf(size_t node) const { return notes_[node].value; }

 private:
  struct Notes {
    double errors = 0;  // The sum over the trials below it of measured less predicted.
    double trials = 0;
    double correction = 0;
    double value = -std::numeric_limits<double>::infinity();  // The best that is expected below it.
    bool isSpent = false;
  };

  void predict(std::vector<size_t> nodes) {
    std::erase_if(nodes, [&](size_t node) { return tree_[node].predicted.has_value(); });
    std::vector<Schedule> schedules(nodes.size());
    std::ranges::transform(nodes, schedules.begin(),
                           [&](size_t node) { return task_.space.scheduleAt(tree_[node].point); });
    for (size_t i = 0; const double speedup : round_.predictSpeedups(schedules)) {
      tree_[nodes[i++]].predicted = speedup;
    }
  }

  void passUp(const std::vector<size_t>& path, double speedup) {
    predict({path.back()});
    notes_.resize(tree_.size());
    tree_[path.back()].measured = speedup;
    notes_[path.back()].isSpent = true;
    const double predicted = tree_[path.back()].predicted.value_or(0);
    for (size_t i = 0; i < path.size() && speedup > 0 && predicted > 0; ++i) {
      notes_[path[i]].errors += std::log(speedup / predicted);
      ++notes_[path[i]].trials;
    }
  }

  // Each new node's correction starts from its parent's.
  void grow() {
    notes_.resize(tree_.size());
    for (; corrected_ < notes_.size(); ++corrected_) {
      Notes& notes = notes_[corrected_];
      notes.correction = (notes.errors + kTrialsToTrust * notes_[tree_[corrected_].parent].correction) /
                         (notes.trials + kTrialsToTrust);
    }
  }

  void reconsider(size_t position) {
    const SearchTree::Node& node = tree_[position];
    Notes& notes = notes_[position];
    notes.value = node.children.empty() && node.measured
                      ? std::log(*node.measured)
                      : std::log(node.predicted.value_or(0)) + notes.correction;
    notes.isSpent |= node.predicted == 0 && node.children.empty();
    if (std::ranges::all_of(node.children,
                            [&](size_t child) { return tree_[child].predicted.has_value(); }) &&
        !node.children.empty()) {
      notes.value =
          notes_[std::ranges::max(node.children, {}, [&](size_t child) { return notes_[child].value; })]
              .value;
    }
  }

  std::vector<size_t> expand(size_t node) {
    std::vector<size_t> children = tree_.childrenOf(node, task_.space);
    predict(children);
    grow();
    std::ranges::for_each(children, [&](size_t child) { reconsider(child); });
    return children;
  }

  Round& round_;
  TuningTask& task_;
  SearchTree& tree_;
  std::vector<Notes> notes_;  // By node.
  size_t corrected_ = 0;
};

}  // namespace

std::vector<Candidate> proposeByMcts(Round& round, size_t count) {
  if (!round.canPredict()) {
    return proposeAtRandom(round, count);
  }
  Mcts search(round);
  std::vector<Candidate> batch;
  for (int descents = 0; batch.empty() && descents < kMostDescents;) {
    std::vector<size_t> leaves;
    for (const int end = descents + kDescents; descents < end; ++descents) {
      if (const std::optional<size_t> leaf = search.descend()) {
        leaves.push_back(*leaf);
      }
    }
    std::ranges::sort(leaves, {}, [&](size_t leaf) { return std::pair(-search.valueOf(leaf), leaf); });
    std::vector<Point> points(leaves.size());
    std::ranges::transform(leaves, points.begin(),
                           [&](size_t leaf) { return round.task().tree[leaf].point; });
    batch = admitFirst(round, inOrderOfTrial(points, round.task()), std::min(count, kPicks), "mcts");
  }
  return batch;
}

}  // namespace hone
