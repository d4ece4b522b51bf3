#pragma once

#include <string>
#include <vector>

#include "kernel/tensor.h"

namespace hone::testing {

struct RandomModel {
  std::string text;                       // For modelBytes.
  std::vector<std::vector<Tensor>> runs;  // Sets of inputs. They differ in shape if a dimension is open.
};

// Convolution chains, products, reductions, movement, indexing and nested control flow. Every result is a
// continuous function of the float inputs, so that rounding cannot flip it.
RandomModel randomModel(unsigned seed);

}  // namespace hone::testing
