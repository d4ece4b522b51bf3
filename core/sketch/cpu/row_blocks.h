#pragma once

#include <optional>
#include <set>

#include "sketch/rules.h"

namespace hone {

// Two products with stages between them that work row by row, as attention's softmax does. All of them run on
// one block of rows at a time, so what passes between the products stays in the cache.
class RowBlocksRule {
 public:
  static std::optional<RowBlocksRule> match(const Kernel& kernel, const Target& target);

  // The step that skips what a mask hides, where finding that out costs little beside the products.
  std::vector<Step> skippingSteps(const Kernel& kernel) const;
  // The products that may be taken in 16-bit integers, and are large enough to gain by it.
  Words productsToNarrow(const ScheduleState& state) const;
  std::set<std::string> stagesCovered() const;
  void write(SketchWriter& writer) const;

 private:
  bool findRowStages(const Kernel& kernel);
  Attachment writeOutput(SketchWriter& writer, int64_t block) const;

  Target target_;
  Stage output_;
  std::string rowAxis_;  // The output's.
  Stage first_;          // The products.
  Stage second_;
  std::vector<Stage> rowStages_;  // Before the second product. Their last axis is the rows.
  std::vector<Stage> panels_;     // Operands of the products that all rows share.
  std::vector<RegisterTile> firstTiles_;
};

}  // namespace hone
