#pragma once

#include <string>

namespace hone {

struct Kernel;

// What a library's description says of one of its kernels.
struct KernelLabel {
  std::string name;
  std::string fingerprint;
  double flops = 0;  // Of one call, at the typical sizes.
  bool tuned = false;
  std::string flopsFormula;  // The text of flopsFormulaOf; empty for a routine.
  bool isFallback = false;   // Only the fallback graph calls it.
};

// Tells whether a library's kernel is a given model's. It covers stages and shapes, not weights.
std::string fingerprintOf(const Kernel& kernel);

}  // namespace hone
