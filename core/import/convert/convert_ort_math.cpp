// ONNX Runtime's fused products, convolutions and activations are taken apart again. The passes then fuse
// them as they would have fused the model that was exported.

#include <algorithm>
#include <map>

#include "import/convert/convert_indexing.h"
#include "import/convert/convert_window.h"
#include "import/convert/emit_arithmetic.h"
#include "import/convert/import_nodes.h"

namespace hone::onnx_import {
namespace {

constexpr std::string_view kDomain = "com.microsoft.";
constexpr int64_t kOpsetOfClipAttributes = 10;

// For an operator that ONNX took over as it was.
Results convertAsStandard(NodeImport& in) {
  return findConverter(std::string_view(in.op()).substr(kDomain.size()))->convert(in);
}

// The activation is named as an operator of ONNX, and its attributes have that operator's defaults.
NodeId emitActivation(NodeImport& in, NodeId value) {
  static const std::map<std::string, std::vector<std::string>> kParameters{{"Celu", {"alpha"}},
                                                                           {"Clip", {"min", "max"}},
                                                                           {"Elu", {"alpha"}},
                                                                           {"HardSigmoid", {"alpha", "beta"}},
                                                                           {"HardSwish", {}},
                                                                           {"LeakyRelu", {"alpha"}},
                                                                           {"Relu", {}},
                                                                           {"Selu", {"alpha", "gamma"}},
                                                                           {"Sigmoid", {}},
                                                                           {"Softplus", {}},
                                                                           {"Softsign", {}},
                                                                           {"Tanh", {}},
                                                                           {"ThresholdedRelu", {"alpha"}}};
  const std::string op = in.text("activation", "");
  const auto listed = in.find<std::vector<double>>("activation_params").value_or(std::vector<double>());
  in.ignore({"activation_alpha", "activation_beta", "activation_gamma"});
  if (op.empty()) {
    return value;
  }
  require(kParameters.contains(op), "the activation '{}' is not supported", op);
  FileNode activation{.op = op, .name = in.node().label(), .inputs = {"x"}, .outputs = {"y"}};
  for (size_t position = 0; const std::string& name : kParameters.at(op)) {
    if (const auto given =
            position < listed.size() ? listed[position++] : in.find<double>("activation_" + name)) {
      activation.attributes[name] = *given;
    }
  }
  const ModelFile body{
      .opset = kOpsetOfClipAttributes, .inputs = {{"x"}}, .outputs = {"y"}, .nodes = {activation}};
  return importSubgraph(in.graph(), body, {value})[0];
}

NodeId emitBiasedConvolution(NodeImport& in, std::vector<NodeId> operands) {
  if (in.hasInput(2)) {
    operands.push_back(in.input(2));
  }
  return emitConvolution(in, operands);
}

Results convertFusedConv(NodeImport& in) {
  return {emitActivation(in, emitPlusInput(in, emitBiasedConvolution(in, {in.input(0), in.input(1)}), 3))};
}

// Its weight has its channels last too.
Results convertNhwcConv(NodeImport& in) {
  const auto channelsFirst = [&](size_t position, std::string_view role) {
    return emitTranspose(in, inputOfRank(in, position, 4, role), {0, 3, 1, 2});
  };
  const NodeId result = emitBiasedConvolution(in, {channelsFirst(0, "input"), channelsFirst(1, "weight")});
  return {emitTranspose(in, result, {0, 2, 3, 1})};
}

Results convertFusedGemm(NodeImport& in) {
  return {emitActivation(in, findConverter("Gemm")->convert(in)[0])};
}

// With transBatch, the rows lie before the batch. A vector is never transposed.
NodeId factorOf(NodeImport& in, size_t position, const std::string& name) {
  const bool rowsLead = in.integer("transBatch" + name, 0) != 0;
  const bool isTransposed = in.integer("trans" + name, 0) != 0;
  Integers order = allAxes(in.type(position).rank());
  if (rowsLead && order.size() > 2) {
    std::rotate(order.begin(), order.begin() + 1, order.end() - 1);
  }
  if (isTransposed && order.size() > 1) {
    std::swap(order.back(), order[order.size() - 2]);
  }
  return emitTranspose(in, in.input(position), order);
}

Results convertFusedMatMul(NodeImport& in) {
  const NodeId product = in.emit("MatMul", {factorOf(in, 0, "A"), factorOf(in, 1, "B")}, {});
  const double alpha = in.real("alpha", 1);
  return {alpha == 1 ? product : in.emit("Mul", {product, emitScalar(in, in.type().dtype, alpha)}, {})};
}

NodeId emitGelu(NodeImport& in, NodeId value, const std::string& approximation) {
  return in.emit("Gelu", {value}, {{"approximate", approximation}});
}

Results convertBiasGelu(NodeImport& in) { return {emitGelu(in, emitPlusInput(in, in.input(0), 1), "none")}; }

Results convertFastGelu(NodeImport& in) { return {emitGelu(in, emitPlusInput(in, in.input(0), 1), "tanh")}; }

Results convertGemmFastGelu(NodeImport& in) {
  return {emitGelu(in, emitPlusInput(in, in.emit("MatMul", {in.input(0), in.input(1)}, {}), 2), "tanh")};
}

Results convertQuickGelu(NodeImport& in) { return {in.emit("Swish", {{"alpha", in.real("alpha", 1.702F)}})}; }

// The second half of the last axis gates the first.
Results convertBiasSplitGelu(NodeImport& in) {
  const NodeId sum = emitPlusInput(in, inputOfRank(in, 0, 3, "input"), 1);
  const Expr width = in.typeOf(sum).shape[2];
  in.requireThat(equal(floorMod(width, 2), 0), "its last dimension must be even");
  const Expr half = floorDiv(width, 2);
  return {in.emit(
      "Mul", {in.emitSlice(sum, 2, 0, half), emitGelu(in, in.emitSlice(sum, 2, half, half), "none")}, {})};
}

Results convertBiasAdd(NodeImport& in) { return {emitPlusInput(in, emitPlusInput(in, in.input(0), 1), 2)}; }

}  // namespace

std::vector<Converter> ortMathConverters() {
  return {
      {"com.microsoft.FusedConv", 4, convertFusedConv},
      {"com.microsoft.NhwcConv", 3, convertNhwcConv},
      {"com.microsoft.FusedGemm", 3, convertFusedGemm},
      {"com.microsoft.FusedMatMul", 2, convertFusedMatMul},
      {"com.microsoft.TransposeMatMul", 2, convertFusedMatMul},
      {"com.microsoft.BiasGelu", 2, convertBiasGelu},
      {"com.microsoft.FastGelu", 2, convertFastGelu},
      {"com.microsoft.GemmFastGelu", 3, convertGemmFastGelu},
      {"com.microsoft.QuickGelu", 1, convertQuickGelu},
      {"com.microsoft.BiasSplitGelu", 2, convertBiasSplitGelu},
      {"com.microsoft.BiasAdd", 3, convertBiasAdd},
      {"com.microsoft.Gelu", 1, convertAsStandard},
      {"com.microsoft.GatherND", 2, convertAsStandard},
      {"com.microsoft.GridSample", 2, convertAsStandard},
      {"com.microsoft.Trilu", 2, convertAsStandard},
      {"com.microsoft.QuantizeLinear", 3, convertAsStandard},
      {"com.microsoft.DequantizeLinear", 3, convertAsStandard},
  };
}

}  // namespace hone::onnx_import
