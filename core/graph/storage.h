#pragma once

#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "graph/graph.h"

namespace hone {

// After memory planning, a node of this operator runs no code: its inputs are written where it needs them.
inline constexpr std::string_view kConcatOp = "Concat";

// A kernel with several results gives their Stack, along a new first dimension. A Part is the one at "index".
inline constexpr std::string_view kStackOp = "Stack";
inline constexpr std::string_view kPartOp = "Part";

// Whether it is an operator that only gives a name to its input's memory: a Reshape or a Part.
bool isView(const Node& node);
// Whether it runs a function that writes its result: a Kernel or a Routine.
bool isCall(const Node& node);
// The node whose bytes `id` has, behind any Reshapes.
const Node& withoutAliases(const Graph& graph, NodeId id);

// The results that lie inside a Concat's. Such a part is strided, unless every earlier dimension is 1.
class Parts {
 public:
  struct Part {
    NodeId whole = 0;  // The outermost Concat.
    int axis = 0;
    int64_t start = 0;
  };

  explicit Parts(const Graph& graph);

  // Puts the inputs of `concat` inside it, if they can lie there, and returns the axis. Later nodes go first.
  std::optional<int> join(const Node& concat);
  const Part* find(NodeId id) const;

 private:
  bool canBePart(const Node& node, int axis) const;

  const Graph& graph_;
  std::unordered_set<NodeId> dense_;  // Read by something that takes no stride.
  std::unordered_map<NodeId, Part> parts_;
};

// Whose memory each tensor of a graph of kernels lies in, and how long that memory is needed. It does not
// look into subgraphs.
class Storage {
 public:
  explicit Storage(const Graph& graph);

  // The node itself, but for a view, a Dimension, a part of a Concat, and a Result, whose owner is its If or
  // Loop.
  const Node& ownerOf(NodeId id) const { return *owners_.at(id); }
  int64_t partOffsetOf(NodeId id) const;   // In bytes, from the start of the Concat; 0 if it is no part.
  const Shape& layoutOf(NodeId id) const;  // The shape whose strides it has.

  // The owner that the node is the first to write; null if there is none.
  const Node* firstWrittenBy(NodeId id) const;
  // The owners that nothing needs after the node. Those of outputs are in no such list.
  std::vector<const Node*> lastUsedBy(NodeId id) const;

 private:
  const Graph& graph_;
  Parts parts_;
  std::unordered_map<NodeId, const Node*> owners_;
  std::unordered_map<NodeId, const Node*> firstWrites_;
  std::unordered_map<NodeId, std::vector<const Node*>> lastUses_;
};

}  // namespace hone
