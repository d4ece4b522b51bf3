#include "import/onnx/import.h"

#include <fmt/format.h>

#include <limits>

#include "import/onnx/converter.h"
#include "import/onnx/model_inputs.h"
#include "import/onnx/node_order.h"
#include "support/files.h"

namespace hone {
namespace {

using namespace onnx_import;

constexpr size_t kMaxNodes = 1'000'000;
constexpr size_t kMostNodesNamed = 5;
constexpr uintmax_t kMaxFileBytes = std::numeric_limits<int32_t>::max();  // Protobuf's own limit.

void refuseUnsupportedOperators(const ModelFile& file) {
  std::map<std::string, std::vector<std::string>> nodesByOp;
  for (const FileNode& node : file.nodes) {
    if (findConverter(node.op) == nullptr) {
      nodesByOp[node.op].push_back(fmt::format("'{}'", node.label()));
    }
  }
  std::string list;
  for (const auto& [op, nodes] : nodesByOp) {
    const size_t named = std::min(nodes.size(), kMostNodesNamed);
    list += fmt::format("\n  {}: {} {}", op, nodes.size() == 1 ? "node" : "nodes",
                        fmt::join(std::span(nodes).first(named), ", "));
    if (named < nodes.size()) {
      list += fmt::format(" and {} more", nodes.size() - named);
    }
  }
  require(list.empty(), "it uses unsupported operators (docs/models.md lists the supported ones):{}", list);
}

std::unordered_set<std::string> usedTensors(const ModelFile& file) {
  std::unordered_set<std::string> used(file.outputs.begin(), file.outputs.end());
  for (const FileNode& node : file.nodes) {
    used.insert(node.inputs.begin(), node.inputs.end());
  }
  used.erase("");
  return used;
}

void importNode(GraphBuilder& graph, const FileNode& node, int64_t opset,
                const std::unordered_set<std::string>& used) try {
  const Converter& converter = *findConverter(node.op);
  require(node.inputs.size() <= converter.maxInputs, "it has {} inputs, but takes at most {}",
          node.inputs.size(), converter.maxInputs);
  require(!node.outputs.empty(), "it has no outputs");
  NodeImport in(graph, node, opset);
  const Results results = converter.convert(in);
  in.refuseUnreadAttributes();
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    if (used.contains(node.outputs[i])) {
      require(i < results.size(), "its output {}, '{}', is not supported", i, node.outputs[i]);
      graph.bind(node.outputs[i], results[i]);
    }
  }
} catch (const UserError& error) {
  throw UserError("node '{}' ({}): {}", node.label(), node.op, error.what());
}

ImportedModel importFile(const ModelFile& file, const ImportOptions& options) {
  require(file.nodes.size() <= kMaxNodes, "it has {} nodes, and the limit is {}", file.nodes.size(),
          kMaxNodes);
  refuseUnsupportedOperators(file);

  const std::unordered_set<std::string> used = usedTensors(file);
  std::vector<std::string> scopes;
  const auto built = buildGraph(file, options.inputShapes, options.typicalShapes, [&](GraphBuilder& graph) {
    scopes.assign(graph.nextId(), "");
    for (const FileNode* node : sortNodes(file.nodes)) {
      importNode(graph, *node, file.opset, used);
      scopes.resize(graph.nextId(), node->scope);
    }
  });
  auto names = built->dimensionNames();
  Graph finished = std::move(*built).finish();
  scopes.resize(finished.nextId());
  return {std::move(finished), std::move(scopes), std::move(names)};
}

}  // namespace

ImportedModel importOnnxWithScopes(const std::filesystem::path& file, const ImportOptions& options) {
  std::error_code unreadable;  // readFile reports why.
  const uintmax_t size = std::filesystem::file_size(file, unreadable);
  require(unreadable || size <= kMaxFileBytes,
          "{}: an ONNX file cannot be larger than 2 GiB; a larger model keeps its weights as external data",
          file.string());
  std::string bytes = readFile(file);
  try {
    return importFile(parseModelFile(std::move(bytes), file), options);
  } catch (const UserError& error) {
    throw UserError("{}: {}", file.string(), error.what());
  }
}

Graph importOnnx(const std::filesystem::path& file, const InputShapes& inputShapes) {
  return importOnnxWithScopes(file, {.inputShapes = inputShapes}).graph;
}

}  // namespace hone
