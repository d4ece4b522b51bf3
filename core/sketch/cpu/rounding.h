#pragma once

#include <set>

#include "sketch/rules.h"

namespace hone {

// The stages with which `narrow` rounds a product's data. A few rows at a time go through all of them, while
// they are in the level 1 cache.
class RoundingRule {
 public:
  // Nothing unless the product has been narrowed.
  static std::optional<RoundingRule> of(const ScheduleState& state, const std::string& product,
                                        const Target& target);

  const std::string& words() const { return words_.name; }
  std::set<std::string> stagesCovered() const;
  double estimatedCycles() const;
  // With no `place`, they are computed whole.
  void write(SketchWriter& writer, const std::optional<Attachment>& place) const;
  // In place of `write`, for rows [t, a, b], of which those of a few t go together. Returns the loop over
  // those.
  Attachment writeByTiles(SketchWriter& writer) const;

 private:
  RoundingRule(const Kernel& kernel, const RoundedRows& rows, Target target);

  void writeWords(SketchWriter& writer) const;
  void writeStatistics(SketchWriter& writer, const std::optional<Attachment>& place, const Words& rows,
                       const std::string& along) const;

  Target target_;
  bool hasWords_;  // If not, `words_` is only the last of the statistics.
  Stage words_;
  size_t rowAxes_;
  std::vector<Stage> statistics_;
  std::vector<std::string> partials_;  // For each of those, the name that rfactor gives, if it reduces.
  std::optional<Stage> source_;        // A stage that only these read.
  bool inlinesSource_ = false;
};

}  // namespace hone
