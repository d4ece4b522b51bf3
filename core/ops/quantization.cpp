// The operands are the values, a scale and a zero point, which the importer has shaped to broadcast.

#include "ops/quantization.h"

#include "expr/text.h"
#include "ops/element_wise.h"

namespace hone {
namespace {

using Elements = std::vector<Expr>;

void requireQuantized(DType type) {
  require(!isFloat(type) && type != DType::Bool && byteSize(type) <= 4, "{} is not a quantized type",
          nameOf(type));
}

// The scale's type is that of the division, and the zero point's is the result's. The last cast saturates.
Expr quantize(const Elements& x, const Call& call) {
  requireDomain(std::span(call.inputs).subspan(1, 1), Domain::Float);
  requireQuantized(x[2]->type);
  const Expr steps = unary(Op::Round, cast(x[1]->type, x[0]) / x[1]);
  return cast(x[2]->type, steps + cast(x[1]->type, x[2]));
}

// The scale's type is the result's.
Expr dequantize(const Elements& x, const Call& call) {
  requireDomain(std::span(call.inputs).subspan(1, 1), Domain::Float);
  requireQuantized(x[0]->type);
  require(x[2]->type == x[0]->type, "its zero point is {}, but its input is {}", nameOf(x[2]->type),
          nameOf(x[0]->type));
  return (cast(x[1]->type, x[0]) - cast(x[1]->type, x[2])) * x[1];
}

// One value for each block of "block_size" along "axis" becomes one for each element of "shape".
Operand defineRepeatBlocks(const Call& call) {
  const Operand& input = call.inputs[0];
  const int64_t axis = call.integer("axis");
  const int64_t size = call.integer("block_size");
  const Shape shape = call.dimensions("shape");
  Shape blocks = shape;
  blocks[axis] = divideUp(shape[axis], size);
  call.stages.requireEqual(
      input.type.shape, blocks,
      fmt::format("in blocks of {}, its scale and zero point must have the shape {}, not {}", size,
                  toText(blocks), toText(input.type.shape)));
  const std::vector<Axis> axes = plainAxes(shape);
  std::vector<Expr> indices = indicesOf(axes);
  indices[axis] = floorDiv(indices[axis], size);
  return call.stages.add("blocks", axes, input(indices));
}

// As quantize, but with the scale's reciprocal.
Expr requantize(const Elements& x, const Call&) {
  return cast(x[2]->type, unary(Op::Round, x[0] * x[1]) + cast(x[0]->type, x[2]));
}

// From i8 to the u8 that is 128 more, or back.
Expr flipSign(const Elements& x, const Call&) {
  return cast(isSigned(x[0]->type) ? DType::UInt8 : DType::Int8,
              binary(Op::BitXor, cast(DType::UInt8, x[0]), 128));
}

// The weights are a matrix, with a row for each column of the result if "transposed" is set.
Operand defineIntegerMatMul(const Call& call) {
  const Operand& data = call.inputs[0];
  const Operand& weights = call.inputs[1];
  const bool isTransposed = call.integer("transposed") != 0;
  const Axis depth{"k", weights.type.shape[isTransposed ? 1 : 0]};
  const Axis column{"j", weights.type.shape[isTransposed ? 0 : 1]};
  std::vector<Axis> axes;
  for (int d = 0; d + 1 < data.rank(); ++d) {
    axes.push_back({d + 2 == data.rank() ? "i" : fmt::format("b{}", d), data.type.shape[d]});
  }
  std::vector<Expr> row = indicesOf(axes);
  row.push_back(depth.index());
  axes.push_back(column);
  const Expr weight =
      isTransposed ? weights({column.index(), depth.index()}) : weights({depth.index(), column.index()});
  return call.stages.addReduction("matmul", axes, Reducer::Sum, {depth},
                                  integerTerm(call, data(row), weight));
}

}  // namespace

Expr integerTerm(const Call& call, const Expr& data, const Expr& weight) {
  const int64_t limit = call.attributes.contains("weight_limit") ? call.integer("weight_limit") : 0;
  return cast(DType::Int32, data) * cast(DType::Int32, limit == 0 ? weight : max(min(weight, limit), -limit));
}

std::vector<Operator> quantizationOperators() {
  using enum Trait;
  return {
      elementWise("QuantizeLinear", 3, Domain::Any, quantize, {ConvertsSteps}),
      elementWise("DequantizeLinear", 3, Domain::Any, dequantize, {ConvertsSteps}),
      elementWise("Rescale", 2, Domain::Any, [](auto& x, auto&) { return cast(x[1]->type, x[0]) * x[1]; }),
      elementWise("Requantize", 3, Domain::Any, requantize, {ConvertsSteps}),
      elementWise("FlipSign", 1, Domain::Any, flipSign),
      {"IntegerMatMul", Fusion::Anchor, 2, 2, defineIntegerMatMul, {IntegerProduct}},
      {"RepeatBlocks", Fusion::Movement, 1, 1, defineRepeatBlocks},
  };
}

}  // namespace hone
