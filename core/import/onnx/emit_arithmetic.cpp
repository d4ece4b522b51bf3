#include "import/onnx/emit_arithmetic.h"

namespace hone::onnx_import {

NodeId emitScalar(NodeImport& in, DType type, double value) {
  const Tensor tensor({type, {}});
  writeScalar(tensor.data(), type, 0, convert({.real = value}, DType::Float64, type));
  return in.emitConstant(tensor);
}

NodeId emitCast(NodeImport& in, NodeId value, DType type) {
  return in.emit("Cast", {value}, {{"to", std::string(nameOf(type))}});
}

NodeId inputWithTrailingOnes(NodeImport& in, size_t position, int64_t count) {
  if (count == 0) {
    return in.input(position);
  }
  Integers shape = in.type(position).extents();
  shape.insert(shape.end(), count, 1);
  return in.emit(kReshapeOp, {in.input(position)}, {{"shape", shape}});
}

NodeId emitReduction(NodeImport& in, std::string_view op, NodeId value, Integers axes, bool keepsDimensions) {
  return in.emit(op, {value}, {{"axes", std::move(axes)}, {"keepdims", keepsDimensions ? 1 : 0}});
}

Integers axesFrom(int64_t first, int64_t rank) {
  const Integers all = allAxes(rank);
  return {all.begin() + first, all.end()};
}

}  // namespace hone::onnx_import
