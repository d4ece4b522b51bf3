#include "kernel/conversion.h"

#include <algorithm>

namespace hone {

Tensor converted(const Tensor& tensor, DType to) {
  const DType from = tensor.type().dtype;
  Tensor result({to, tensor.type().shape});
  // All the weights of a model may go this way, and the general loop is slow.
  if (from == DType::Float16 && to == DType::Float32) {
    std::ranges::copy(tensor.values<_Float16>(), result.values<float>().begin());
    return result;
  }
  if (from == DType::BFloat16 && to == DType::Float32) {
    std::ranges::transform(tensor.values<uint16_t>(), result.values<uint32_t>().begin(),
                           [](uint32_t bits) { return bits << 16; });
    return result;
  }
  for (int64_t i = 0, count = tensor.type().elementCount(); i < count; ++i) {
    writeScalar(result.data(), to, i, convert(tensor.at(i), from, to));
  }
  return result;
}

Tensor widened(const Tensor& tensor) {
  return isHalfFloat(tensor.type().dtype) ? converted(tensor, DType::Float32) : tensor;
}

}  // namespace hone
