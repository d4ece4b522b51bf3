#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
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
// Gives the value of its i64 scalar input to its DefinedSymbol.
inline constexpr std::string_view kDimensionOp = "Dimension";
inline constexpr std::string_view kRoutineOp =
    "Routine";  // The runtime's function in the attribute "routine".
inline constexpr std::string_view kIfOp = "If";
inline constexpr std::string_view kLoopOp = "Loop";
inline constexpr std::string_view kResultOp =
    "Result";  // Result "index" of the If or Loop that is its input.
inline constexpr std::string_view kUnsupportedOp = "Unsupported";  // Only in a graph that is shown, not run.

class Graph;

// What a Kernel node runs.
struct KernelCall {
  std::shared_ptr<const Kernel> kernel;  // Its parameters follow the node's inputs.
  std::vector<std::string> fusedOps;     // The operators in it, in order.
  std::vector<Expr> symbolValues;        // For each of symbolsOf(*kernel), in the graph's symbols.
};

// An If or a Loop, which control.h describes. The node's own `type` means nothing.
struct Control {
  std::vector<std::shared_ptr<const Graph>> subgraphs;
  std::vector<TensorType> resultTypes;
  std::vector<Expr> defines;
};

// The symbol that a Dimension node gives a value.
struct DefinedSymbol {
  Expr symbol;
};

// One operation and the one tensor that it yields.
struct Node {
  NodeId id = 0;  // Kept through every pass that keeps the node.
  std::string op;
  std::string name;  // From the file; for an Input, the tensor's name.
  std::vector<NodeId> inputs;
  Attributes attributes;
  TensorType type;
  std::vector<NodeId> origins;  // The imported graph's nodes that this one stands for, ascending.
  // What only its kind of node has. The tensor is a Constant's value.
  std::variant<std::monostate, Tensor, KernelCall, Control, DefinedSymbol> own;

  // Each of these throws InternalError on another kind of node.
  const Tensor& value() const;
  const KernelCall& call() const;
  const Control& control() const;
  Control& control();

  // These are empty for the kinds that have none.
  std::span<const std::shared_ptr<const Graph>> subgraphs() const;
  std::span<const Expr> defines() const;  // The symbols that get their values when it runs.
  std::span<const std::string> fusedOps() const;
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

// Where results lie in a library's working memory, in bytes. plan/memory.h decides that.
using ArenaOffsets = std::map<NodeId, int64_t>;

std::string toText(const Attribute& attribute);
std::string toText(const Graph& graph, const ArenaOffsets& offsets = {});

}  // namespace hone
