#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cost/features.h"

namespace hone {

struct TrainingSample {
  const Features* features = nullptr;
  double throughput = 0;  // Its task's best time over its own; 0 if it failed.
};

// Predicts programs' normalised throughput. One model serves all the tasks of a run. It works on the caller's
// thread alone, so it leaves no thread spinning while a candidate is timed.
class CostModel {
 public:
  virtual ~CostModel() = default;

  // Learns afresh. Throws Cancelled, and is then untrained, once `shouldStop` says so.
  virtual void train(std::span<const TrainingSample> samples, const std::function<bool()>& shouldStop) = 0;
  virtual bool isTrained() const = 0;
  virtual std::vector<double> predict(std::span<const Features* const> programs) = 0;
};

std::vector<std::string> costModelNames();

// Throws UserError, listing the names, if `name` is not among them.
std::unique_ptr<CostModel> makeCostModel(std::string_view name, uint64_t seed);

}  // namespace hone
