#include "passes/rewriter.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "support/error.h"

namespace hone {
namespace {

void sortUnique(std::vector<NodeId>& ids) {
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
}

void append(std::vector<NodeId>& ids, const std::vector<NodeId>& more) {
  ids.insert(ids.end(), more.begin(), more.end());
}

}  // namespace

PassResult applyRules(const Graph& graph, const std::vector<Rule>& rules) {
  Rewriter rewriter(graph);
  for (const NodePtr& node : graph.nodes()) {
    rewriter.visit(node, rules);
  }
  return rewriter.finish();
}

Rewriter::Rewriter(const Graph& source)
    : source_(source), slots_(source.nextId()), holders_(source.nextId()) {
  for (const NodePtr& node : source.nodes()) {
    slots_[node->id] = {.node = node, .isPresent = true};
    hold(*node, 1);
    for (NodeId input : node->inputs) {
      ++slots_[input].uses;
    }
  }
  for (const GraphOutput& output : source.outputs()) {
    ++slots_[output.node].uses;
  }
}

NodeId Rewriter::emit(std::string_view op, std::vector<NodeId> inputs, Attributes attributes) {
  Node node{.op = std::string(op), .inputs = std::move(inputs), .attributes = std::move(attributes)};
  node.id = static_cast<NodeId>(slots_.size());
  node.type = inferType(node, lookup());
  return emit(std::move(node));
}

NodeId Rewriter::emitConstant(Tensor value) {
  return emit({.op = std::string(kConstantOp), .type = value.type(), .value = value});
}

NodeId Rewriter::emit(Node node) {
  const auto id = static_cast<NodeId>(slots_.size());
  node.id = id;
  hold(node, 1);
  for (NodeId input : node.inputs) {
    ++slots_[input].uses;
  }
  slots_.push_back({.node = std::make_shared<const Node>(std::move(node)), .isPresent = true});
  order_.push_back(id);
  return id;
}

void Rewriter::visit(NodePtr node, const std::vector<Rule>& rules) {
  if (std::ranges::any_of(node->inputs, [&](NodeId input) { return current(input) != input; })) {
    Node redirected = *node;
    for (NodeId& input : redirected.inputs) {
      input = current(input);
    }
    node = slots_[node->id].node = std::make_shared<const Node>(std::move(redirected));
  }
  order_.push_back(node->id);
  if (node->op == kInputOp) {
    return;
  }
  const auto firstNew = static_cast<NodeId>(slots_.size());
  for (const Rule& rule : rules) {
    if (const Replacement replacement = rule.apply(*this, *node)) {
      replace(node->id, *replacement, rule.name, firstNew);
      return;
    }
    expect(std::ssize(slots_) == firstNew, "a rule that does not apply emits nothing");
  }
}

void Rewriter::replace(NodeId old, NodeId replacement, std::string_view rule, NodeId firstNew) {
  expect(node(old).type == node(replacement).type, "a replacement has the same type");
  slots_[replacement].uses += std::exchange(slots_[old].uses, 0);
  slots_[old].replacement = replacement;
  const std::vector<NodeId> removed = removeWithOrphans(old);
  const std::vector<NodeId> lostByOperators = lostOrigins(removed, false);
  const std::vector<NodeId> lostByConstants = lostOrigins(removed, true);

  Rewrite rewrite{std::string(rule)};
  std::ranges::copy_if(removed, std::back_inserter(rewrite.before),
                       [&](NodeId id) { return source_.contains(id); });
  sortUnique(rewrite.before);
  if (replacement < firstNew) {
    rewrite.after.push_back(replacement);
  }
  for (NodeId id = firstNew; id < std::ssize(slots_); ++id) {
    // A step on the way to the replacement may have been passed over.
    if (id != replacement && contains(id) && useCount(id) == 0) {
      removeWithOrphans(id);
    }
    rewrite.after.push_back(id);
  }

  // Weights descend from weights and operators from operators, so a layer's origins are not its weights'.
  for (NodeId heir : rewrite.after) {
    const bool isConstant = node(heir).op == kConstantOp;
    std::vector<NodeId> origins = isConstant ? lostByConstants : std::vector<NodeId>{};
    if (!isConstant || heir == replacement) {
      append(origins, lostByOperators);
    }
    if (heir >= firstNew) {
      append(origins, node(old).origins);
    }
    if (contains(heir)) {
      inherit(heir, removed, origins);
    }
  }
  rewrites_.push_back(std::move(rewrite));
}

std::vector<NodeId> Rewriter::removeWithOrphans(NodeId id) {
  std::vector<NodeId> removed{id};
  for (size_t i = 0; i < removed.size(); ++i) {
    Slot& slot = slots_[removed[i]];
    slot.isPresent = false;
    slot.removedBy = rewrites_.size();
    hold(*slot.node, -1);
    for (NodeId input : slot.node->inputs) {
      if (--slots_[input].uses == 0 && node(input).op != kInputOp) {
        removed.push_back(input);
      }
    }
  }
  return removed;
}

// A new node takes its name from a removed one of its kind, or else from the one that was replaced.
void Rewriter::inherit(NodeId heir, const std::vector<NodeId>& removed, const std::vector<NodeId>& origins) {
  Node updated = node(heir);
  if (updated.name.empty()) {
    const auto kin = std::ranges::find_if(removed, [&](NodeId id) {
      return node(id).op == updated.op && node(id).type.elementCount() == updated.type.elementCount();
    });
    updated.name = node(kin != removed.end() ? *kin : removed.front()).name;
  }
  append(updated.origins, origins);
  sortUnique(updated.origins);
  hold(node(heir), -1);
  hold(updated, 1);
  slots_[heir].node = std::make_shared<const Node>(std::move(updated));
}

// An origin that a remaining node still has is not lost. Otherwise the Transposes that layout transformation
// moves along would carry each layer's origin to all later layers.
std::vector<NodeId> Rewriter::lostOrigins(const std::vector<NodeId>& removed, bool ofConstants) const {
  std::vector<NodeId> lost;
  for (NodeId id : removed) {
    if ((node(id).op == kConstantOp) == ofConstants) {
      std::ranges::copy_if(node(id).origins, std::back_inserter(lost),
                           [&](NodeId origin) { return holders_[origin] == 0; });
    }
  }
  return lost;
}

void Rewriter::hold(const Node& node, int change) {
  for (NodeId origin : node.origins) {
    holders_[origin] += change;
  }
}

PassResult Rewriter::finish() {
  Graph graph;
  graph.reserveIdsBelow(static_cast<NodeId>(slots_.size()));
  for (NodeId id : order_) {
    if (contains(id)) {
      graph.add(slots_[id].node);
    }
  }
  for (const GraphOutput& output : source_.outputs()) {
    graph.addOutput({output.name, current(output.node)});
  }

  // Where later rewrites consumed all that one made, it ends in what they made.
  for (size_t i = rewrites_.size(); i-- > 0;) {
    std::vector<NodeId>& after = rewrites_[i].after;
    const size_t consumer = slots_[after.back()].removedBy;
    std::erase_if(after, [&](NodeId id) { return !contains(id); });
    if (after.empty() && consumer > i) {
      after = rewrites_[consumer].after;
    }
  }
  return {std::move(graph), std::move(rewrites_)};
}

}  // namespace hone
