#pragma once

#include <span>
#include <vector>

#include "expr/symbol.h"
#include "kernel/kernel.h"

namespace hone {

// Where a variant's sizes come from.
enum class VariantKind : uint8_t {
  Typical,  // The symbols' own estimates. The tuner, the listings and the reports work on this one.
  Sample,
  Added,  // One row, a few or many, so that no size has to make do with a schedule for a far smaller one.
};

// A kernel with open sizes may be compiled several times, each for the sizes that its guard admits.
struct Variant {
  Expr guard = boolean(true);  // Over the kernel's symbols. It affects speed, and never a result.
  SymbolValues sizes;          // The estimates that it is scheduled for.
  VariantKind kind = VariantKind::Typical;

  bool admits(const SymbolValues& others) const { return bindSymbols(guard, others).asInteger() == 1; }
};

// The variants that a kernel may need, the smallest first. A run takes the first whose guard holds, and the
// last has none. One is typical. `samples` are values of the kernel's symbols.
std::vector<Variant> variantsOf(const Kernel& kernel, std::span<const SymbolValues> samples);

}  // namespace hone
