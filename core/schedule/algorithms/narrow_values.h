#pragma once

#include "schedule/algorithms/narrow.h"

// An attention's second product sums over tokens, so a step for each column of the values would let a masked
// token change the others' results. Instead each token's values have a step of their own, which goes into
// that token's probabilities.
namespace hone {

// Whether it is out[..., i, c] = sum(j) p[..., j, i] * v[..., j, c], with no weights.
bool mixesValues(const Kernel& kernel, const Stage& stage);

Kernel withNarrowValues(const Kernel& kernel, const Stage& stage, Narrowing& done);

}  // namespace hone
