#include "ops/operator.h"

namespace hone {

std::vector<Operator> attentionOperators() { return {}; }

}  // namespace hone
