#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

namespace hone {

// Keeps drawing and timing apart, since drawing takes a core, and its caches, from the kernel being timed.
// The tuner may wait a moment for the window; the window never waits.
class DrawGate {
 public:
  // For the window. A refusal is remembered, and endTiming() makes up for it.
  bool tryToBeginDrawing();
  void endDrawing();

  // For the tuner.
  void beginTiming(const std::stop_token& stop);
  [[nodiscard]] bool endTiming();  // True if drawing has begun thereby: the window must be told to draw.

 private:
  std::mutex mutex_;
  std::condition_variable_any drawn_;
  bool timing_ = false;
  bool drawing_ = false;
  bool refused_ = false;
};

}  // namespace hone
