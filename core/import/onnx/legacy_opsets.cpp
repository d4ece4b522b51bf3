#include "import/onnx/legacy_opsets.h"

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <optional>

#include "graph/attributes.h"

namespace hone::onnx_import {
namespace {

constexpr int64_t kFirstModernOpset = 7;

template <typename Value>
std::optional<Value> take(FileNode& node, const std::string& name) {
  const auto found = node.attributes.find(name);
  if (found == node.attributes.end() || !std::holds_alternative<Value>(found->second)) {
    return std::nullopt;
  }
  return std::get<Value>(node.attributes.extract(found).mapped());
}

// Writes the nodes that prepare an operand of `user`.
class Helpers {
 public:
  Helpers(const FileNode& user, std::vector<FileNode>& nodes) : user_(user), nodes_(nodes) {}

  std::string add(std::string op, std::vector<std::string> inputs, Attributes attributes = {}) {
    std::string output = user_.outputs[0] + "<" + user_.op + ">" + std::to_string(nodes_.size());
    nodes_.push_back({.op = std::move(op),
                      .name = user_.label(),
                      .scope = user_.scope,
                      .inputs = std::move(inputs),
                      .outputs = {output},
                      .attributes = std::move(attributes)});
    return output;
  }

  std::string constant(const Integers& values) {
    Tensor tensor({DType::Int64, shapeOf(Integers{std::ssize(values)})});
    std::ranges::copy(values, tensor.values<int64_t>().begin());
    std::string output = add("Constant", {});
    nodes_.back().tensorAttributes["value"] = [tensor] { return tensor; };
    return output;
  }

  // `operand` with sizes of 1 after its own, so that its first dimension meets `axis` of `other`.
  std::string alignedAt(const std::string& operand, int64_t axis, const std::string& other) {
    const std::string shape = add("Shape", {operand});
    std::string count = add("Sub", {constant({-axis}), add("Shape", {shape})});
    if (axis >= 0) {
      count = add("Add", {count, add("Shape", {add("Shape", {other})})});
    }
    const std::string ones = add("Expand", {constant({1}), count});
    return add("Reshape", {operand, add("Concat", {shape, ones}, {{"axis", int64_t{0}}})});
  }

 private:
  const FileNode& user_;
  std::vector<FileNode>& nodes_;
};

void upgrade(FileNode& node, int64_t opset, Helpers helpers) {
  node.attributes.erase("consumed_inputs");
  // Exporters left `is_test` at its default, which says training, in models meant for inference.
  node.attributes.erase("is_test");
  if (take<int64_t>(node, "broadcast").value_or(0) != 0 && node.op != "Gemm" && node.inputs.size() == 2) {
    if (const auto axis = take<int64_t>(node, "axis"); axis && *axis > INT32_MIN) {
      node.inputs[1] = helpers.alignedAt(node.inputs[1], *axis, node.inputs[0]);
    }
  } else if (node.op == "PRelu" && node.inputs.size() == 2) {  // One slope, or one for each channel.
    const std::string slopes = helpers.add("Reshape", {node.inputs[1], helpers.constant({-1})});
    node.inputs[1] = helpers.alignedAt(slopes, 1, node.inputs[0]);
  } else if (node.op == "Reshape" && opset < 5) {
    if (const auto shape = take<Integers>(node, "shape")) {
      node.inputs.push_back(helpers.constant(*shape));
    }
  } else if (node.op == "Cast") {
    onnx::TensorProto::DataType type{};
    if (const auto name = take<std::string>(node, "to");
        name && onnx::TensorProto::DataType_Parse(*name, &type)) {
      node.attributes["to"] = int64_t{type};
    }
  } else if (node.op == "Concat" && opset < 4) {
    node.attributes.try_emplace("axis", int64_t{1});
  } else if (node.op == "Selu" && opset < 6) {
    node.attributes.try_emplace("alpha", double{1.6732F});
    node.attributes.try_emplace("gamma", double{1.0507F});
  } else if (node.op == "Upsample") {
    const auto height = take<double>(node, "height_scale");
    const auto width = take<double>(node, "width_scale");
    if (height && width) {
      node.attributes["scales"] = std::vector{1.0, 1.0, *height, *width};
    }
    const std::string mode = take<std::string>(node, "mode").value_or("nearest");
    node.attributes["mode"] = mode == "bilinear" ? "linear" : mode;
  }
}

}  // namespace

void upgradeLegacyNodes(std::vector<FileNode>& nodes, int64_t opset) {
  if (opset >= kFirstModernOpset) {
    return;
  }
  std::vector<FileNode> upgraded;
  for (FileNode& node : nodes) {
    if (!node.outputs.empty()) {
      upgrade(node, opset, {node, upgraded});
    }
    upgraded.push_back(std::move(node));
  }
  nodes = std::move(upgraded);
}

}  // namespace hone::onnx_import
