#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_set>

#include "cost/cost_model.h"
#include "search/task.h"
#include "store/rows.h"
#include "support/progress.h"

namespace hone {

// Adds its own lifetime to a total.
class PhaseTimer {
 public:
  explicit PhaseTimer(double& total) : total_(total) {}
  ~PhaseTimer() { total_ += clock_.seconds(); }
  PhaseTimer(const PhaseTimer&) = delete;
  PhaseTimer& operator=(const PhaseTimer&) = delete;

 private:
  double& total_;
  Stopwatch clock_;
};

// What a search works with while it chooses one batch of one task's candidates. It never gets the same
// schedule twice, nor one that was measured before. Any call may throw Cancelled.
class Round {
 public:
  struct Tools {
    const Target& target;
    int threads;
    CostModel& model;
    Random& random;
    std::function<bool()> shouldStop;
  };

  // `effortSeconds` is how long choosing may take before it costs more than it saves.
  Round(TuningTask& task, Tools tools, double effortSeconds);

  TuningTask& task() const { return task_; }
  Random& random() const { return tools_.random; }
  RoundRow& row() { return row_; }
  bool hasTimeLeft() const { return clock_.seconds() < effortSeconds_; }
  bool canPredict() const { return tools_.model.isTrained(); }

  // Unset if the schedule is not new, or if `lower` refuses it.
  std::optional<Candidate> admit(const Point& point, std::string_view origin);
  // Unset if the space seems to hold no more.
  std::optional<Candidate> sample();
  // The task's unmeasured candidates from earlier rounds.
  std::vector<Candidate> takeReserve();

  // Sets each one's score, if the cost model is trained.
  void predict(std::span<Candidate> candidates);

 private:
  TuningTask& task_;
  Tools tools_;
  FeatureContext featureContext_;
  double effortSeconds_;
  Stopwatch clock_;
  RoundRow row_;
  std::unordered_set<uint64_t> admitted_;
};

}  // namespace hone
