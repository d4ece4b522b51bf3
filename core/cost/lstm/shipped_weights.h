#pragma once

#include <string_view>

namespace hone {

// The bytes of resources/lstm.weights.
std::string_view shippedLstmWeights();

}  // namespace hone
