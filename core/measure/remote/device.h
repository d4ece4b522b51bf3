#pragma once

#include <functional>
#include <span>

#include "runtime/caches.h"
#include "target/target.h"

namespace hone {

class Runner;

// The machine that a runner is on.
struct Device {
  std::string cpu;  // Its target's name, a colon and its model. It is equal only for like machines.
  int cores = 1;
  Target target;  // The one that describes it best.
  hone_caches caches{};
};

Device deviceOf(Runner& runner);

// These start each runner and end it again. They throw Cancelled, or UserError with the command's own
// complaint.
Device probeDevice(const std::string& command, const std::function<bool()>& shouldStop = {});
// It has the fewest cores of any. They must be alike, and able to run `target`.
Device commonDevice(std::span<const std::string> commands, const Target& target,
                    const std::function<bool()>& shouldStop = {});

}  // namespace hone
