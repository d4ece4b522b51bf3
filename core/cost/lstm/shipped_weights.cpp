#include "cost/lstm/shipped_weights.h"

#include "support/embed.h"

HONE_EMBED(kHoneLstmWeights, HONE_EMBEDDED_FILE)

namespace hone {

std::string_view shippedLstmWeights() { return {&kHoneLstmWeightsBegin[0], &kHoneLstmWeightsEnd[0]}; }

}  // namespace hone
