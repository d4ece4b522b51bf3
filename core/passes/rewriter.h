#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "graph/attributes.h"
#include "ops/node_kernel.h"
#include "passes/passes.h"

namespace hone {

class Rewriter;

using Replacement = std::optional<NodeId>;

struct Rule {
  std::string_view name;
  // Returns a node of the same type to stand in for the given one, or nothing if the rule does not apply.
  std::function<Replacement(Rewriter&, const Node&)> apply;
};

// Offers each node, producers first, to the rules in order, until one replaces it. The nodes that this leaves
// unused go too, unless they are effects, and their origins pass to the replacement. All other nodes keep
// their ids.
PassResult applyRules(const Graph& graph, const std::vector<Rule>& rules);

// A rule's view of the graph, with the earlier rewrites applied.
class Rewriter {
 public:
  const Node& node(NodeId id) const { return *slots_.at(id).node; }
  const Node& input(const Node& user, size_t position = 0) const { return node(user.inputs[position]); }
  NodeLookup lookup() const { return std::bind_front(&Rewriter::node, this); }
  bool contains(NodeId id) const { return slots_.contains(id) && slots_.at(id).isPresent; }
  int useCount(NodeId id) const { return slots_.at(id).uses; }  // As an operand or as an output.

  NodeId emit(std::string_view op, std::vector<NodeId> inputs, Attributes attributes = {});
  NodeId emitConstant(Tensor value);
  NodeId emit(Node node);  // One whose type is set.

 private:
  friend PassResult applyRules(const Graph& graph, const std::vector<Rule>& rules);

  struct Slot {
    NodePtr node;
    int uses = 0;
    bool isPresent = false;
    std::optional<NodeId> replacement;
    size_t removedBy = 0;  // A position in rewrites_.
  };

  // Who takes over the origins of the nodes that one rewrite removed. Constants have their own heir, so that
  // a layer does not come to stand for its weights.
  struct Heirs {
    Replacement ofOperators;
    Replacement ofConstants;
  };

  explicit Rewriter(const Graph& source);
  void visit(NodePtr node, const std::vector<Rule>& rules);
  void replace(NodeId old, NodeId replacement, std::string_view rule, NodeId firstNew);
  std::vector<NodeId> removeWithOrphans(NodeId id);
  void takeName(NodeId id, const std::vector<NodeId>& removed);
  void addOrigins(NodeId id, const std::vector<NodeId>& origins);
  Replacement heirOf(NodeId removed) const;
  void followConsumedResults();
  void passOnLostOrigins();
  NodeId current(NodeId id) const { return slots_.at(id).replacement.value_or(id); }
  PassResult finish();

  const Graph& source_;
  std::unordered_map<NodeId, Slot> slots_;  // A subgraph has few of the ids below nextId_.
  NodeId nextId_;
  std::vector<NodeId> order_;
  std::vector<Rewrite> rewrites_;
  std::vector<Heirs> heirs_;  // One for each rewrite.
};

}  // namespace hone
