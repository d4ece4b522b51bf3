#pragma once

#include "support/error.h"

namespace hone {

template <typename... Args>
void require(bool holds, fmt::format_string<Args...> reason, Args&&... args) {
  if (!holds) {
    throw UserError(reason, std::forward<Args>(args)...);
  }
}

}  // namespace hone
