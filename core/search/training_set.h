#pragma once

#include <functional>
#include <optional>
#include <span>

#include "cost/cost_model.h"
#include "search/task.h"

namespace hone {

// What the cost model learns from. It has a fixed capacity, so that neither memory nor training's share of
// the time grows with the run.
class TrainingSet {
 public:
  static constexpr size_t kCapacity = 2000;

  struct Lesson {
    size_t task = 0;
    std::optional<size_t> trial;  // If it is this run's, whose time may yet be corrected.
    double relativeTime = 0;      // Otherwise. Infinite for one that timed out.
    Features features;
  };

  // Once the set is full, this takes a random lesson's place.
  void add(Lesson lesson, Random& random);

  // Does nothing unless enough has been added since the last time.
  void teach(CostModel& model, std::span<const TuningTask> tasks, const std::function<bool()>& shouldStop);

 private:
  std::vector<Lesson> lessons_;
  size_t newLessons_ = 0;
};

}  // namespace hone
