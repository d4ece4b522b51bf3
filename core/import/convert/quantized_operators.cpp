#include "import/convert/quantized_operators.h"

#include <algorithm>
#include <array>

#include "ops/operator.h"

namespace hone::onnx_import {
namespace {

constexpr int64_t kOpset = 17;
constexpr int64_t kOpsetOfAxisSoftmax = 13;
constexpr std::string_view kPrefix = "com.microsoft.QLinear";
constexpr std::string_view kGemm = "com.microsoft.QGemm";
constexpr std::string_view kLstm = "com.microsoft.DynamicQuantizeLSTM";
constexpr auto kFloatOperators = std::to_array<std::string_view>(
    {"Add", "AveragePool", "Concat", "GlobalAveragePool", "LeakyRelu", "Mul", "Sigmoid", "Softmax", "Where"});

// An operand comes with its scale and zero point in the next two inputs, and the result has such a pair too.
class BodyWriter {
 public:
  explicit BodyWriter(const FileNode& node) : node_(node) {}

  ModelFile write() && {
    if (node_.op == kLstm) {
      writeLstm();
      return std::move(body_);
    }
    const std::string op = node_.op == kGemm ? "Gemm" : node_.op.substr(kPrefix.size());
    Attributes attributes = node_.attributes;
    const auto take = [&](const std::string& name, int64_t fallback) {
      const auto entry = attributes.extract(name);
      require(entry.empty() || std::holds_alternative<int64_t>(entry.mapped()),
              "its attribute '{}' has the wrong type", name);
      return entry.empty() ? fallback : std::get<int64_t>(entry.mapped());
    };
    require(take("channels_last", 0) == 0,
            "channels_last is not supported; quantise the model as it was exported");
    if (op == "Softmax" && take("opset", kOpset) < kOpsetOfAxisSoftmax) {
      body_.opset = kOpsetOfAxisSoftmax - 1;
      attributes.try_emplace("axis", int64_t{-1});  // This operator's own default, at any opset.
    }
    if (op == "Gemm") {
      writeGemm(attributes);
      return std::move(body_);
    }
    const bool isResultFirst = op == "Concat";
    std::vector<std::string> operands(op == "Where" ? 1 : 0, input(0));
    size_t position = isResultFirst ? 2 : operands.size();
    const size_t count = op == "Add" || op == "Mul" || op == "Where" ? 2 : 1;
    for (const size_t end = isResultFirst ? node_.inputs.size() : position + 3 * count; position < end;
         position += 3) {
      operands.push_back(widened(position));
    }
    finish(add(op, operands, attributes), isResultFirst ? 0 : position);
    return std::move(body_);
  }

 private:
  std::string input(size_t position) const {
    return position < node_.inputs.size() ? node_.inputs[position] : "";
  }

  std::string add(const std::string& op, std::vector<std::string> inputs, Attributes attributes = {}) {
    body_.nodes.push_back({.op = op,
                           .name = node_.label(),
                           .scope = node_.scope,
                           .inputs = std::move(inputs),
                           .outputs = {fmt::format("{}/{} {}", node_.outputs[0], op, body_.nodes.size())},
                           .attributes = std::move(attributes)});
    return body_.nodes.back().outputs[0];
  }

  std::string widened(size_t position, Attributes attributes = {}) {
    return add("DequantizeLinear", {input(position), input(position + 1), input(position + 2)},
               std::move(attributes));
  }

  void finish(const std::string& result, size_t scale) {
    require(node_.op == kGemm || !input(scale).empty(), "its result has no scale");
    if (!input(scale).empty()) {
      require(!input(scale + 1).empty(), "its result has no zero point");
      add("QuantizeLinear", {result, input(scale), input(scale + 1)});
    }
    body_.nodes.back().outputs = body_.outputs = {node_.outputs[0]};
  }

  // The bias is in the units of the sums, and so is scaled by alpha too.
  void writeGemm(Attributes attributes) {
    const bool isTransposed =
        attributes.contains("transB") && attributes.at("transB") != Attribute(int64_t{0});
    std::vector<std::string> operands{widened(0), widened(3, {{"axis", isTransposed ? 0 : 1}})};
    if (!input(6).empty()) {
      const std::string bias = add("Cast", {input(6)}, {{"to", onnxCodeOf(DType::Float32)}});
      operands.push_back(add("Mul", {bias, add("Mul", {input(1), input(4)})}));
      attributes["beta"] = attributes.contains("alpha") ? attributes.at("alpha") : Attribute(1.0);
    }
    finish(add("Gemm", operands, attributes), 7);
  }

  // Its two matrices lie transposed, and have a scale and a zero point for each direction or each row.
  void writeLstm() {
    const std::string byRow = add("Constant", {}, {{"value_ints", std::vector<int64_t>{0, -1, 1}}});
    const Attributes toFloat{{"to", onnxCodeOf(DType::Float32)}};
    std::vector<std::string> operands = node_.inputs;
    operands.resize(8);
    for (const auto& [matrix, scale] : {std::pair(1, 8), std::pair(2, 10)}) {
      const std::string steps = add("Transpose", {add("Cast", {input(matrix)}, toFloat)},
                                    {{"perm", std::vector<int64_t>{0, 2, 1}}});
      const std::string zero = add("Reshape", {add("Cast", {input(scale + 1)}, toFloat), byRow});
      const std::string centred = add("Sub", {steps, zero});
      operands[matrix] = add("Mul", {centred, add("Reshape", {input(scale), byRow})});
    }
    add("LSTM", operands, node_.attributes);
    body_.nodes.back().outputs = body_.outputs = node_.outputs;
  }

  const FileNode& node_;
  ModelFile body_{.opset = kOpset};
};

}  // namespace

std::vector<std::string> quantizedOperators() {
  std::vector names{std::string(kGemm), std::string(kLstm)};
  for (std::string_view op : kFloatOperators) {
    names.push_back(fmt::format("{}{}", kPrefix, op));
  }
  return names;
}

bool isQuantizedOperator(const std::string& op) {
  static const std::vector<std::string> kNames = quantizedOperators();
  return std::ranges::count(kNames, op) != 0;
}

ModelFile quantizedOperatorBody(const FileNode& node) { return BodyWriter(node).write(); }

}  // namespace hone::onnx_import
