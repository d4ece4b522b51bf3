#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

#include "kernel/kernel.h"

namespace hone {

using NodeId = int;
using Attribute =
    std::variant<int64_t, double, std::string, std::vector<int64_t>, std::vector<double>, Shape>;
using Attributes = std::map<std::string, Attribute>;

// Operators that the graph itself knows; ops/ defines the rest.
inline constexpr std::string_view kInputOp = "Input";
inline constexpr std::string_view kConstantOp = "Constant";
inline constexpr std::string_view kKernelOp = "Kernel";    // Fused operators.
inline constexpr std::string_view kReshapeOp = "Reshape";  // Its input's bytes under another shape.
// Fails the run, with the attribute "message", unless its bool scalar input is true. With no input, it tests
// the one expression of symbols in the attribute "condition".
inline constexpr std::string_view kRequireOp = "Require";
// Gives the value of its i64 scalar input to the symbol in `defines`.
inline constexpr std::string_view kDimensionOp = "Dimension";
inline constexpr std::string_view kRoutineOp =
    "Routine";  // The runtime's function in the attribute "routine".
inline constexpr std::string_view kIfOp = "If";
inline constexpr std::string_view kLoopOp = "Loop";
inline constexpr std::string_view kResultOp =
    "Result";  // Result "index" of the If or Loop that is its input.
inline constexpr std::string_view kUnsupportedOp = "Unsupported";  // Only in a graph that is shown, not run.

class Graph;

// One operation and the one tensor that it yields.
struct Node {
  NodeId id = 0;  // Kept through every pass that keeps the node.
  std::string op;
  std::string name;  // From the file; for an Input, the tensor's name.
  std::vector<NodeId> inputs;
  Attributes attributes;
  TensorType type;
  std::vector<NodeId> origins;  // The imported graph's nodes that this one stands for, ascending.

  Tensor value;                          // Constant
  std::shared_ptr<const Kernel> kernel;  // Kernel: its parameters follow `inputs`.
  std::vector<std::string> fusedOps;     // Kernel: the operators in it, in order.
  std::optional<int64_t> arenaOffset;    // Kernel: where memory planning put the result.
  std::vector<Expr> symbolValues;        // Kernel: for each of symbolsOf(*kernel), in the graph's symbols.

  std::vector<Expr> defines;                            // The symbols that get their values when it runs.
  std::vector<std::shared_ptr<const Graph>> subgraphs;  // If, Loop
  std::vector<TensorType> resultTypes;                  // If, Loop; their own `type` means nothing.
};

using NodePtr = std::shared_ptr<const Node>;

struct GraphOutput {
  std::string name;
  NodeId node = 0;
};

// Typed and in SSA form. Nodes are immutable, so the snapshots taken between passes share them.
class Graph {
 public:
  void add(NodePtr node);  // Its inputs must be in the graph already.
  void addOutput(GraphOutput output);

  const std::vector<NodePtr>& nodes() const { return nodes_; }  // Producers before users.
  const Node& node(NodeId id) const;
  bool contains(NodeId id) const { return positions_.contains(id); }
  std::vector<NodePtr> inputs() const;  // The Input nodes, in the model's order.
  const std::vector<GraphOutput>& outputs() const { return outputs_; }

  // Above every id in this graph and in those that it was made from.
  NodeId nextId() const { return nextId_; }
  void reserveIdsBelow(NodeId id);

 private:
  std::vector<NodePtr> nodes_;
  std::unordered_map<NodeId, size_t> positions_;
  std::vector<GraphOutput> outputs_;
  NodeId nextId_ = 0;
};

// One application of one rule: `before` are nodes of the pass's input graph, `after` of its output.
struct Rewrite {
  std::string rule;
  std::vector<NodeId> before;
  std::vector<NodeId> after;
};

std::string toText(const Attribute& attribute);
std::string toText(const Graph& graph);

}  // namespace hone
