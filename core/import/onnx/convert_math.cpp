// Arithmetic, activations, products and reductions.

#include <algorithm>
#include <limits>

#include "import/onnx/converter.h"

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

Results emitCast(NodeImport& in, DType type) {
  in.ignore({"saturate", "round_mode"});  // They concern 8-bit floats.
  return {in.emit("Cast", {{"to", std::string(nameOf(type))}})};
}

Results convertCast(NodeImport& in) {
  return emitCast(in, supportedType(required(in.find<int64_t>("to"), "to")));
}

Results convertClip(NodeImport& in) {
  if (in.opset() < 11) {
    require(in.inputCount() == 1, "before opset 11 its bounds are attributes");
    using Limits = std::numeric_limits<float>;
    return withReals(in, {{"min", Limits::lowest()}, {"max", Limits::max()}});
  }
  if ((in.hasInput(1) && !in.isKnown(1)) || (in.hasInput(2) && !in.isKnown(2))) {
    const NodeId raised = in.hasInput(1) ? in.emit("Max", {in.input(0), in.input(1)}, {}) : in.input(0);
    return {in.hasInput(2) ? in.emit("Min", {raised, in.input(2)}, {}) : raised};
  }
  Attributes bounds;
  if (in.hasInput(1)) {
    bounds["min"] = in.scalar(1, "min");
  }
  if (in.hasInput(2)) {
    bounds["max"] = in.scalar(2, "max");
  }
  return {in.emit("Clip", bounds)};
}

Results convertDropout(NodeImport& in) {
  in.ignore({"ratio", "seed"});
  require(!in.hasInput(2) || in.integers(2, "training_mode") == Integers{0},
          "it is in training mode. Export the model for inference");
  return {in.emit("Identity")};
}

Results convertBatchNormalization(NodeImport& in) {
  in.ignore({"momentum"});
  require(in.integer("training_mode", 0) == 0 && in.outputCount() == 1,
          "it is in training mode. Export the model for inference");
  require(in.integer("spatial", 1) == 1, "spatial=0 is not supported");
  return withReals(in, {{"epsilon", 1e-5F}});
}

Results convertGemm(NodeImport& in) {
  return {in.emit("Gemm", {{"alpha", in.real("alpha", 1)},
                           {"beta", in.real("beta", 1)},
                           {"transA", in.integer("transA", 0)},
                           {"transB", in.integer("transB", 0)}})};
}

Results convertReduce(NodeImport& in) {
  const int rank = in.type().rank();
  Integers axes = normalizeAxes(in.attributeOrInput("axes", 1).value_or(Integers{}), rank);
  if (in.integer("noop_with_empty_axes", 0) == 0 && axes.empty()) {
    axes = allAxes(rank);
  }
  std::ranges::sort(axes);
  return {in.emit(in.op(), {{"axes", axes}, {"keepdims", in.integer("keepdims", 1)}})};
}

// Before opset 13 it flattens its input at the axis, which is to reduce over every axis from there on.
Results convertSoftmax(NodeImport& in) {
  const bool flattens = in.opset() < 13;
  const int64_t axis = normalizeAxis(in.integer("axis", flattens ? 1 : -1), in.type().rank());
  const Integers all = allAxes(in.type().rank());
  return {in.emit(in.op(), {{"axes", flattens ? Integers(all.begin() + axis, all.end()) : Integers{axis}}})};
}

}  // namespace

std::vector<Converter> mathConverters() {
  std::vector<Converter> converters{
      {"Sum", kAnyCount, [](NodeImport& in) { return chain(in, "Add"); }},
      {"Min", kAnyCount, [](NodeImport& in) { return chain(in, "Min"); }},
      {"Max", kAnyCount, [](NodeImport& in) { return chain(in, "Max"); }},
      {"Mod", 2, [](NodeImport& in) { return Results{in.emit("Mod", {{"fmod", in.integer("fmod", 0)}})}; }},
      {"Cast", 1, convertCast},
      {"CastLike", 2, [](NodeImport& in) { return emitCast(in, in.type(1).dtype); }},
      {"Clip", 3, convertClip},
      {"LeakyRelu", 1, [](NodeImport& in) { return withReals(in, {{"alpha", 0.01F}}); }},
      {"Elu", 1, [](NodeImport& in) { return withReals(in, {{"alpha", 1}}); }},
      {"Selu", 1,
       [](NodeImport& in) { return withReals(in, {{"alpha", 1.6732632F}, {"gamma", 1.050701F}}); }},
      {"Swish", 1, [](NodeImport& in) { return withReals(in, {{"alpha", 1}}); }},
      {"HardSigmoid", 1, [](NodeImport& in) { return withReals(in, {{"alpha", 0.2F}, {"beta", 0.5}}); }},
      {"Dropout", 3, convertDropout},
      {"BatchNormalization", 5, convertBatchNormalization},
      {"Gemm", 3, convertGemm},
      {"Softmax", 1, convertSoftmax},
      {"LogSoftmax", 1, convertSoftmax},
  };
  for (const char* op :
       {"ReduceSum", "ReduceMean", "ReduceMax", "ReduceMin", "ReduceSumSquare", "ReduceL2"}) {
    converters.push_back({op, 2, convertReduce});
  }
  for (const char* op : {"Identity",
                         "Where",
                         "Add",
                         "Sub",
                         "Mul",
                         "Div",
                         "Pow",
                         "Neg",
                         "Abs",
                         "Sign",
                         "Reciprocal",
                         "Sqrt",
                         "Exp",
                         "Log",
                         "Tanh",
                         "Floor",
                         "Ceil",
                         "Round",
                         "Equal",
                         "Less",
                         "LessOrEqual",
                         "Greater",
                         "GreaterOrEqual",
                         "And",
                         "Or",
                         "Xor",
                         "Not",
                         "Relu",
                         "PRelu",
                         "Sigmoid",
                         "HardSwish",
                         "Softplus",
                         "Softsign",
                         "Mish",
                         "MatMul"}) {
    converters.push_back({op, findOperator(op)->maxInputs, unchanged});
  }
  return converters;
}

}  // namespace hone::onnx_import
