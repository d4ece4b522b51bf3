#pragma once

#include <fmt/core.h>

#include <source_location>
#include <stdexcept>
#include <string_view>
#include <utility>

namespace hone {

// Something the user can mend: a bad file, flag or schedule. The message names the cause.
class UserError : public std::runtime_error {
 public:
  template <typename... Args>
  explicit UserError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// A fault in Hone itself.
class InternalError : public std::runtime_error {
 public:
  template <typename... Args>
  explicit InternalError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// Throws InternalError unless `holds`. Unlike assert it stays on, and it does not end the process.
inline void expect(bool holds, std::string_view what,
                   std::source_location where = std::source_location::current()) {
  if (!holds) {
    throw InternalError("expected that {} (in {})", what, where.function_name());
  }
}

}  // namespace hone
