#include "support/log.h"

#include <spdlog/sinks/stdout_sinks.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <map>
#include <mutex>
#include <sstream>
#include <vector>

#include "support/error.h"

namespace hone {
namespace {

// In LogLevel's order, which up to `error` is also spdlog's.
constexpr std::array<std::string_view, 6> kLevelNames = {"trace", "debug", "info", "warning", "error", "off"};

using Levels = std::map<std::string, LogLevel, std::less<>>;  // By module; "" stands for the rest.

LogLevel levelNamed(std::string_view name) {
  const auto* found = std::ranges::find(kLevelNames, name == "warn" ? "warning" : name);
  if (found == kLevelNames.end()) {
    throw UserError("'{}' is not a log level; use trace, debug, info, warning, error or off", name);
  }
  return static_cast<LogLevel>(found - kLevelNames.begin());
}

Levels parseLevels(std::string_view text) {
  Levels levels = {{"", LogLevel::Warning}};
  std::istringstream stream{std::string(text)};
  for (std::string item; std::getline(stream, item, ',');) {
    std::erase(item, ' ');
    std::ranges::transform(item, item.begin(), [](unsigned char letter) { return std::tolower(letter); });
    if (const size_t equals = item.find('='); equals != std::string::npos) {
      levels[item.substr(0, equals)] = levelNamed(item.substr(equals + 1));
    } else if (!item.empty()) {
      levels[""] = levelNamed(item);
    }
  }
  return levels;
}

struct LogState {
  LogState() {
    standardError.set_pattern("%H:%M:%S.%e %l %n: %v");
    try {
      const char* wanted = std::getenv("HONE_LOG");
      levels = parseLevels(wanted == nullptr ? "" : wanted);
    } catch (const UserError& error) {
      print(LogLevel::Warning, "log", fmt::format("HONE_LOG is ignored: {}", error.what()));
    }
  }

  void print(LogLevel level, std::string_view module, std::string_view message) {
    standardError.log({module, static_cast<spdlog::level::level_enum>(level), message});
  }

  std::mutex mutex;
  Levels levels = parseLevels("");
  std::vector<const LogListener*> listeners;
  spdlog::sinks::stderr_sink_st standardError;
};

LogState& logState() {
  static LogState state;
  return state;
}

}  // namespace

void Logger::write(LogLevel level, fmt::string_view format, fmt::format_args args) const {
  LogState& state = logState();
  const std::lock_guard lock(state.mutex);
  const auto own = state.levels.find(module_);
  const bool asked = level >= (own == state.levels.end() ? state.levels.at("") : own->second);
  const auto wants = [&](const LogListener* listener) { return asked || level >= listener->least_; };
  if (!asked && std::ranges::none_of(state.listeners, wants)) {
    return;
  }
  const std::string message = fmt::vformat(format, args);
  if (asked) {
    state.print(level, module_, message);
  }
  for (const LogListener* listener : state.listeners) {
    if (wants(listener)) {
      listener->receive_(level, module_, message);
    }
  }
}

void setLogLevels(std::string_view levels) {
  const std::lock_guard lock(logState().mutex);
  logState().levels = parseLevels(levels);
}

LogListener::LogListener(LogLevel least, Receiver receive) : least_(least), receive_(std::move(receive)) {
  const std::lock_guard lock(logState().mutex);
  logState().listeners.push_back(this);
}

LogListener::~LogListener() {
  const std::lock_guard lock(logState().mutex);
  std::erase(logState().listeners, this);
}

}  // namespace hone
