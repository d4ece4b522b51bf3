#include "target/target.h"

#include <fmt/core.h>

#include <algorithm>

namespace hone {

std::string Target::name() const {
  if (architecture == Architecture::AArch64) {
    return fmt::format("{} (neon)", cpu);
  }
  // A virtual machine may hide extensions that its CPU has, so the CPU's name alone is not enough.
  for (const char* widest : {"avx512f", "avx2", "avx"}) {
    if (std::ranges::count(features, widest) != 0) {
      return fmt::format("{} ({})", cpu, widest);
    }
  }
  return fmt::format("{} (sse)", cpu);
}

}  // namespace hone
