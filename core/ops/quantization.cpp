#include "ops/operator.h"

namespace hone {

std::vector<Operator> quantizationOperators() { return {}; }

}  // namespace hone
