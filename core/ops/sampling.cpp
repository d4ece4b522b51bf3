#include "ops/operator.h"

namespace hone {

std::vector<Operator> samplingOperators() { return {}; }

}  // namespace hone
