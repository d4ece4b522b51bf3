#include "views/tuning/draw_gate.h"

#include <utility>

namespace hone {
namespace {

// A window that is busy for longer must not hold up the run.
constexpr std::chrono::milliseconds kLongestWait{500};

}  // namespace

bool DrawGate::tryToBeginDrawing() {
  const std::lock_guard lock(mutex_);
  refused_ = timing_;
  drawing_ = !timing_;
  return drawing_;
}

void DrawGate::endDrawing() {
  const std::lock_guard lock(mutex_);
  drawing_ = false;
  drawn_.notify_all();
}

void DrawGate::beginTiming(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  drawn_.wait_for(lock, stop, kLongestWait, [this] { return !drawing_; });
  drawing_ = false;
  timing_ = true;
}

bool DrawGate::endTiming() {
  const std::lock_guard lock(mutex_);
  timing_ = false;
  drawing_ = std::exchange(refused_, false);
  return drawing_;
}

}  // namespace hone
