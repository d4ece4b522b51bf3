#include "cost/trees/shipped_priors.h"
#include "support/embed.h"

HONE_EMBED(kHoneXgboostPrior, HONE_EMBEDDED_FILE)

namespace hone {

std::string_view shippedXgboostPrior() { return {&kHoneXgboostPriorBegin[0], &kHoneXgboostPriorEnd[0]}; }

}  // namespace hone
