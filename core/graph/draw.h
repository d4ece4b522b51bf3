#pragma once

#include <optional>

#include "graph/attributes.h"

namespace hone {

// Gives an i64 scalar that is new each time: the key from which one tensor of random numbers follows. It is
// the next key of the attribute "stream", under the attribute "seed" or else the session's seed.
inline constexpr std::string_view kDrawOp = "Draw";

inline std::optional<int64_t> ownSeedOf(const Node& draw) {
  return draw.attributes.contains("seed") ? std::optional(integerOf(draw.attributes, "seed")) : std::nullopt;
}

}  // namespace hone
