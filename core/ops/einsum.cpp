#include "ops/operator.h"

namespace hone {

std::vector<Operator> einsumOperators() { return {}; }

}  // namespace hone
