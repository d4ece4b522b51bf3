#pragma once

#include <optional>
#include <string>

#include "kernel/kernel.h"

// Strassen's algorithm, one level deep: a product of matrices of 2 by 2 blocks in seven products, not eight.
namespace hone {

// The stages that replace the product, besides the output.
struct StrassenStages {
  std::string weights;  // [p, k, j]: sums of the weights' blocks, computed at compile time.
  std::string sums;     // [batch..., p, t, k]: sums of the data's blocks, for each pair of rows t.
  std::string product;  // [batch..., p, t, j]
};

// Nothing unless the stage is a float32 product of data with a constant matrix of even sizes, which the
// output reads element by element.
std::optional<StrassenStages> matchStrassen(const Kernel& kernel, const Stage& stage);

// The output's axes become [batch..., t, row, half, j].
Kernel rewriteAsStrassen(const Kernel& kernel, const Stage& stage, const StrassenStages& names);

}  // namespace hone
