#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "cost/features.h"
#include "search/space.h"

namespace hone {

// A schedule that is ready to be measured.
struct Candidate {
  Point point;
  Schedule schedule;
  uint64_t key = 0;  // A hash of the schedule's text.
  Features features;
  std::string origin;
  std::optional<double> predicted;
};

struct Trial {
  Candidate candidate;
  std::string failure;  // Empty if it ran and gave the right result.
  std::string detail;
  double seconds = 0;  // When it was last timed.
  // Comparable among a task's trials, unlike `seconds`: it comes from timing each beside the champion.
  double relativeTime = 0;
  bool wasRetimed = false;
  int64_t row = 0;  // In the database.

  bool isValid() const { return failure.empty(); }
};

// One kernel to tune, and all that is known of it so far.
struct TuningTask {
  std::string name;
  std::shared_ptr<const Kernel> kernel;
  int weight = 1;  // How often the model runs it.
  SearchSpace space;

  std::vector<Trial> trials;            // The first is the default schedule.
  std::optional<size_t> champion;       // The first valid trial, until another beats it in a confirmation.
  std::unordered_set<uint64_t> closed;  // The keys of schedules that were measured or refused.
  std::vector<Candidate> reserve;       // Lowered in earlier rounds and not yet measured.
  std::vector<double> history;          // The champion's relative time after each round of search.
  int rounds = 0;
  bool isExhausted = false;
  int64_t row = 0;  // In the database.

  // Side by side, at the last confirmation.
  double championSeconds = 0;
  std::optional<double> defaultSeconds;

  std::vector<size_t> fastestFirst() const;  // The valid trials.
  // The champion's time over this trial's; 0 if it failed.
  double throughputOf(const Trial& trial) const;
  // Its part of the model's time.
  double weightedSeconds() const { return weight * championSeconds; }
};

}  // namespace hone
