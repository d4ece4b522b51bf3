// The random operators. A Draw gives each a key, and a kernel makes the numbers from that.

#include <bit>

#include "graph/draw.h"
#include "import/convert/convert_indexing.h"
#include "import/convert/emit_arithmetic.h"
#include "ops/half_precision.h"
#include "support/hash.h"

namespace hone::onnx_import {
namespace {

// The stream goes by the node's output, so a seed gives the same numbers whatever shapes or flags the model
// was compiled with. Nodes of two subgraphs that have one name take turns at one stream.
NodeId emitDraw(NodeImport& in) {
  Attributes attributes{{"stream", static_cast<int64_t>(hashText(in.node().outputs[0]))}};
  if (const std::optional<double> seed = in.find<double>("seed")) {
    attributes["seed"] = std::bit_cast<int64_t>(*seed);
  }
  return in.graph().add({.op = std::string(kDrawOp),
                         .name = in.node().label(),
                         .attributes = std::move(attributes),
                         .type = {DType::Int64, {}}});
}

NodeId emitRandom(NodeImport& in, std::string_view op, const TensorType& type, Attributes attributes) {
  require(isFloat(type.dtype), "it makes floats, not {}", nameOf(type.dtype));
  attributes["shape"] = dimensionsAttribute(type.shape);
  attributes["dtype"] = std::string(nameOf(widened(type.dtype)));
  return emitCast(in, in.emit(op, {emitDraw(in)}, std::move(attributes)), type.dtype);
}

NodeId emitFractions(NodeImport& in, const TensorType& type) {
  return emitRandom(in, "RandomUniform", type, {{"low", 0.0}, {"high", 1.0}});
}

DType resultType(NodeImport& in, DType fallback) {
  return supportedType(in.integer("dtype", onnxCodeOf(fallback)));
}

Results convertRandom(NodeImport& in) {
  TensorType type = in.op().ends_with("Like")
                        ? in.type()
                        : TensorType{DType::Float32, shapeOf(required(in.find<Integers>("shape"), "shape"))};
  type.dtype = resultType(in, type.dtype);
  if (in.op().starts_with("RandomNormal")) {
    return {
        emitRandom(in, "RandomNormal", type, {{"mean", in.real("mean", 0)}, {"scale", in.real("scale", 1)}})};
  }
  return {emitRandom(in, "RandomUniform", type, {{"low", in.real("low", 0)}, {"high", in.real("high", 1)}})};
}

Results convertBernoulli(NodeImport& in) {
  const TensorType chances = in.type();
  require(isFloat(chances.dtype), "its probabilities must be floats, not {}", nameOf(chances.dtype));
  const NodeId happens = in.emit("Less", {emitFractions(in, chances), in.input(0)}, {});
  return {emitCast(in, happens, resultType(in, chances.dtype))};
}

Results convertMultinomial(NodeImport& in) {
  const TensorType scores = in.typeOf(inputOfRank(in, 0, 2, "input"));
  require(isFloat(scores.dtype), "its input must be floats, not {}", nameOf(scores.dtype));
  const DType type = resultType(in, DType::Int32);
  require(type == DType::Int32 || type == DType::Int64, "it makes i32 or i64, not {}", nameOf(type));
  const int64_t samples = in.integer("sample_size", 1);
  requireRange({samples}, 1, "sample_size");
  in.requireThat(less(0, scores.shape[1]), "it has no classes to choose from");

  const Shape shape{scores.shape[0], samples};
  const NodeId chosen =
      emitRoutine(in, "hone_rt_multinomial", {in.input(0), emitFractions(in, {DType::Float64, shape})},
                  {DType::Int64, {countOf(shape) + scores.shape[1]}});
  return {emitCast(in, in.emitReshape(in.emitSlice(chosen, 0, 0, countOf(shape)), shape), type)};
}

}  // namespace

std::vector<Converter> randomConverters() {
  return {{"RandomNormal", 0, convertRandom},  {"RandomNormalLike", 1, convertRandom},
          {"RandomUniform", 0, convertRandom}, {"RandomUniformLike", 1, convertRandom},
          {"Bernoulli", 1, convertBernoulli},  {"Multinomial", 1, convertMultinomial}};
}

}  // namespace hone::onnx_import
