// Statistics are worked out in float32 or better, which is all that the attribute "stash_type" asks for.

#include "import/convert/convert_normalization.h"

#include <algorithm>

#include "import/convert/emit_arithmetic.h"

namespace hone::onnx_import {
namespace {

double epsilonOf(NodeImport& in) { return in.real("epsilon", 1e-5F); }

int rankWithChannels(NodeImport& in) {
  require(in.type().rank() >= 2, "its input {} has no channel dimension", toText(in.type()));
  return in.type().rank();
}

// It normalises by the batch's own statistics, and gives the running ones moved toward those.
Results emitTrainingBatchNormalization(NodeImport& in, double momentum) {
  Integers axes = allAxes(rankWithChannels(in));
  axes.erase(axes.begin() + 1);
  const NodeId x = in.input(0);
  const NodeId mean = in.emit("ReduceMean", {x}, {{"axes", axes}, {"keepdims", 0}, {"centres", 1}});
  const NodeId variance = emitReduction(in, "ReduceVariance", x, axes, false);
  const auto running = [&](size_t position, NodeId current) {
    const DType type = in.type().dtype;
    const NodeId kept = in.emit("Mul", {inputLikeFirst(in, position), emitScalar(in, type, momentum)}, {});
    const NodeId added = in.emit("Mul", {current, emitScalar(in, type, 1 - momentum)}, {});
    return emitCast(in, in.emit("Add", {kept, added}, {}), in.type(position).dtype);
  };
  return {
      in.emit(in.op(), {in.input(0), in.input(1), in.input(2), mean, variance}, {{"epsilon", epsilonOf(in)}}),
      running(3, mean), running(4, variance)};
}

// With spatial=0 each element of a sample has statistics of its own, which broadcast over the batch.
Results emitElementBatchNormalization(NodeImport& in) {
  const NodeId variance = in.emit("Add", {in.input(4), emitScalar(in, in.type().dtype, epsilonOf(in))}, {});
  const NodeId factor = in.emit("Div", {in.input(1), in.emit("Sqrt", {variance}, {})}, {});
  const NodeId centred = in.emit("Sub", {in.input(0), in.input(3)}, {});
  return {in.emit("Add", {in.emit("Mul", {centred, factor}, {}), in.input(2)}, {})};
}

Results convertBatchNormalization(NodeImport& in) {
  const double momentum = in.real("momentum", 0.9F);
  if (in.integer("training_mode", 0) != 0) {
    return emitTrainingBatchNormalization(in, momentum);
  }
  require(in.outputCount() == 1,
          "it is in training mode, which needs opset 14. Export the model for inference");
  if (in.integer("spatial", 1) == 0 && in.type(1).rank() > 1) {
    return emitElementBatchNormalization(in);
  }
  return {in.emit(in.op(), {{"epsilon", epsilonOf(in)}})};
}

// The result has the type of the scale. ONNX Runtime's own LayerNormalization, from before opset 17, lets
// that differ from the input's too.
Results convertAlongLastAxes(NodeImport& in, std::string_view op) {
  const DType stash = supportedType(in.integer("stash_type", onnxCodeOf(DType::Float32)));
  const auto parameter = [&](size_t position) {
    return emitStretched(in, inputLikeFirst(in, position), in.type().shape);
  };
  std::vector<NodeId> operands{in.input(0), parameter(1)};
  if (in.hasInput(2)) {
    operands.push_back(parameter(2));
  }
  const int64_t axis = normalizeAxis(in.integer("axis", -1), in.type().rank());
  Results results = emitNormalization(in, op, operands, axis, epsilonOf(in));
  for (size_t i = 0; i < results.size(); ++i) {
    results[i] = emitCast(in, results[i], i == 0 ? in.type(1).dtype : stash);
  }
  return results;
}

Results convertRmsNormalization(NodeImport& in) {
  const Results results = convertAlongLastAxes(in, "RMSNormalization");
  return {results.front(), results.back()};  // It has no output for a mean.
}

Results convertInstanceNormalization(NodeImport& in) {
  const int rank = rankWithChannels(in);
  const NodeId standard =
      in.emit("Standardize", {in.input(0)}, {{"axes", axesFrom(2, rank)}, {"epsilon", epsilonOf(in)}});
  const auto parameter = [&](size_t position) {
    const NodeId values =
        in.requireShape(inputLikeFirst(in, position), {in.type().shape[1]}, "scale or bias");
    return emitWithTrailingOnes(in, values, rank - 2);
  };
  const NodeId scaled = in.emit("Mul", {standard, parameter(1)}, {});
  return {in.emit("Add", {scaled, parameter(2)}, {})};
}

Results convertGroupNormalization(NodeImport& in) {
  in.ignore({"stash_type"});
  return {in.emit(in.op(), {in.input(0), in.input(1), in.input(2)},
                  {{"num_groups", required(in.find<int64_t>("num_groups"), "num_groups")},
                   {"epsilon", epsilonOf(in)},
                   {"channels_last", 0},
                   {"per_group", in.opset() < 21 ? 1 : 0}})};
}

Results convertMeanVarianceNormalization(NodeImport& in) {
  Integers axes = normalizeAxes(in.find<Integers>("axes").value_or(Integers{0, 2, 3}), in.type().rank());
  std::ranges::sort(axes);
  return {in.emit(in.op(), {{"axes", axes.empty() ? allAxes(in.type().rank()) : axes},
                            {"epsilon", in.real("epsilon", 1e-9F)}})};
}

Results convertLpNormalization(NodeImport& in) {
  return {in.emit(in.op(), {{"axes", Integers{normalizeAxis(in.integer("axis", -1), in.type().rank())}},
                            {"p", in.integer("p", 2)}})};
}

Results convertLocalResponseNormalization(NodeImport& in) {
  const int64_t size = required(in.find<int64_t>("size"), "size");
  requireRange({size}, 1, "size");
  return {in.emit(in.op(), {{"axes", Integers{1}},
                            {"size", size},
                            {"alpha", in.real("alpha", 1e-4F)},
                            {"beta", in.real("beta", 0.75)},
                            {"bias", in.real("bias", 1)}})};
}

}  // namespace

Results emitNormalization(NodeImport& in, std::string_view op, const std::vector<NodeId>& operands,
                          int64_t axis, double epsilon) {
  const NodeId result = in.emit(op, operands, {{"axis", axis}, {"epsilon", epsilon}});
  if (!in.hasOutput(1) && !in.hasOutput(2)) {
    return {result};
  }
  const NodeId x = operands[0];
  const TensorType type = in.typeOf(x);
  const auto reduced = [&](std::string_view reduction, NodeId value) {
    return emitReduction(in, reduction, value, axesFrom(axis, type.rank()), true);
  };
  const bool isCentred = op == "LayerNormalization";
  const NodeId power =
      isCentred ? reduced("ReduceVariance", x) : reduced("ReduceMean", in.emit("Mul", {x, x}, {}));
  const NodeId mean =
      isCentred ? reduced("ReduceMean", x) : in.emitFill(in.typeOf(power).shape, type.dtype, 0.0);
  const NodeId deviation =
      in.emit("Sqrt", {in.emit("Add", {power, emitScalar(in, type.dtype, epsilon)}, {})}, {});
  return {result, mean, in.emit("Reciprocal", {deviation}, {})};
}

std::vector<Converter> normalizationConverters() {
  return {
      {"BatchNormalization", 5, convertBatchNormalization},
      {"LayerNormalization", 3, [](NodeImport& in) { return convertAlongLastAxes(in, in.op()); }},
      {"RMSNormalization", 2, convertRmsNormalization},
      {"SimplifiedLayerNormalization", 2, convertRmsNormalization},  // ONNX Runtime's name for it.
      {"InstanceNormalization", 3, convertInstanceNormalization},
      {"GroupNormalization", 3, convertGroupNormalization},
      {"MeanVarianceNormalization", 1, convertMeanVarianceNormalization},
      {"LpNormalization", 1, convertLpNormalization},
      {"LRN", 1, convertLocalResponseNormalization},
  };
}

}  // namespace hone::onnx_import
