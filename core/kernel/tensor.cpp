#include "kernel/tensor.h"

#include <cmath>
#include <limits>

#include "expr/text.h"
#include "support/arithmetic.h"
#include "support/bytes.h"
#include "support/hash.h"

namespace hone {

int64_t TensorType::elementCount() const { return product(extents()); }

std::string toText(const TensorType& type) { return std::string(nameOf(type.dtype)) + toText(type.shape); }

Tensor::Tensor(TensorType type) : type_(std::move(type)), data_(allocateBytes(type_.byteCount())) {}

Tensor Tensor::random(TensorType type, uint64_t seed) {
  Tensor tensor(std::move(type));
  const DType dtype = tensor.type().dtype;
  const int64_t count = tensor.type().elementCount();
  const uint64_t stream = hashCombine(hashText("random"), seed);
  for (int64_t i = 0; i < count; ++i) {
    const auto bits = static_cast<int64_t>(hashCombine(hashCombine(stream, i), stream) >> 40);
    const Scalar value{.integer = bits % (dtype == DType::Bool ? 2 : 8),
                       .real = static_cast<double>(bits) * 0x1p-23 - 1};
    writeScalar(tensor.data(), dtype, i, value);
  }
  return tensor;
}

double relativeError(const Tensor& actual, const Tensor& reference) {
  constexpr double kMismatch = std::numeric_limits<double>::infinity();
  if (actual.type() != reference.type()) {
    return kMismatch;
  }
  double difference = 0;
  double norm = 0;
  for (int64_t i = 0, count = reference.type().elementCount(); i < count; ++i) {
    const double got = actual.realAt(i);
    const double wanted = reference.realAt(i);
    if (std::isfinite(got) && std::isfinite(wanted)) {
      difference += (got - wanted) * (got - wanted);
      norm += wanted * wanted;
    } else if (got != wanted && !(std::isnan(got) && std::isnan(wanted))) {
      return kMismatch;
    }
  }
  return difference == 0 ? 0 : std::sqrt(difference / norm);
}

}  // namespace hone
