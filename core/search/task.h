#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "cost/analysis/features.h"
#include "search/kernel_outline.h"
#include "search/search_tree.h"

namespace hone {

// A schedule in few bytes, since a run remembers every one that it has measured.
struct Choice {
  Point point;
  // Only for a stored schedule that no point of today's space gives; `point` is then the closest.
  std::shared_ptr<const Schedule> stored;
};

inline constexpr const char* kDefaultOrigin = "default";

// A schedule that is ready to be measured.
struct Candidate {
  Choice choice;
  uint64_t key = 0;  // See keyOf.
  Features features;
  const char* origin = "";
  std::optional<double> predicted;
};

struct Trial {
  Choice choice;
  bool failed = false;
  // Comparable among a task's trials, unlike seconds: it comes from timing each beside the champion.
  double relativeTime = 0;
  double evidence = 0;  // The weight of the confirmations behind `relativeTime`.
  int64_t row = 0;      // In the database.
};

constexpr size_t kDefaultTrial = 0;

// One kernel to tune, and all that is known of it so far.
struct TuningTask {
  TuningTask(std::string taskName, std::shared_ptr<const Kernel> taskKernel, int uses, SearchSpace schedules);

  std::string name;
  std::shared_ptr<const Kernel> general;  // With its symbols: what is built and timed.
  std::shared_ptr<const Kernel> kernel;   // At their estimates: what cost models see, and records go by.
  int weight;                             // How often the model runs it.
  bool isTypical = true;                  // If not, it is a variant for another sample's sizes.
  SearchSpace space;
  double flops;
  KernelOutline outline;
  double leastSeconds = 0;  // That the machine's arithmetic and memory allow; 0 if that is unknown.

  std::vector<Trial> trials;
  std::optional<size_t> champion;       // The first valid trial, until another beats it in a confirmation.
  size_t trialsAtLastGain = 0;          // When the champion last changed.
  std::unordered_set<uint64_t> closed;  // The keys of schedules that were measured or refused.
  std::vector<Choice> inherited;        // Earlier runs' best, to be measured first.
  std::vector<Candidate> population;    // What evolution has bred and not yet measured.
  SearchTree tree;                      // What beam search or MCTS has looked at.
  std::vector<double> history;          // The champion's relative time after each round of search.
  double secondsPerAdmission = 0;       // What lowering and features cost, as lately measured.
  int rounds = 0;
  bool isExhausted = false;
  int64_t row = 0;  // In the database.

  // A relative time of 1, at the fastest that the machine has been seen to run this task.
  double unitSeconds = 0;

  Schedule scheduleOf(const Choice& choice) const {
    return choice.stored ? *choice.stored : space.scheduleAt(choice.point);
  }
  std::vector<size_t> fastestFirst() const;  // The valid trials.
  // The champion's time over this one.
  double throughputOf(double relativeTime) const {
    return trials[champion.value()].relativeTime / relativeTime;
  }
  // Over the default schedule, or the first that worked; 0 if it failed.
  double speedupOf(size_t trial) const {
    const Trial& first = trials[kDefaultTrial];
    return trials[trial].failed ? 0 : (first.failed ? 1 : first.relativeTime) / trials[trial].relativeTime;
  }
  double secondsOf(size_t trial) const { return unitSeconds * trials[trial].relativeTime; }
  double championSeconds() const { return champion ? secondsOf(*champion) : 0; }
  int typicalWeight() const { return isTypical ? weight : 0; }  // What the reported sums go by.
  // Its part of the model's time.
  double weightedSeconds() const { return weight * championSeconds(); }
};

uint64_t keyOf(const Schedule& schedule);
int countTrials(std::span<const TuningTask> tasks);

}  // namespace hone
