#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "kernel/tensor.h"

namespace hone {

// For each axis, the model's name for its open size, or "". `names` is by the symbol's name.
std::vector<std::string> axisNames(const Shape& shape, const std::map<std::string, std::string>& names);

// As users see an input or output: "f32[batch, 3, ?, ?]". `names` has one for each axis, or is empty.
std::string typeText(const TensorType& type, std::span<const std::string> names);

}  // namespace hone
