#pragma once

#include <vector>

#include "plan/weights.h"

namespace hone {

// A language model often uses one matrix as its embedding and, transposed, as its last layer. Where a block's
// source is an earlier one transposed or widened from 16 bits, this makes the block a preparation of that
// one. Values are compared, since it may be the exporter or a pass that made the second copy.
void tieWeights(std::vector<WeightBlock>& blocks);

}  // namespace hone
