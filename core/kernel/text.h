#pragma once

#include <string>
#include <string_view>

#include "kernel/kernel.h"

namespace hone {

// The `.hk` text form:
//
//   kernel 1
//   input a: f32[64, 32]
//   weight b: f32[32, 16]
//   product[i: 64, j: 16] = sum(k: 32) a[i, k] * b[k, j]
//   out[i: 64, j: 16] = max(product[i, j], 0.0)
std::string toText(const Kernel& kernel);
Kernel parseKernel(std::string_view text);  // Throws UserError, naming the line.

}  // namespace hone
