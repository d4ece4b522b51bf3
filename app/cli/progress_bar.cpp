#include "app/cli/progress_bar.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <string>
#include <utility>

namespace hone::cli {
namespace {

constexpr int kBarCells = 20;
constexpr double kRedrawSeconds = 0.1;
constexpr double kLogSeconds = 2;
constexpr const char* kEraseLine = "\r\x1b[K";

size_t terminalColumns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

ProgressBar::ProgressBar() : onTerminal_(isatty(STDERR_FILENO) == 1) {}

ProgressBar::~ProgressBar() { clear(); }

void ProgressBar::show(std::string_view status, double fraction) {
  if (fraction < 1 && sinceShown_.seconds() < (onTerminal_ ? kRedrawSeconds : kLogSeconds)) {
    return;
  }
  sinceShown_ = {};
  fraction = std::clamp(fraction, 0.0, 1.0);
  const std::string filled(static_cast<size_t>(fraction * kBarCells), '#');
  const std::string line = fmt::format("[{:-<{}}] {:3.0f}% {}", filled, kBarCells, fraction * 100, status);
  if (onTerminal_) {
    // A line that wraps could not be erased.
    std::fprintf(stderr, "%s%s", kEraseLine, line.substr(0, terminalColumns() - 1).c_str());
    drawn_ = true;
  } else {
    std::fprintf(stderr, "%s\n", line.c_str());
  }
}

void ProgressBar::clear() {
  if (std::exchange(drawn_, false)) {
    std::fputs(kEraseLine, stderr);
  }
}

Progress ProgressBar::progress(const std::stop_token& stop) {
  return {stop, [this](std::string_view activity, double fraction) {
            if (fraction < 1) {
              show(activity, fraction);
            }
          }};
}

}  // namespace hone::cli
