#include "import/convert/import_nodes.h"

#include "import/convert/control_flow.h"
#include "import/convert/open_ranks.h"
#include "import/convert/quantized_operators.h"
#include "import/onnx/function_body.h"

namespace hone::onnx_import {
namespace {

void importNodes(GraphBuilder& graph, const ModelFile& file, OpenOutputs openOutputs = OpenOutputs::Refused) {
  const TensorNames used = usedTensors(file);
  importInOrder(graph, file, openOutputs,
                [&](const FileNode& node) { importNode(graph, node, file.opset, used); });
}

void convert(GraphBuilder& graph, const Converter& converter, const FileNode& node, int64_t opset,
             const TensorNames& used) {
  require(node.inputs.size() <= converter.maxInputs, "it has {} inputs, but takes at most {}",
          node.inputs.size(), converter.maxInputs);
  NodeImport in(graph, node, opset);
  const Results results = converter.convert(in);
  in.refuseUnreadAttributes();
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    if (used.contains(node.outputs[i])) {
      require(i < results.size(), "its output {}, '{}', is not supported", i, node.outputs[i]);
      graph.bind(node.outputs[i], results[i]);
    }
  }
}

void expand(GraphBuilder& graph, const FileNode& node, const TensorNames& used) {
  std::vector<std::optional<TensorType>> types(node.inputs.size());
  for (size_t i = 0; i < types.size(); ++i) {
    if (!node.inputs[i].empty()) {
      types[i] = graph.node(graph.resolve(node.inputs[i])).type;
    }
  }
  importNodes(graph, functionBody(node, types, used));
}

}  // namespace

TensorNames usedTensors(const ModelFile& file) {
  TensorNames used(file.outputs.begin(), file.outputs.end());
  for (const FileNode& node : file.nodes) {
    used.insert(node.inputs.begin(), node.inputs.end());
    used.insert(node.captures.begin(), node.captures.end());
  }
  used.erase("");
  return used;
}

void importNode(GraphBuilder& graph, const FileNode& node, int64_t opset, const TensorNames& used) try {
  require(!node.outputs.empty(), "it has no outputs");
  if (const Converter* converter = findConverter(node.op)) {
    convert(graph, *converter, node, opset, used);
  } else if (isQuantizedOperator(node.op)) {
    importNodes(graph, quantizedOperatorBody(node));
  } else if (hasFunctionBody(node.op, opset)) {
    expand(graph, node, used);
  } else {
    throw UnsupportedNode();
  }
} catch (const UserError& error) {
  throw UserError("node '{}' ({}): {}", node.label(), node.op, error.what());
}

Results importSubgraph(GraphBuilder& graph, const ModelFile& subgraph, const std::vector<NodeId>& inputs) {
  require(subgraph.inputs.size() == inputs.size(), "its subgraph has {} inputs, but needs {}",
          subgraph.inputs.size(), inputs.size());
  const BuilderScope scope(graph, subgraph.initializers, true);
  for (size_t i = 0; i < inputs.size(); ++i) {
    graph.bind(subgraph.inputs[i].name, inputs[i]);
  }
  // A branch has no inputs. A loop's body must keep its ranks from one iteration to the next.
  importNodes(graph, subgraph, inputs.empty() ? OpenOutputs::PassedOn : OpenOutputs::Refused);
  Results outputs;
  for (const std::string& output : subgraph.outputs) {
    outputs.push_back(graph.resolve(output));
  }
  return outputs;
}

}  // namespace hone::onnx_import
