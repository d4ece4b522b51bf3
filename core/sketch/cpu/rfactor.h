#pragma once

#include <set>

#include "sketch/rules.h"

namespace hone {

// Reductions whose operands are contiguous along the reduction: dot products, sums and maxima of rows. Each
// keeps a partial result for each lane, and for each thread's block if there are few rows. If all the stages
// work row by row, as a softmax's do, they are computed together, a few rows at a time.
class RfactorRule {
 public:
  RfactorRule(const Kernel& kernel, const Target& target);

  bool applies() const { return !reductions_.empty(); }
  // Whether vectors along the result would be gathered element by element, or stay mostly empty.
  bool isPreferred() const { return isPreferred_; }
  std::set<std::string> stagesCovered() const;
  void write(SketchWriter& writer) const;

 private:
  struct Reduction {
    std::string name;
    std::vector<Step> fusions;  // They make one axis of the contiguous ones.
    std::string axis;
    int64_t length = 0;
    Stage partial;  // Of the first rfactor, as its names go.
    Stage folded;   // Of the second, which adds up the vectors.
    Stage total;
  };

  // Results that are summed side by side.
  struct SharedRows {
    std::string axis;
    int64_t count = 1;
  };

  static std::optional<SharedRows> sharedRowsOf(const Stage& partial, const Axis& last);
  void addReduction(const Kernel& kernel, const Stage& stage);
  void writeAlone(SketchWriter& writer, const Reduction& reduction) const;
  void writeReduction(SketchWriter& writer, const Reduction& reduction, const SharedRows& rows,
                      const std::optional<Attachment>& place) const;

  Target target_;
  std::vector<Reduction> reductions_;
  std::vector<Stage> stages_;      // Those that run, if they are computed together.
  std::optional<size_t> rowAxis_;  // Set if they are.
  std::string partAxis_;           // The output's first, if it stacks several results. `stages_` lacks it.
  double cycles_ = 0;
  bool isPreferred_ = false;
};

// For each reduction that is not `taken` and has too few results to share among threads, a step that cuts it
// into blocks. A product's weights are better left whole, so those get one only if `takesProducts`.
std::vector<Step> blockingSteps(const Kernel& kernel, const Target& target,
                                const std::set<std::string>& taken, bool takesProducts);

}  // namespace hone
