// Quantized products are ordinary ones of i32.

#include "import/convert/convert_quantization.h"

#include <functional>

#include "import/convert/convert_window.h"
#include "import/convert/emit_arithmetic.h"

namespace hone::onnx_import {
namespace {

bool isOneValue(const TensorType& type) { return countOf(type.shape).asInteger() == 1; }

NodeId perTensor(NodeImport& in, size_t position) {
  require(isOneValue(in.type(position)), "its input {} must be one value, not {}", position,
          toText(in.type(position)));
  return in.emitReshape(in.input(position), {});
}

// One value, or one for each index of a dimension that has `trailing` more after it.
NodeId perAxis(NodeImport& in, size_t position, const Expr& extent, int64_t trailing) {
  if (isOneValue(in.type(position))) {
    return perTensor(in, position);
  }
  const NodeId values = in.requireShape(in.input(position), {extent}, "scale or zero point");
  return emitWithTrailingOnes(in, values, trailing);
}

// A scale or zero point of QuantizeLinear or DequantizeLinear.
NodeId linearParameter(NodeImport& in, size_t position) {
  const int64_t blockSize = in.integer("block_size", 0);
  const int64_t givenAxis = in.integer("axis", 1);
  requireRange({blockSize}, 0, "block_size");
  if (isOneValue(in.type(position))) {
    return perTensor(in, position);
  }
  const Shape shape = in.type().shape;
  const int64_t axis = normalizeAxis(givenAxis, std::ssize(shape));
  if (blockSize == 0) {
    return perAxis(in, position, shape[axis], std::ssize(shape) - 1 - axis);
  }
  return in.emit("RepeatBlocks", {in.input(position)},
                 {{"axis", axis}, {"block_size", blockSize}, {"shape", dimensionsAttribute(shape)}});
}

DType typeAttribute(NodeImport& in, const std::string& name, DType fallback) {
  const int64_t code = in.integer(name, 0);
  return code == 0 ? fallback : supportedType(code);
}

Results convertQuantizeLinear(NodeImport& in) {
  in.ignore({"saturate"});  // It concerns 8-bit floats.
  const DType type = typeAttribute(in, "output_dtype", in.hasInput(2) ? in.type(2).dtype : DType::UInt8);
  require(!in.hasInput(2) || in.type(2).dtype == type, "its output_dtype is not the type of its zero point");
  const DType precision =
      typeAttribute(in, "precision", isFloat(in.type(1).dtype) ? in.type(1).dtype : DType::Float64);
  NodeId values = in.input(0);
  NodeId scale = emitCast(in, linearParameter(in, 1), precision);
  if (in.integer("precision", 0) != 0 && isHalfFloat(precision)) {
    const auto rounded = [&](NodeId id) { return emitRoundedToHalf(in, id, precision); };
    values = rounded(in.emit("Div", {rounded(values), rounded(scale)}, {}));
    scale = emitScalar(in, precision, 1);
  }
  return {in.emit("QuantizeLinear",
                  {values, scale, in.hasInput(2) ? linearParameter(in, 2) : emitScalar(in, type, 0)}, {})};
}

Results convertDequantizeLinear(NodeImport& in) {
  const DType type = typeAttribute(in, "output_dtype", in.type(1).dtype);
  return {in.emit("DequantizeLinear",
                  {in.input(0), emitCast(in, linearParameter(in, 1), type),
                   in.hasInput(2) ? linearParameter(in, 2) : emitScalar(in, in.type().dtype, 0)},
                  {})};
}

// The range always holds 0. If it holds nothing else the scale is 1, where ONNX's function body divides by 0.
Results convertDynamicQuantizeLinear(NodeImport& in) {
  const auto number = [&](double value) { return emitScalar(in, in.type().dtype, value); };
  const auto bound = [&](std::string_view reduction, std::string_view op) {
    return in.emit(
        op, {emitReduction(in, reduction, in.input(0), allAxes(in.type().rank()), false), number(0)}, {});
  };
  const NodeId lowest = bound("ReduceMin", "Min");
  const NodeId range = in.emit("Sub", {bound("ReduceMax", "Max"), lowest}, {});
  const NodeId scale = in.emit(
      "Where",
      {in.emit("Equal", {range, number(0)}, {}), number(1), in.emit("Div", {range, number(255)}, {})}, {});
  const NodeId zero =
      in.emit("QuantizeLinear", {in.emit("Neg", {lowest}, {}), scale, emitScalar(in, DType::UInt8, 0)}, {});
  return {in.emit("QuantizeLinear", {in.input(0), scale, zero}, {}), scale, zero};
}

// Shapes the input at a position to broadcast against one factor of a product.
using Shaper = std::function<NodeId(size_t position)>;

NodeId emitWide(NodeImport& in, NodeId values) {
  const DType type = in.typeOf(values).dtype;
  require(!isFloat(type) && type != DType::Bool && byteSize(type) <= 2,
          "its factors must hold 8-bit or 16-bit integers, not {}", nameOf(type));
  return emitCast(in, values, DType::Int32);
}

NodeId emitCentred(NodeImport& in, NodeId wide, NodeId zero) {
  const NodeId centred = in.emit("Sub", {wide, emitCast(in, zero, DType::Int32)}, {});
  return in.requireShape(centred, in.typeOf(wide).shape, "input less its zero point");
}

NodeId lessZeroPoint(NodeImport& in, size_t position, size_t zeroPosition, const Shaper& shaped) {
  const NodeId wide = emitWide(in, in.input(position));
  return in.hasInput(zeroPosition) ? emitCentred(in, wide, shaped(zeroPosition)) : wide;
}

// A vector has one value for each row. Anything else broadcasts as it is.
Shaper byRow(NodeImport& in) {
  return [&in](size_t position) {
    const bool isVector = in.type(position).rank() == 1 && in.type().rank() > 1;
    return isOneValue(in.type(position)) ? perTensor(in, position)
                                         : emitWithTrailingOnes(in, in.input(position), isVector ? 1 : 0);
  };
}

Shaper byColumn(NodeImport& in) {
  return [&in](size_t position) {
    return isOneValue(in.type(position)) ? perTensor(in, position) : in.input(position);
  };
}

Shaper byFilter(NodeImport& in, size_t weightPosition, int64_t leading) {
  const Shape shape = in.type(weightPosition).shape;
  require(shape.size() >= 3, "its weight {} has no spatial dimensions", toText(in.type(weightPosition)));
  return [&in, shape, leading](size_t position) {
    return perAxis(in, position, shape[0], std::ssize(shape) - 1 - leading);
  };
}

// The inputs of the QLinear operators: each of the two factors with its scale and zero point, then the
// result's.
NodeId requantized(NodeImport& in, NodeId sums, NodeId leftScale, NodeId rightScale, const Shaper& shaped) {
  const NodeId factor = in.emit("Div", {in.emit("Mul", {leftScale, rightScale}, {}), shaped(6)}, {});
  const NodeId scaled =
      in.emit("Mul", {emitCast(in, sums, DType::Float32), emitCast(in, factor, DType::Float32)}, {});
  return in.emit("QuantizeLinear", {scaled, emitScalar(in, DType::Float32, 1), shaped(7)}, {});
}

Results convertMatMulInteger(NodeImport& in) {
  return {in.emit("MatMul", {lessZeroPoint(in, 0, 2, byRow(in)), lessZeroPoint(in, 1, 3, byColumn(in))}, {})};
}

Results convertQLinearMatMul(NodeImport& in) {
  const NodeId sums =
      in.emit("MatMul", {lessZeroPoint(in, 0, 2, byRow(in)), lessZeroPoint(in, 3, 5, byColumn(in))}, {});
  const NodeId leftScale = byRow(in)(1);
  return {requantized(in, sums, leftScale, byColumn(in)(4), byRow(in))};
}

NodeId emitIntegerConvolution(NodeImport& in, size_t weightPosition, size_t weightZeroPosition) {
  const NodeId input = lessZeroPoint(in, 0, 2, std::bind_front(perTensor, std::ref(in)));
  return emitConvolution(
      in, {input, lessZeroPoint(in, weightPosition, weightZeroPosition, byFilter(in, weightPosition, 0))});
}

Results convertQLinearConv(NodeImport& in) {
  NodeId sums = emitIntegerConvolution(in, 3, 5);
  const Shaper byChannel = byFilter(in, 3, 1);
  if (in.hasInput(8)) {
    sums = in.emit("Add", {sums, byChannel(8)}, {});
  }
  const NodeId inputScale = perTensor(in, 1);
  return {requantized(in, sums, inputScale, byChannel(4), byChannel)};
}

// Spelled as ONNX Runtime's dynamic quantiser does, before its optimiser fuses the steps.
NodeId scaledProduct(NodeImport& in, NodeId left, NodeId leftScale, const QuantizedInputs& right) {
  const NodeId sums =
      in.emit("MatMul", {left, lessZeroPoint(in, right.values, right.zero, byColumn(in))}, {});
  const NodeId scale = in.emit("Mul", {leftScale, byColumn(in)(right.scale)}, {});
  return in.emit("Mul", {emitCast(in, sums, in.typeOf(scale).dtype), scale}, {});
}

Results convertDynamicQuantizeMatMul(NodeImport& in) {
  const Results data = convertDynamicQuantizeLinear(in);
  const NodeId centred = emitCentred(in, emitWide(in, data[0]), data[2]);
  return {emitPlusInput(in, scaledProduct(in, centred, data[1], {1, 2, 3}), 4)};
}

Results convertMatMulIntegerToFloat(NodeImport& in) {
  return {emitPlusInput(in, emitScaledProduct(in, {0, 2, 4}, {1, 3, 5}), 6)};
}

}  // namespace

NodeId emitScaledProduct(NodeImport& in, const QuantizedInputs& left, const QuantizedInputs& right) {
  const NodeId centred = lessZeroPoint(in, left.values, left.zero, byRow(in));
  return scaledProduct(in, centred, byColumn(in)(left.scale), right);
}

NodeId emitDequantized(NodeImport& in, NodeId values, const QuantizedInputs& source) {
  return in.emit("DequantizeLinear", {values, perTensor(in, source.scale), perTensor(in, source.zero)}, {});
}

std::vector<Converter> quantizationConverters() {
  return {
      {"QuantizeLinear", 3, convertQuantizeLinear},
      {"DequantizeLinear", 3, convertDequantizeLinear},
      {"DynamicQuantizeLinear", 1, convertDynamicQuantizeLinear},
      {"MatMulInteger", 4, convertMatMulInteger},
      {"QLinearMatMul", 8, convertQLinearMatMul},
      {"ConvInteger", 4, [](NodeImport& in) { return Results{emitIntegerConvolution(in, 1, 3)}; }},
      {"QLinearConv", 9, convertQLinearConv},
      {"com.microsoft.DynamicQuantizeMatMul", 5, convertDynamicQuantizeMatMul},
      {"com.microsoft.MatMulIntegerToFloat", 7, convertMatMulIntegerToFloat},
  };
}

}  // namespace hone::onnx_import
