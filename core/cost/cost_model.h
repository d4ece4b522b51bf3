#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cost/analysis/features.h"
#include "cost/options.h"
#include "kernel/kernel.h"
#include "schedule/schedule.h"

namespace hone {

struct TrainingSample {
  const Features* features = nullptr;
  double throughput = 0;  // Its task's best time over its own; 0 if it failed.
  int task = 0;           // Any number that one task's samples share. Only they are ranked together.
};

// Predicts programs' normalised throughput. One model serves all the tasks of a run. It works on the caller's
// thread alone, so it leaves no thread spinning while a candidate is timed. One thread may use it at a time.
class CostModel {
 public:
  virtual ~CostModel() = default;

  // What it trains on and predicts from. Throws UserError if the schedule is illegal. Any thread may call it.
  virtual Features describe(const Kernel& kernel, const Schedule& schedule,
                            const FeatureContext& context) const;
  // Such a model needs no trials and lowers nothing.
  virtual bool isPretrained() const { return false; }
  // Its scores are those, and not throughputs, until it has learned what each task's best time is.
  virtual bool scoresRunsPerSecond() const { return isPretrained(); }

  // Learns afresh. Throws Cancelled, and is then untrained, once `shouldStop` says so.
  virtual void train(std::span<const TrainingSample> samples, const std::function<bool()>& shouldStop) = 0;
  virtual bool isTrained() const = 0;
  virtual std::vector<double> predict(std::span<const Features* const> programs) = 0;
  // By name, for each feature that it uses: its share of the splits' gain. Empty while it is untrained.
  virtual std::map<std::string, double> featureImportance() const = 0;
};

std::vector<std::string> costModelNames();
std::vector<std::string> treeModelNames();  // Those that TreeParameters apply to.

// Throws UserError as checkOptions does.
std::unique_ptr<CostModel> makeCostModel(const CostModelOptions& options);

}  // namespace hone
