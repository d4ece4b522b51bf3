#pragma once

#include <set>

#include "schedule/state.h"
#include "sketch/writer.h"

namespace hone {

// A GPU schedule as it is being written. Which stages there are depends on the decisions, so the steps that
// rewrite the kernel are applied on the way.
struct Draft {
  SketchWriter& writer;
  ScheduleState state;
  const Gpu& gpu;
  std::set<std::string> placed;  // The stages that have their steps.
  double cycles = 0;

  const Kernel& kernel() const { return state.kernel(); }
  void rewrite(const Step& step);
  // Returns the name of the one axis that these neighbours become.
  std::string fuse(const std::string& stage, size_t firstAxis, size_t endAxis);
  // A cache_read, laid out by those of `axes` that the read follows. Returns the copy.
  std::string copy(const std::string& stage, const std::string& tensor, const Words& axes);
};

}  // namespace hone
