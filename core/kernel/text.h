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
//
// Format 2 adds updates, products, f16, bf16, u64, bitwise operations and more functions, and format 3 the
// estimates of symbols. A kernel's text is the key of its records, so it is written in the first format that
// holds it.
//
//   kernel 3
//   estimate $0: 128
//   input x: f32[$0]
//   out[i: $0] = x[i]
//   update(i: max($0 - 1, 0)) out[i + 1] = out[i] + x[i + 1]
std::string toText(const Kernel& kernel);
Kernel parseKernel(std::string_view text);  // Throws UserError, naming the line.

}  // namespace hone
