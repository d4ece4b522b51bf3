#include "import/convert/unsupported.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "import/convert/converter.h"
#include "import/convert/quantized_operators.h"
#include "import/convert/suggest_cut.h"
#include "import/convert/supported_operators.h"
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
  if (std::ranges::any_of(file.nodes,
                          [](const FileNode& node) { return node.op.starts_with("com.microsoft.nchwc."); })) {
    list +=
        "\nONNX Runtime saved this file for one kind of CPU. Compile the original, or save it with "
        "ORT_ENABLE_EXTENDED";
  } else {
    list += suggestCut(file);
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
