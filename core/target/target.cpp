#include "target/target.h"

#include <fmt/core.h>

#include <algorithm>

namespace hone {

bool Target::has(std::string_view feature) const { return std::ranges::count(features, feature) != 0; }

std::string Target::name() const {
  if (architecture == Architecture::AArch64) {
    return fmt::format("{} (neon)", cpu);
  }
  // A virtual machine may hide extensions that its CPU has, so the CPU's name alone is not enough.
  for (const char* widest : {"avx512f", "avx2", "avx"}) {
    if (has(widest)) {
      return fmt::format("{} ({})", cpu, widest);
    }
  }
  return fmt::format("{} (sse)", cpu);
}

}  // namespace hone
