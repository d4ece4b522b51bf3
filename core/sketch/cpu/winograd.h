#pragma once

#include <set>

#include "schedule/algorithms/winograd.h"
#include "sketch/cpu/rounding.h"
#include "sketch/cpu/shared_packing.h"
#include "sketch/rules.h"

namespace hone {

// The stages of `rewriteAsWinograd`: a block of tiles is transformed, multiplied and transformed back while
// it is in cache.
class WinogradRule {
 public:
  WinogradRule(const ScheduleState& state, WinogradStages names, const Target& target,
               const Schedule& packedLike);

  std::set<std::string> stagesCovered() const;
  double estimatedCycles() const;
  void write(SketchWriter& writer) const;

 private:
  static void writeTransform(SketchWriter& writer, const std::string& second, const Words& secondLoops,
                             const std::string& first, const Words& firstLoops,
                             const std::string& vectorLoop);

  Target target_;
  WinogradStages names_;
  Stage product_;
  std::optional<Stage> padding_;  // A stage that only the input's transform reads, and that only moves data.
  std::optional<RoundingRule> rounding_;
  std::string output_;
  std::string packedWeights_;
  int64_t tileCount_;
  int64_t points_;  // Of one tile's transform.
  int64_t inputChannels_;
  int64_t inputWords_;  // What the product reads of those.
  int64_t outputChannels_;
  std::optional<SharedPacking> packing_;
  std::vector<RegisterTile> tiles_;
};

}  // namespace hone
