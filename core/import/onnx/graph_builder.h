#pragma once

#include <string>
#include <unordered_map>
#include <unordered_set>

#include "import/onnx/model_file.h"

namespace hone::onnx_import {

// The imported graph as it grows, and what the file's tensor names mean in it.
class GraphBuilder {
 public:
  explicit GraphBuilder(const ModelFile& file) : file_(file) {}

  // Gives `node` its id and origin and, if it is an operator, its type.
  NodeId add(Node node);
  NodeId addConstant(std::string name, Tensor value);
  const Node& node(NodeId id) const { return graph_.node(id); }
  NodeId nextId() const { return graph_.nextId(); }

  void bind(const std::string& tensor, NodeId id);
  NodeId resolve(const std::string& tensor);  // An initializer becomes a node on its first use.

  // Whether its value follows from constants and shapes alone.
  bool isKnown(NodeId id) const { return known_.contains(id); }
  // The value of a known node. The nodes that compute it stay in the graph, for the passes to remove.
  Tensor valueOf(NodeId id);

  Graph finish() &&;

 private:
  const ModelFile& file_;
  Graph graph_;
  std::unordered_map<std::string, NodeId> bindings_;
  std::unordered_set<NodeId> known_;
  std::unordered_map<NodeId, Tensor> values_;
};

}  // namespace hone::onnx_import
