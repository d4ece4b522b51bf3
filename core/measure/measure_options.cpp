#include "measure/measure_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "support/error.h"

namespace hone {
namespace {

constexpr std::array<std::string_view, 3> kCacheStateNames = {"model", "warm", "cold"};

}  // namespace

std::string_view nameOf(CacheState state) { return kCacheStateNames[static_cast<size_t>(state)]; }

CacheState cacheStateNamed(std::string_view name) {
  const auto* found = std::ranges::find(kCacheStateNames, name);
  if (found == kCacheStateNames.end()) {
    throw UserError("there is no cache state '{}'; the choices are {}", name,
                    fmt::join(kCacheStateNames, ", "));
  }
  return static_cast<CacheState>(found - kCacheStateNames.begin());
}

}  // namespace hone
