#include "plan/branches.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <span>
#include <unordered_map>

#include "expr/symbol.h"
#include "expr/traverse.h"
#include "graph/control.h"
#include "graph/storage.h"
#include "kernel/symbols.h"

namespace hone {
namespace {

// Work is counted in the points of a kernel's stages, of which a core does about 16 in a cycle.
// A product of this size has weights that fit one core's level 2 cache.
constexpr double kLargestSmallKernel = 200'000;
// With such weights, a loop's step may take a batch of this many rows. Threads that share out each step of
// that wait on each other so often that they save only a part of its time.
constexpr double kRowsOfStep = 32;
constexpr double kLargerKernels = 16;
constexpr double kSavedBySharingSteps = 0.3;
constexpr double kWorkOfCall = 500;
// Starting another thread, and moving its operands and results between the caches.
constexpr double kWorkOfThreads = 80'000;
constexpr double kTypicalIterations = 16;
// In nodes other than inputs and constants. It keeps the search linear.
constexpr size_t kLongestGroup = 128;

// The most that each open extent may be, for some kernels to be small.
using ExtentLimits = std::vector<std::pair<Expr, int64_t>>;

struct Work {
  double points = 0;
  ExtentLimits limits;
  double savedAlone = 0;  // By threads within its kernels, which a branch goes without.
};

bool isGiven(const Node& node) { return node.op == kInputOp || node.op == kConstantOp; }

void tighten(ExtentLimits& limits, const ExtentLimits& more) {
  for (const auto& [extent, most] : more) {
    const auto known = std::ranges::find(limits, extent, &ExtentLimits::value_type::first);
    if (known == limits.end()) {
      limits.emplace_back(extent, most);
    } else {
      known->second = std::min(known->second, most);
    }
  }
}

std::optional<Work> workOfKernel(const KernelCall& call, double scale, bool isInLoop) {
  Substitution values;
  for (size_t i = 0; const Expr& own : symbolsOf(*call.kernel)) {
    values[own->name] = call.symbolValues[i++];
  }
  Work work{kWorkOfCall};
  std::vector<Expr> open;
  size_t degree = 1;
  const auto addNest = [&](const std::vector<Axis>& axes) {
    const size_t before = open.size();
    double points = 1;
    for (const Axis& axis : axes) {
      const Expr extent = substitute(axis.extent, values);
      points *= static_cast<double>(std::max<int64_t>(typicalExtent(extent), 0));
      if (hasSymbols(extent)) {
        open.push_back(extent);
      }
    }
    work.points += points;
    degree = std::max(degree, open.size() - before);
  };
  for (const Stage& stage : call.kernel->stages) {
    addNest(stage.allAxes());
    if (stage.update) {
      addNest(stage.update->axes);
    }
  }
  double weights = 0;
  for (const Parameter& parameter : call.kernel->parameters) {
    weights += parameter.isWeight ? static_cast<double>(parameter.type.elementCount()) : 0;
  }
  const double largest =
      kLargestSmallKernel * (isInLoop && weights <= kLargestSmallKernel ? kRowsOfStep : scale);
  if (work.points > largest) {
    return std::nullopt;
  }
  work.savedAlone = work.points > kLargestSmallKernel ? kSavedBySharingSteps * work.points : 0;
  const double growth = std::pow((work.savedAlone > 0 ? largest : kLargestSmallKernel) / work.points,
                                 1 / static_cast<double>(degree));
  for (const Expr& extent : open) {
    tighten(work.limits, {{extent, std::llround(growth * static_cast<double>(typicalExtent(extent)))}});
  }
  return work;
}

// Nothing for a node that is large, or that a branch may not hold. One that fails on its own thread is run
// again on the caller's, so it must change nothing but its results.
std::optional<Work> workOf(const Node& node, double scale, bool isInLoop = false) {
  if (node.op == kKernelOp) {
    return workOfKernel(node.call(), scale, isInLoop);
  }
  if (node.op != kLoopOp || !node.defines().empty()) {
    const bool runsNothing = isGiven(node) || isView(node) || node.op == kResultOp || node.op == kConcatOp;
    return runsNothing ? std::optional(Work()) : std::nullopt;
  }
  Work work;
  for (const NodePtr& inner : node.subgraphs()[0]->nodes()) {
    const std::optional<Work> own = workOf(*inner, scale, true);
    if (!own) {
      return std::nullopt;
    }
    work.points += own->points;
    work.savedAlone += own->savedAlone;
    tighten(work.limits, own->limits);
  }
  const auto stacked = std::span(node.control().resultTypes).subspan(carriedCount(node));
  const double iterations =
      stacked.empty() ? kTypicalIterations : static_cast<double>(typicalExtent(stacked[0].shape[0]));
  work.points *= iterations;
  work.savedAlone *= iterations;
  return work;
}

struct Item {
  size_t position = 0;  // In Graph::nodes().
  std::optional<Work> work;
  std::vector<size_t> operands;  // Among the items.
};

// The branches of a run of items, as it grows.
class Window {
 public:
  Window(const std::vector<Item>& items, size_t first) : items_(items), first_(first) {}

