#include "ops/operator.h"

namespace hone {

std::vector<Operator> signalOperators() { return {}; }

}  // namespace hone
