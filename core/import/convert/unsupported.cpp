#include "import/convert/unsupported.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <unordered_set>

#include "import/convert/converter.h"
#include "import/convert/quantized_operators.h"
#include "import/convert/supported_operators.h"
#include "import/model/node_order.h"
#include "import/onnx/function_body.h"

namespace hone::onnx_import {
namespace {

constexpr size_t kMostNamed = 5;

void collect(const FileNode& node, int64_t opset, UnsupportedOperators& found) {
  if (findConverter(node.op) == nullptr && !isQuantizedOperator(node.op) &&
      !hasFunctionBody(node.op, opset)) {
    found[node.op].push_back(node.label());
  }
  for (const auto& [name, subgraph] : node.subgraphs) {
    for (const FileNode& inner : subgraph->nodes) {
      collect(inner, opset, found);
    }
  }
}

std::string quotedList(const std::vector<std::string>& names) {
  const size_t named = std::min(names.size(), kMostNamed);
  return fmt::format("'{}'{}", fmt::join(std::span(names).first(named), "', '"),
                     named < names.size() ? fmt::format(" and {} more", names.size() - named) : "");
}

// The tensors that supported nodes compute from the inputs, and that the first unsupported node reads.
std::vector<std::string> lastGoodTensors(const ModelFile& file) {
  std::unordered_set<std::string_view> computed;
  for (const FileNode* node : sortNodes(file.nodes)) {
    if (findUnsupportedOperators(*node, file.opset).empty()) {
      if (!node->inputs.empty()) {
        computed.insert(node->outputs.begin(), node->outputs.end());
      }
      continue;
    }
    std::vector<std::string> tensors;
    for (const std::string& input : node->inputs) {
      if (!input.empty() && computed.erase(input) > 0) {
        tensors.push_back(input);
      }
    }
    return tensors;
  }
  return {};
}

}  // namespace

UnsupportedOperators findUnsupportedOperators(const FileNode& node, int64_t opset) {
  UnsupportedOperators found;
  collect(node, opset, found);
  return found;
}

UnsupportedOperators findUnsupportedOperators(const ModelFile& file) {
  UnsupportedOperators found;
  for (const FileNode& node : file.nodes) {
    collect(node, file.opset, found);
  }
  return found;
}

void refuseUnsupportedOperators(const ModelFile& file) {
  std::string list;
  for (const auto& [op, nodes] : findUnsupportedOperators(file)) {
    list += fmt::format("\n  {}: {} {}", op, nodes.size() == 1 ? "node" : "nodes", quotedList(nodes));
  }
  if (list.empty()) {
    return;
  }
  if (const std::vector<std::string> tensors = lastGoodTensors(file); !tensors.empty()) {
    list += fmt::format(
        "\nTo compile what comes before the first of them, cut the model with --output-tensors at {}",
        quotedList(tensors));
  }
  throw UserError("it uses unsupported operators (`hone operators` lists the supported ones):{}", list);
}

}  // namespace hone::onnx_import

hone::OperatorSupport hone::supportedOperators() {
  using namespace onnx_import;
  OperatorSupport support;
  const std::vector<std::string> standard = onnxOperators();
  for (const std::string& op : standard) {
    (findConverter(op) != nullptr        ? support.converted
     : hasFunctionBody(op, kNewestOpset) ? support.throughFunctions
                                         : support.unsupported)
        .push_back(op);
  }
  support.ofOnnxRuntime = quantizedOperators();
  std::ranges::copy_if(convertedOperators(), std::back_inserter(support.ofOnnxRuntime),
                       [&](const std::string& op) { return !std::ranges::binary_search(standard, op); });
  std::ranges::sort(support.ofOnnxRuntime);
  return support;
}
