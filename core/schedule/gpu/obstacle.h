#pragma once

#include <cstdint>
#include <string_view>

#include "kernel/kernel.h"

namespace hone {

// What keeps a kernel on the CPU. It is the same for every GPU.
enum class GpuObstacle : uint8_t { None, OpenShape, Update, Type, Function, Empty, ManyTensors };

GpuObstacle gpuObstacleOf(const Kernel& kernel);
std::string_view describe(GpuObstacle obstacle);  // As in "it has an open dimension".

}  // namespace hone
