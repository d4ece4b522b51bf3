#include <algorithm>
#include <cstring>

#include "import/onnx/external_data.h"
#include "import/onnx/messages.h"
#include "ops/operator.h"

namespace hone::onnx_import {
namespace {

// A few stored values must not be able to ask for all of the machine's memory.
constexpr int64_t kMostSparseBytes = int64_t{1} << 30;

// Each value of a field is at least as wide as the element, and holds its bits at the low end: float16 too.
template <typename Field>
Tensor fromField(const TensorType& type, const Field& field) {
  require(field.size() == type.elementCount(), "it has {} values, but its type is {}", field.size(),
          toText(type));
  Tensor tensor(type);
  const size_t size = byteSize(type.dtype);
  for (int i = 0; i < field.size(); ++i) {
    const typename Field::value_type value = type.dtype == DType::Bool ? field[i] != 0 : field[i];
    std::memcpy(tensor.data() + i * size, &value, size);
  }
  return tensor;
}

// Generated code takes a bool's byte to be 0 or 1.
Tensor withPlainBools(Tensor tensor) {
  if (tensor.type().dtype != DType::Bool) {
    return tensor;
  }
  Tensor plain(tensor.type());
  std::ranges::transform(tensor.values<uint8_t>(), plain.values<uint8_t>().begin(),
                         [](uint8_t byte) { return byte != 0; });
  return plain;
}

template <typename Dimensions>
TensorType typeOf(int64_t code, const Dimensions& dimensions) {
  const Integers extents(dimensions.begin(), dimensions.end());
  checkExtents(extents);
  return {supportedType(code), shapeOf(extents)};
}

Tensor readTensor(const onnx::TensorProto& proto, const SourcePtr& source) {
  const TensorType type = typeOf(proto.data_type(), proto.dims());
  if (proto.data_location() == onnx::TensorProto::EXTERNAL) {
    std::map<std::string, std::string> entries;
    for (const auto& entry : proto.external_data()) {
      entries[entry.key()] = entry.value();
    }
    return withPlainBools(readExternalData(source->file, entries, type));
  }
  if (proto.has_raw_data()) {
    const std::string& raw = proto.raw_data();
    require(std::ssize(raw) == type.byteCount(), "it has {} bytes, but its type is {}", raw.size(),
            toText(type));
    // Weights are most of a model, so the tensor keeps the parsed message alive and does not copy from it.
    return withPlainBools({type, {source, reinterpret_cast<std::byte*>(const_cast<char*>(raw.data()))}});
  }
  switch (proto.data_type()) {
    case onnx::TensorProto::FLOAT:
      return fromField(type, proto.float_data());
    case onnx::TensorProto::DOUBLE:
      return fromField(type, proto.double_data());
    case onnx::TensorProto::INT64:
      return fromField(type, proto.int64_data());
    case onnx::TensorProto::UINT32:
    case onnx::TensorProto::UINT64:
      return fromField(type, proto.uint64_data());
    default:
      return fromField(type, proto.int32_data());
  }
}

// A place is one index into the flattened tensor, or a row of one index for each dimension.
Tensor readSparseTensor(const onnx::SparseTensorProto& proto, const SourcePtr& source) {
  const TensorType type = typeOf(proto.values().data_type(), proto.dims());
  require(type.byteCount() <= kMostSparseBytes, "it is a sparse {}, and the limit for those is {} GiB",
          toText(type), kMostSparseBytes >> 30);
  const Tensor values = readTensor(proto.values(), source);
  const int64_t count = values.type().elementCount();
  const Tensor places =
      count == 0 ? Tensor({DType::Int64, shapeOf(Integers{0})}) : readTensor(proto.indices(), source);
  const Integers extents = places.type().rank() == 2 ? type.extents() : Integers{type.elementCount()};
  require(places.type().dtype == DType::Int64 && places.type().elementCount() == count * std::ssize(extents),
          "it has {} sparse values, but their indices are {}", count, toText(places.type()));

  Tensor dense(type);
  std::ranges::fill(dense.bytes(), std::byte{0});
  const size_t size = byteSize(type.dtype);
  for (int64_t i = 0, next = 0; i < count; ++i) {
    int64_t place = 0;
    for (int64_t extent : extents) {
      const int64_t index = places.at(next++).integer;
      require(index >= 0 && index < extent, "its sparse index {} is outside {}", index, toText(type));
      place = place * extent + index;
    }
    std::memcpy(dense.data() + place * size, values.data() + i * size, size);
  }
  return dense;
}

}  // namespace

LazyTensor lazyTensor(const onnx::TensorProto& proto, const SourcePtr& source) {
  return [&proto, source] { return readTensor(proto, source); };
}

LazyTensor lazyTensor(const onnx::SparseTensorProto& proto, const SourcePtr& source) {
  return [&proto, source] { return readSparseTensor(proto, source); };
}

DType supportedType(int64_t code) {
  const int narrowed = static_cast<int>(code);
  require(narrowed == code && onnx::TensorProto::DataType_IsValid(narrowed), "the element type {} is unknown",
          code);
  const std::optional<DType> type = dtypeFromOnnx(narrowed);
  require(type.has_value(), "the element type {} is not supported",
          onnx::TensorProto::DataType_Name(narrowed));
  return *type;
}

}  // namespace hone::onnx_import
