#pragma once

#include <string_view>

namespace hone {

// The bytes of resources/lstm/*.weights.
std::string_view shippedAvx2Weights();
std::string_view shippedAvx512Weights();

// Weights that know only 32 wide registers choose poorly for 16 narrow ones.
inline std::string_view shippedLstmWeights(int vectorBytes) {
  return vectorBytes >= 64 ? shippedAvx512Weights() : shippedAvx2Weights();
}

}  // namespace hone
