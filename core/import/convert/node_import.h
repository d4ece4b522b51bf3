#pragma once

#include <optional>
#include <set>
#include <string>

#include "import/model/graph_builder.h"
#include "ops/operator.h"

namespace hone::onnx_import {

// One node of the file on its way into the graph. It notes which attributes were read, so that one that Hone
// does not know is refused and not silently dropped. Everything here throws UserError on a malformed node.
class NodeImport {
 public:
  NodeImport(GraphBuilder& graph, const FileNode& node, int64_t opset)
      : graph_(graph), node_(node), opset_(opset) {
    graph_.enterNode(node_);
  }
  ~NodeImport() { graph_.leaveNode(); }
  NodeImport(const NodeImport&) = delete;
  NodeImport& operator=(const NodeImport&) = delete;

  GraphBuilder& graph() { return graph_; }
  const FileNode& node() const { return node_; }
  const std::string& op() const { return node_.op; }
  int64_t opset() const { return opset_; }
  size_t inputCount() const { return node_.inputs.size(); }
  size_t outputCount() const { return node_.outputs.size(); }

  bool hasInput(size_t position) const { return position < inputCount() && !node_.inputs[position].empty(); }
  bool hasOutput(size_t position) const {
    return position < outputCount() && !node_.outputs[position].empty();
  }
  NodeId input(size_t position);     // A tensor.
  NodeId anyInput(size_t position);  // Or a sequence or an optional, as sequence.h has them.
  const TensorType& type(size_t position = 0) { return graph_.node(input(position)).type; }
  const TensorType& typeOf(NodeId id) const { return graph_.node(id).type; }
  bool isKnown(size_t position) { return graph_.isKnown(input(position)); }
  // The value of an input that must be known at compile time; `role` names it in messages.
  Tensor value(size_t position, std::string_view role);
  Attribute scalar(size_t position, std::string_view role);
  Integers integers(size_t position, std::string_view role);
  // A short list of integers that may depend on open dimensions or on the inputs' values; see
  // GraphBuilder::integersIn. Those of `sizes` may not be negative.
  Shape offsets(size_t position, std::string_view role, const Integers& typical = {});
  Shape sizes(size_t position, std::string_view role, const Integers& typical = {});
  // What older opsets give as the attribute `name` and newer ones as the input at `position`.
  std::optional<Integers> attributeOrInput(const std::string& name, size_t position);

  template <typename Value>
  std::optional<Value> find(const std::string& name) {
    read_.insert(name);
    const auto found = node_.attributes.find(name);
    if (found == node_.attributes.end()) {
      return std::nullopt;
    }
    require(std::holds_alternative<Value>(found->second), "its attribute '{}' has the wrong type", name);
    return std::get<Value>(found->second);
  }
  int64_t integer(const std::string& name, int64_t fallback) {
    return find<int64_t>(name).value_or(fallback);
  }
  double real(const std::string& name, double fallback) { return find<double>(name).value_or(fallback); }
  std::string text(const std::string& name, const char* fallback) {
    return find<std::string>(name).value_or(fallback);
  }
  std::optional<Tensor> tensor(const std::string& name);
  const ModelFile& subgraph(const std::string& name) const;
  // For attributes that cannot change the result of what Hone accepts.
  void ignore(std::initializer_list<std::string> names) { read_.insert(names); }
  void refuseUnreadAttributes() const;

  // Adds a graph node that reads all of this node's inputs, or else `inputs`.
  NodeId emit(std::string_view op, Attributes attributes = {});
  NodeId emit(std::string_view op, std::vector<NodeId> inputs, Attributes attributes);
  NodeId emitConstant(Tensor value) { return graph_.addConstant(node_.label(), std::move(value)); }
  NodeId emitScalar(const Expr& value);  // A constant or an expression of symbols, of any type.
  NodeId emitFill(const Shape& shape, DType type, const Attribute& value);
  NodeId emitReshape(NodeId id, const Shape& shape) { return graph_.addReshape(id, shape); }
  // The caller sees to it that the part lies inside.
  NodeId emitSlice(NodeId id, int64_t axis, const Expr& start, const Expr& size, int64_t step = 1);
  Expr emitDimension(NodeId scalar, int64_t typical) { return graph_.addDimension(scalar, typical); }

  // Checked now if they can be, and else at run time.
  void requireThat(const Expr& holds, std::string_view reason) { graph_.requireThat(holds, reason); }
  void requireTrue(NodeId boolScalar, std::string_view reason) { graph_.requireTrue(boolScalar, reason); }
  // Returns the node under `shape`, which must turn out to be its own.
  NodeId requireShape(NodeId id, const Shape& shape, std::string_view role);

 private:
  void requireShortList(size_t position, std::string_view role);

  GraphBuilder& graph_;
  const FileNode& node_;
  int64_t opset_;
  std::set<std::string> read_;
};

template <typename Value>
Value required(std::optional<Value> value, std::string_view name) {
  require(value.has_value(), "'{}' is missing", name);
  return *std::move(value);
}

// From [-rank, rank) to [0, rank). The list may not repeat an axis.
int64_t normalizeAxis(int64_t axis, int64_t rank);
Integers normalizeAxes(Integers axes, int64_t rank);
Integers allAxes(int64_t rank);

// Refuses values outside [lowest, kMaxElements], so that arithmetic on them cannot overflow.
void requireRange(const Integers& values, int64_t lowest, std::string_view name);

}  // namespace hone::onnx_import
