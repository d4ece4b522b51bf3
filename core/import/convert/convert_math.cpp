// Arithmetic, activations and products.

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "import/convert/emit_arithmetic.h"

namespace hone::onnx_import {
namespace {

Results unchanged(NodeImport& in) { return {in.emit(in.op())}; }

Results withReals(NodeImport& in, std::initializer_list<std::pair<std::string, double>> defaults) {
  Attributes attributes;
  for (const auto& [name, fallback] : defaults) {
    attributes[name] = in.real(name, fallback);
  }
  return {in.emit(in.op(), attributes)};
}

Results chain(NodeImport& in, std::string_view op) {
  NodeId result = in.inputCount() == 1 ? in.emit("Identity") : in.input(0);
  for (size_t position = 1; position < in.inputCount(); ++position) {
    result = in.emit(op, {result, in.input(position)}, {});
  }
  return {result};
}

Results convertMean(NodeImport& in) {
  const NodeId total = chain(in, "Add")[0];
  return {in.emit("Div", {total, emitScalar(in, in.type().dtype, static_cast<double>(in.inputCount()))}, {})};
}

NodeId emitConversion(NodeImport& in, std::string_view op, NodeId value, DType type) {
  return in.emit(op, {value}, {{"to", std::string(nameOf(type))}});
}

DType targetType(NodeImport& in) { return supportedType(required(in.find<int64_t>("to"), "to")); }

// The Casts in ONNX's definition of an operator only make its types agree.
Results emitFileCast(NodeImport& in, DType type) {
  in.ignore({"saturate", "round_mode"});  // They concern 8-bit floats.
  const bool rounds = isHalfFloat(type) && !in.node().definesOperator;
  return {rounds ? emitRoundedToHalf(in, in.input(0), type) : emitConversion(in, "Cast", in.input(0), type)};
}

Results convertBitCast(NodeImport& in) {
  const DType type = in.type().dtype;
  const NodeId value = isHalfFloat(type) ? emitRoundedToHalf(in, in.input(0), type) : in.input(0);
  return {emitConversion(in, in.op(), value, targetType(in))};
}

double largestFinite(DType type) {
  return type == DType::Float16    ? 65504
         : type == DType::BFloat16 ? 0x1.fep127
         : type == DType::Float32  ? std::numeric_limits<float>::max()
                                   : std::numeric_limits<double>::max();
}

// A missing bound is the end of the declared type, so it too clips a float's infinity.
Results convertClip(NodeImport& in) {
  if (in.opset() < 11) {
    require(in.inputCount() == 1, "before opset 11 its bounds are attributes");
    using Limits = std::numeric_limits<float>;
    return withReals(in, {{"min", Limits::lowest()}, {"max", Limits::max()}});
  }
  const DType type = in.type().dtype;
  const auto endOfType = [&](size_t position) { return (position == 1 ? -1 : 1) * largestFinite(type); };
  if ((in.hasInput(1) && !in.isKnown(1)) || (in.hasInput(2) && !in.isKnown(2))) {
    NodeId result = in.input(0);
    for (const auto& [position, op] : {std::pair{1, "Max"}, {2, "Min"}}) {
      if (in.hasInput(position) || isFloat(type)) {
        const NodeId bound =
            in.hasInput(position) ? in.input(position) : emitScalar(in, type, endOfType(position));
        result = in.emit(op, {result, bound}, {});
      }
    }
    return {result};
  }
  Attributes bounds;
  for (const auto& [position, name] : {std::pair{1, "min"}, {2, "max"}}) {
    if (in.hasInput(position) || isFloat(type)) {
      bounds[name] = in.hasInput(position) ? in.scalar(position, name) : Attribute(endOfType(position));
    }
  }
  return {in.emit("Clip", bounds)};
}

Results convertDropout(NodeImport& in) {
  in.ignore({"ratio", "seed"});
  const bool trains = in.hasInput(2) && in.integers(2, "training_mode") != Integers{0};
  require(!trains || (in.hasInput(1) && in.scalar(1, "ratio") == Attribute(0.0)),
          "it is in training mode. Export the model for inference");
  Results results{in.emit("Identity", {in.input(0)}, {})};
  if (in.hasOutput(1)) {
    results.push_back(
        emitConversion(in, "OnesLike", in.input(0), in.opset() < 10 ? in.type().dtype : DType::Bool));
  }
  return results;
}

// Past 2^24 a float32 exponent is even, which would lose the sign of a negative base.
Results convertPow(NodeImport& in) {
  const DType type = in.type().dtype;
  bool isExact = !isFloat(type) || isFloat(in.type(1).dtype) || byteSize(in.type(1).dtype) <= 2;
  if (!isExact && in.isKnown(1)) {
    isExact = std::ranges::all_of(in.integers(1, "exponent"),
                                  [](int64_t n) { return n >= -(1 << 24) && n <= 1 << 24; });
  }
  return {isExact ? in.emit("Pow")
                  : emitCast(in, in.emit("Pow", {emitCast(in, in.input(0), DType::Float64), in.input(1)}, {}),
                             type)};
}

Results convertGelu(NodeImport& in) {
  return {in.emit("Gelu", {{"approximate", in.text("approximate", "none")}})};
}

Results convertBitShift(NodeImport& in) {
  return {in.emit("BitShift", {{"direction", required(in.find<std::string>("direction"), "direction")}})};
}

Results convertIsInf(NodeImport& in) {
  return {in.emit("IsInf", {{"detect_negative", in.integer("detect_negative", 1)},
                            {"detect_positive", in.integer("detect_positive", 1)}})};
}

NodeId factorOfGemm(NodeImport& in, size_t position, const std::string& transposes) {
  Integers order = allAxes(in.type(position).rank());
  if (in.integer(transposes, 0) == 0 || order.size() < 2) {
    return in.input(position);
  }
  std::swap(order.back(), order[order.size() - 2]);
  return in.emit("Transpose", {in.input(position)}, {{"perm", order}});
}

// From opset 29 the first operand may have any rank, which the graph's Gemm does not take.
Results emitGemmAsMatMul(NodeImport& in) {
  require(in.type(1).rank() == 2, "its second operand must be a matrix, not {}", toText(in.type(1)));
  const DType type = in.type().dtype;
  const auto scaled = [&](NodeId value, const std::string& name) {
    const double factor = in.real(name, 1);
    require(isFloat(type) || factor == std::round(factor), "on integers its {} must be a whole number", name);
    return factor == 1 ? value : in.emit("Mul", {value, emitScalar(in, type, factor)}, {});
  };
  const NodeId product =
      scaled(in.emit("MatMul", {factorOfGemm(in, 0, "transA"), factorOfGemm(in, 1, "transB")}, {}), "alpha");
  return {in.real("beta", 1) != 0 && in.hasInput(2)
              ? in.emit("Add", {product, scaled(in.input(2), "beta")}, {})
              : product};
}

Results convertGemm(NodeImport& in) {
  if (in.opset() >= 29 && in.type().rank() != 2) {
    return emitGemmAsMatMul(in);
  }
  const int64_t transposesA = in.integer("transA", 0);
  const int64_t transposesB = in.integer("transB", 0);
  std::vector<NodeId> operands{in.input(0), in.input(1)};
  if (in.hasInput(2)) {
    const bool areMatrices = in.type(0).rank() == 2 && in.type(1).rank() == 2;
    operands.push_back(emitStretched(in, in.input(2),
                                     areMatrices ? Shape{in.type(0).shape[transposesA != 0 ? 1 : 0],
                                                         in.type(1).shape[transposesB != 0 ? 0 : 1]}
                                                 : Shape{}));
  }
  return {in.emit("Gemm", operands,
                  {{"alpha", in.real("alpha", 1)},
                   {"beta", in.real("beta", 1)},
                   {"transA", transposesA},
                   {"transB", transposesB}})};
}

}  // namespace

std::vector<Converter> mathConverters() {
  std::vector<Converter> converters{
      {"Sum", kAnyCount, [](NodeImport& in) { return chain(in, "Add"); }},
      {"Min", kAnyCount, [](NodeImport& in) { return chain(in, "Min"); }},
      {"Max", kAnyCount, [](NodeImport& in) { return chain(in, "Max"); }},
      {"Mean", kAnyCount, convertMean},
      {"Mod", 2, [](NodeImport& in) { return Results{in.emit("Mod", {{"fmod", in.integer("fmod", 0)}})}; }},
      {"Pow", 2, convertPow},
      {"BitShift", 2, convertBitShift},
      {"IsInf", 1, convertIsInf},
      {"Cast", 1, [](NodeImport& in) { return emitFileCast(in, targetType(in)); }},
      {"BitCast", 1, convertBitCast},
      {"CastLike", 2, [](NodeImport& in) { return emitFileCast(in, in.type(1).dtype); }},
      {"Clip", 3, convertClip},
      {"Gelu", 1, convertGelu},
      {"LeakyRelu", 1, [](NodeImport& in) { return withReals(in, {{"alpha", 0.01F}}); }},
      {"ThresholdedRelu", 1, [](NodeImport& in) { return withReals(in, {{"alpha", 1}}); }},
      {"Elu", 1, [](NodeImport& in) { return withReals(in, {{"alpha", 1}}); }},
      {"Celu", 1, [](NodeImport& in) { return withReals(in, {{"alpha", 1}}); }},
      {"Selu", 1,
       [](NodeImport& in) { return withReals(in, {{"alpha", 1.6732632F}, {"gamma", 1.050701F}}); }},
      {"Swish", 1, [](NodeImport& in) { return withReals(in, {{"alpha", 1}}); }},
      {"HardSigmoid", 1, [](NodeImport& in) { return withReals(in, {{"alpha", 0.2F}, {"beta", 0.5}}); }},
      {"Shrink", 1, [](NodeImport& in) { return withReals(in, {{"lambd", 0.5}, {"bias", 0}}); }},
      {"Dropout", 3, convertDropout},
      {"Gemm", 3, convertGemm},
  };
  // clang-format off
  for (const char* op : {"Add", "Sub", "Mul", "Div", "Equal", "Less", "Greater", "And", "Or", "Xor", "PRelu",
                         "Where", "Neg", "Abs", "Sign", "Reciprocal", "Sqrt", "Floor", "Ceil", "Round",
                         "Exp", "Expm1", "Log", "Log1p", "Erf", "Sin", "Cos", "Tan", "Asin", "Acos", "Atan",
                         "Sinh", "Cosh", "Tanh", "Asinh", "Acosh", "Atanh", "IsNaN", "LessOrEqual",
                         "GreaterOrEqual", "Not", "BitwiseAnd", "BitwiseOr", "BitwiseXor", "BitwiseNot", "Relu",
                         "Sigmoid", "HardSwish", "Softplus", "Softsign", "Mish", "MatMul"}) {
    converters.push_back({op, findOperator(op)->maxInputs, unchanged});
  }
  // clang-format on
  return converters;
}

}  // namespace hone::onnx_import
