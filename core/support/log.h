#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <functional>
#include <string_view>
#include <utility>

namespace hone {

enum class LogLevel : uint8_t { Trace, Debug, Info, Warning, Error, Off };

// One module's lines, for any thread: `constexpr Logger kLog("search");`, then `kLog.debug("{} left", n)`.
// They go to standard error from the level that HONE_LOG gives the module, and to every LogListener.
class Logger {
 public:
  explicit constexpr Logger(std::string_view module) : module_(module) {}

  template <typename... Args>
  void trace(fmt::format_string<Args...> format, Args&&... args) const {
    write(LogLevel::Trace, format, fmt::make_format_args(args...));
  }
  template <typename... Args>
  void debug(fmt::format_string<Args...> format, Args&&... args) const {
    write(LogLevel::Debug, format, fmt::make_format_args(args...));
  }
  template <typename... Args>
  void info(fmt::format_string<Args...> format, Args&&... args) const {
    write(LogLevel::Info, format, fmt::make_format_args(args...));
  }
  template <typename... Args>
  void warning(fmt::format_string<Args...> format, Args&&... args) const {
    write(LogLevel::Warning, format, fmt::make_format_args(args...));
  }
  template <typename... Args>
  void error(fmt::format_string<Args...> format, Args&&... args) const {
    write(LogLevel::Error, format, fmt::make_format_args(args...));
  }

 private:
  void write(LogLevel level, fmt::string_view format, fmt::format_args args) const;

  std::string_view module_;
};

// Replaces the levels that were read from HONE_LOG, in its form: "info,search=debug,measure=trace". A bare
// level is for every other module; without one it is `warning`. Throws UserError on an unknown level.
void setLogLevels(std::string_view levels);

// While it lives, it gets every line from `least` up, and those that HONE_LOG asks for. `receive` runs on the
// thread that logs, one call at a time, and must not log.
class LogListener {
 public:
  using Receiver = std::function<void(LogLevel level, std::string_view module, std::string_view message)>;

  LogListener(LogLevel least, Receiver receive);
  ~LogListener();
  LogListener(const LogListener&) = delete;
  LogListener& operator=(const LogListener&) = delete;

 private:
  friend class Logger;

  LogLevel least_;
  Receiver receive_;
};

}  // namespace hone
