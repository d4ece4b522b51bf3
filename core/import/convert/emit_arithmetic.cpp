#include "import/convert/emit_arithmetic.h"

#include <algorithm>

#include "import/convert/convert_indexing.h"
#include "ops/half_precision.h"

namespace hone::onnx_import {

NodeId emitScalar(NodeImport& in, DType type, double value) {
  return emitCast(in, in.emitScalar(constant(widened(type), value)), type);
}

NodeId emitCast(NodeImport& in, NodeId value, DType type) {
  return in.typeOf(value).dtype == type ? value
                                        : in.emit("Cast", {value}, {{"to", std::string(nameOf(type))}});
}

NodeId emitRoundedToHalf(NodeImport& in, NodeId value, DType type) {
  const std::string name(nameOf(type));
  return in.emit(kRoundToHalfOp, {value}, {{"to", name}, {"half", name}});
}

NodeId inputLikeFirst(NodeImport& in, size_t position) {
  return emitCast(in, in.input(position), in.type().dtype);
}

NodeId emitPlusInput(NodeImport& in, NodeId value, size_t position) {
  return in.hasInput(position) ? in.emit("Add", {value, in.input(position)}, {}) : value;
}

NodeId emitStretched(NodeImport& in, NodeId value, const Shape& shape) {
  const Shape own = in.typeOf(value).shape;
  Shape stretched = own;
  for (size_t back = 1; back <= std::min(own.size(), shape.size()); ++back) {
    if (!own[own.size() - back].asInteger()) {
      stretched[own.size() - back] = shape[shape.size() - back];
    }
  }
  return stretched == own ? value : in.emit("Expand", {value}, {{"shape", dimensionsAttribute(stretched)}});
}

NodeId emitTranspose(NodeImport& in, NodeId value, const Integers& order) {
  return std::ranges::is_sorted(order) ? value : in.emit("Transpose", {value}, {{"perm", order}});
}

NodeId emitPositions(NodeImport& in, const Expr& count) {
  const Attribute size = count.asInteger() ? Attribute(fixedExtent(count)) : Attribute(Shape{count});
  return in.emit(
      "Range", {},
      {{"start", int64_t{0}}, {"delta", int64_t{1}}, {"count", size}, {"dtype", std::string("i64")}});
}

NodeId emitRows(NodeImport& in, NodeId table, NodeId indices, std::string_view role) {
  requireIndices(in, indices, {0}, {in.typeOf(table).shape[0]}, role);
  return in.emit("Take", {table, indices}, {{"axis", int64_t{0}}});
}

NodeId emitWithTrailingOnes(NodeImport& in, NodeId value, int64_t count) {
  Shape shape = in.typeOf(value).shape;
  shape.insert(shape.end(), count, 1);
  return in.emitReshape(value, shape);
}

NodeId emitReduction(NodeImport& in, std::string_view op, NodeId value, Integers axes, bool keepsDimensions) {
  return in.emit(op, {value}, {{"axes", std::move(axes)}, {"keepdims", keepsDimensions ? 1 : 0}});
}

Integers axesFrom(int64_t first, int64_t rank) {
  const Integers all = allAxes(rank);
  return {all.begin() + first, all.end()};
}

}  // namespace hone::onnx_import
