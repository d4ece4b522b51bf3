#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernel/kernel.h"

namespace hone {

// What makes kernels want the same schedule: the loops of their busiest stage.
class KernelOutline {
 public:
  KernelOutline() = default;
  explicit KernelOutline(const Kernel& kernel);

  // The doublings and halvings between their extents. Unset if they are of different kinds.
  std::optional<double> distanceTo(const KernelOutline& other) const;

 private:
  std::string kind_;
  std::vector<double> logExtents_;
};

}  // namespace hone
