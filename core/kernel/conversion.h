#pragma once

#include "kernel/tensor.h"

namespace hone {

// A product that multiplies each weight no more often than this waits on memory, so its weights are best kept
// narrow, and widened as they are loaded.
inline constexpr double kRowsThatWaitOnWeights = 32;

// A new tensor, even if the type is the same, with each element converted as by a cast.
Tensor converted(const Tensor& tensor, DType to);

// A float16 or bfloat16 tensor as float32, and any other as it is.
Tensor widened(const Tensor& tensor);

}  // namespace hone
