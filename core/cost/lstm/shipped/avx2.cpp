#include "cost/lstm/shipped_weights.h"
#include "support/embed.h"

HONE_EMBED(kHoneAvx2Weights, HONE_EMBEDDED_FILE)

namespace hone {

std::string_view shippedAvx2Weights() { return {&kHoneAvx2WeightsBegin[0], &kHoneAvx2WeightsEnd[0]}; }

}  // namespace hone
