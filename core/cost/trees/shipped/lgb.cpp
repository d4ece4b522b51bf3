#include "cost/trees/shipped_priors.h"
#include "support/embed.h"

HONE_EMBED(kHoneLightGbmPrior, HONE_EMBEDDED_FILE)

namespace hone {

std::string_view shippedLightGbmPrior() { return {&kHoneLightGbmPriorBegin[0], &kHoneLightGbmPriorEnd[0]}; }

}  // namespace hone
