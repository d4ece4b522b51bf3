#pragma once

#include <vector>

#include "driver/model/variants.h"
#include "sketch/sketch.h"

namespace hone {

struct SketchedVariant {
  Variant variant;
  std::vector<Sketch> sketches;  // The first gives its default schedule, if it can have one.
  bool mustStay = false;         // It is the typical one, or has a schedule other than its default.
};

// Without those whose default schedule is much like a neighbour's. That neighbour takes over their sizes, so
// its guard may be wider than before. The order is that of Task::variants.
std::vector<SketchedVariant> neededVariants(std::vector<SketchedVariant> variants);

}  // namespace hone
