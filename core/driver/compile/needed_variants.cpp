#include "driver/compile/needed_variants.h"

#include <algorithm>

#include "schedule/steps/pack.h"
#include "schedule/steps/split.h"

namespace hone {
namespace {

// Speed is flat over a wide range of blocks, and one that is too large is cut short by the axis's end.
constexpr int64_t kBlockLeeway = 4;
constexpr int64_t kTileLeeway = 2;

bool doesJobOf(const Step& step, const Step& wanted) {
  const auto* split = step.as<SplitStep>();
  const auto* best = wanted.as<SplitStep>();
  if (split == nullptr || best == nullptr) {
    return step == wanted || (step.is<PackStep>() && wanted.is<PackStep>());
  }
  const auto isLargeEnough = [](int64_t size, int64_t ideal) { return kBlockLeeway * size >= ideal; };
  const auto [narrower, wider] = std::minmax(split->sizes.back(), best->sizes.back());
  return split->stage == best->stage && split->axis == best->axis &&
         std::ranges::equal(split->sizes, best->sizes, isLargeEnough) && wider < kTileLeeway * narrower;
}

// Whether it is about as fast at the other's sizes as the other's own schedule.
bool standsInFor(const SketchedVariant& one, const SketchedVariant& other) {
  return !other.mustStay && !one.sketches.empty() &&
         std::ranges::equal(one.sketches[0].guessed().steps, other.sketches[0].guessed().steps, doesJobOf);
}

}  // namespace

std::vector<SketchedVariant> neededVariants(std::vector<SketchedVariant> variants) {
  // A run that passes a variant goes on to the next that admits it.
  const auto nextAdmitting = [&](size_t position) {
    return std::find_if(
        variants.begin() + static_cast<ptrdiff_t>(position) + 1, variants.end(),
        [&](const SketchedVariant& later) { return later.variant.admits(variants[position].variant.sizes); });
  };
  for (size_t i = 0; i + 1 < variants.size();) {
    const auto next = variants.begin() + static_cast<ptrdiff_t>(i) + 1;
    const auto heir = nextAdmitting(i);
    if (heir != variants.end() && standsInFor(*heir, variants[i])) {
      variants.erase(next - 1);
      i -= i > 0 ? 1 : 0;
    } else if (heir == next && standsInFor(variants[i], *next)) {
      variants[i].variant.guard = next->variant.guard;
      variants.erase(next);
    } else {
      ++i;
    }
  }
  return variants;
}

}  // namespace hone
