#include "cost/lstm/shipped_weights.h"
#include "support/embed.h"

HONE_EMBED(kHoneAvx512Weights, HONE_EMBEDDED_FILE)

namespace hone {

std::string_view shippedAvx512Weights() { return {&kHoneAvx512WeightsBegin[0], &kHoneAvx512WeightsEnd[0]}; }

}  // namespace hone
