#include "ops/operator.h"

namespace hone {

std::vector<Operator> indexingOperators() { return {}; }

}  // namespace hone
