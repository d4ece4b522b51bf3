#pragma once

#include <span>
#include <string>

#include "kernel/tensor.h"

namespace hone {

// As users see an input or output: "f32[batch, 3, ?, ?]". `names` has one for each axis, or is empty.
std::string typeText(const TensorType& type, std::span<const std::string> names);

}  // namespace hone
