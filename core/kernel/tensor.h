#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "expr/expr.h"

namespace hone {

struct TensorType {
  DType dtype = DType::Float32;
  Shape shape;

  int rank() const { return static_cast<int>(shape.size()); }
  std::vector<int64_t> extents() const { return fixedExtents(shape); }
  int64_t elementCount() const;
  int64_t byteCount() const { return elementCount() * byteSize(dtype); }
  bool operator==(const TensorType& other) const = default;
};

std::string toText(const TensorType& type);  // "f32[1, 3, 224, 224]"

// Dense, row-major values. Copies share the memory, so write only to a tensor that you have just made.
class Tensor {
 public:
  Tensor() = default;
  explicit Tensor(TensorType type);  // Uninitialised.
  Tensor(TensorType type, std::shared_ptr<std::byte> data) : type_(std::move(type)), data_(std::move(data)) {}

  // Floats are uniform in [-1, 1), integers in [0, 8), bools in {0, 1}.
  static Tensor random(TensorType type, uint64_t seed);

  explicit operator bool() const { return data_ != nullptr; }
  const TensorType& type() const { return type_; }
  std::byte* data() const { return data_.get(); }
  std::span<std::byte> bytes() const { return {data(), static_cast<size_t>(type_.byteCount())}; }
  template <typename T>
  std::span<T> values() const {
    return {reinterpret_cast<T*>(data()), static_cast<size_t>(type_.elementCount())};
  }
  Scalar at(int64_t index) const { return readScalar(data(), type_.dtype, index); }
  double realAt(int64_t index) const { return convert(at(index), type_.dtype, DType::Float64).real; }
  Tensor reshaped(Shape shape) const { return {{type_.dtype, std::move(shape)}, data_}; }

 private:
  TensorType type_;
  std::shared_ptr<std::byte> data_;
};

// The norm of the difference over the norm of the reference. Infinite if the types differ, or if a NaN or
// an infinity in one is not matched in the other.
double relativeError(const Tensor& actual, const Tensor& reference);

}  // namespace hone