  size_t end() const { return first_ + leaders_.size(); }
  bool canGrow() const {
    return end() < items_.size() && items_[end()].work && leaders_.size() < kLongestGroup;
  }

  void grow() {
    const Item& item = items_[end()];
    const size_t self = leaders_.emplace_back(leaders_.size());
    points_.push_back(item.work.value().points);
    total_ += points_[self];
    savedAlone_ += item.work.value().savedAlone;
    for (size_t operand : item.operands) {
      if (const size_t other = operand < first_ ? self : leaderOf(operand); other != self) {
        points_[self] += points_[other];
        leaders_[other] = self;
      }
    }
    longest_ = std::max(longest_, points_[self]);
  }

  // What a second thread would save.
  double gain() const { return total_ - std::max(longest_, total_ / 2) - kWorkOfThreads - savedAlone_; }

  size_t leaderOf(size_t item) {
    size_t at = item - first_;
    while (leaders_[at] != at) {
      at = leaders_[at] = leaders_[leaders_[at]];
    }
    return at;
  }

 private:
  const std::vector<Item>& items_;
  size_t first_;
  std::vector<size_t> leaders_;
  std::vector<double> points_;  // Of each leader's branch.
  double total_ = 0;
  double savedAlone_ = 0;
  double longest_ = 0;
};

std::vector<Item> itemsOf(const Graph& graph, double scale) {
  std::vector<Item> items;
  std::unordered_map<NodeId, size_t> itemOf;
  for (size_t position = 0; position < graph.nodes().size(); ++position) {
    const Node& node = *graph.nodes()[position];
    if (isGiven(node)) {
      continue;
    }
    itemOf[node.id] = items.size();
    items.push_back({position, workOf(node, scale)});
    for (NodeId input : node.inputs) {
      if (const auto operand = itemOf.find(input); operand != itemOf.end()) {
        items.back().operands.push_back(operand->second);
      }
    }
  }
  return items;
}

BranchGroup groupOf(const Graph& graph, const std::vector<Item>& items, size_t first, size_t end) {
  Window window(items, first);
  while (window.end() < end) {
    window.grow();
  }
  BranchGroup group{items[first].position, items[end - 1].position + 1, {}, boolean(true)};
  std::map<size_t, size_t> branchOf;
  ExtentLimits limits;
  for (size_t item = first; item < end; ++item) {
    const size_t branch = branchOf.try_emplace(window.leaderOf(item), branchOf.size()).first->second;
    group.branches.resize(branchOf.size());
    group.branches[branch].push_back(graph.nodes()[items[item].position]->id);
    tighten(limits, items[item].work.value().limits);
  }
  for (const auto& [extent, most] : limits) {
    group.isSmall = both(group.isSmall, lessEqual(extent, most));
  }
  return group;
}

}  // namespace

std::vector<BranchGroup> findBranchGroups(const Graph& graph, Branching branching) {
  if (branching == Branching::None) {
    return {};
  }
  const std::vector<Item> items = itemsOf(graph, branching == Branching::Larger ? kLargerKernels : 1);
  // For the items from each on: the most that groups can gain, and the end of the one that starts there.
  std::vector<double> gains(items.size() + 1);
  std::vector<size_t> ends(items.size());
  for (size_t first = items.size(); first-- > 0;) {
    gains[first] = gains[first + 1];
    for (Window window(items, first); window.canGrow();) {
      window.grow();
      if (window.gain() > 0 && window.gain() + gains[window.end()] > gains[first] + 1) {
        gains[first] = window.gain() + gains[window.end()];
        ends[first] = window.end();
      }
    }
  }
  std::vector<BranchGroup> groups;
  for (size_t first = 0; first < items.size(); first = std::max(first + 1, ends[first])) {
    if (ends[first] != 0) {
      groups.push_back(groupOf(graph, items, first, ends[first]));
    }
  }
  return groups;
}

}  // namespace hone
