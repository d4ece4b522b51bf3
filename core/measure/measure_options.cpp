#include "measure/measure_options.h"

#include <array>

namespace hone {
namespace {

constexpr std::array<std::string_view, 3> kCacheStateNames = {"model", "warm", "cold"};

}  // namespace

std::string_view nameOf(CacheState state) { return kCacheStateNames[static_cast<size_t>(state)]; }

}  // namespace hone
