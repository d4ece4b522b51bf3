#include "common/text_model.h"

#include <fmt/format.h>
#include <onnx/defs/parser.h>

#include "kernel/conversion.h"
#include "support/error.h"
#include "support/files.h"
#include "support/hash.h"

namespace hone::testing {
namespace {

void addWeight(onnx::GraphProto& graph, const onnx::ValueInfoProto& input) {
  onnx::TensorProto& weight = *graph.add_initializer();
  weight.set_name(input.name());
  weight.set_data_type(input.type().tensor_type().elem_type());
  TensorType type{dtypeFromOnnx(weight.data_type()).value(), {}};
  for (const auto& dimension : input.type().tensor_type().shape().dim()) {
    weight.add_dims(dimension.dim_value());
    type.shape.emplace_back(dimension.dim_value());
  }
  const Tensor values = Tensor::random(type, hashText(input.name()));
  weight.set_raw_data(values.data(), values.bytes().size());
}

}  // namespace

std::string modelBytes(std::string_view graphText, int opset) {
  const std::string text =
      fmt::format(R"(<ir_version: 9, opset_import: ["" : {}]> test {})", opset, graphText);
  onnx::ModelProto model;
  if (const auto status = onnx::OnnxParser::Parse(model, text.c_str()); !status.IsOK()) {
    throw InternalError("{}", status.ErrorMessage());
  }
  for (const onnx::ValueInfoProto& input : model.graph().input()) {
    if (input.name().starts_with('w')) {
      addWeight(*model.mutable_graph(), input);
    }
  }
  return model.SerializeAsString();
}

std::string withFloatType(std::string_view bytes, DType from, DType to) {
  onnx::ModelProto model;
  expect(model.ParseFromString(std::string(bytes)), "the model can be read");
  for (onnx::ValueInfoProto& input : *model.mutable_graph()->mutable_input()) {
    if (dtypeFromOnnx(input.type().tensor_type().elem_type()) == from) {
      input.mutable_type()->mutable_tensor_type()->set_elem_type(onnxCodeOf(to));
    }
  }
  for (onnx::TensorProto& constant : *model.mutable_graph()->mutable_initializer()) {
    if (dtypeFromOnnx(constant.data_type()) != from || constant.name().ends_with("scales")) {
      continue;
    }
    const std::span old =
        constant.has_raw_data()
            ? std::as_bytes(std::span(constant.raw_data()))
            : std::as_bytes(std::span(constant.float_data().data(), constant.float_data_size()));
    const Tensor values({from, {old.size() / byteSize(from)}});
    std::ranges::copy(old, values.data());
    const Tensor result = converted(values, to);
    constant.clear_float_data();
    constant.set_data_type(onnxCodeOf(to));
    constant.set_raw_data(result.data(), result.bytes().size());
  }
  return model.SerializeAsString();
}

Graph importOnnx(const std::filesystem::path& file, const InputShapes& shapes) {
  return importOnnxWithScopes(file, {.inputShapes = shapes}).graph;
}

Graph importBytes(std::string_view bytes, const InputShapes& shapes) {
  const TemporaryFolder folder;
  writeFile(folder.path() / "model.onnx", bytes);
  return importOnnx(folder.path() / "model.onnx", shapes);
}

Graph importText(std::string_view graphText, int opset, const InputShapes& shapes) {
  return importBytes(modelBytes(graphText, opset), shapes);
}

std::string operatorsOf(const Graph& graph) {
  std::vector<std::string> names;
  for (const NodePtr& node : graph.nodes()) {
    if (node->op != kInputOp && node->op != kConstantOp) {
      names.push_back(node->op == kKernelOp ? fmt::to_string(fmt::join(node->fusedOps(), "+")) : node->op);
    }
  }
  return fmt::to_string(fmt::join(names, " "));
}

const Node& firstNode(const Graph& graph, std::string_view op) {
  for (const NodePtr& node : graph.nodes()) {
    if (node->op == op) {
      return *node;
    }
  }
  throw InternalError("the graph has no {}", op);
}

std::string refusalOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const UserError& error) {
    return error.what();
  }
  return {};
}

}  // namespace hone::testing
