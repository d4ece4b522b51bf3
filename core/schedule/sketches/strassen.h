#pragma once

#include <set>

#include "schedule/sketches/rules.h"
#include "schedule/strassen.h"

namespace hone {

// The data's sums are stored whole. Then each block of columns gets its seven products, and adds them up
// while they are in the cache.
class StrassenRule {
 public:
  StrassenRule(const Kernel& rewritten, StrassenStages names, const Target& target);

  std::set<std::string> stagesCovered() const {
    return {names_.weights, names_.sums, names_.product, output_};
  }
  double estimatedCycles() const;
  void write(SketchWriter& writer) const;

 private:
  Target target_;
  StrassenStages names_;
  Stage product_;
  std::string output_;
  std::string packedWeights_;
  Words batch_;
  int64_t pairs_ = 0;
  int64_t columns_ = 0;
  std::vector<RegisterTile> tiles_;
};

}  // namespace hone
