#include "passes/rewriter.h"

#include <algorithm>
#include <iterator>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "expr/symbol.h"
#include "graph/control.h"
#include "support/error.h"

namespace hone {
namespace {

void sortUnique(std::vector<NodeId>& ids) {
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
}

}  // namespace

PassResult applyRules(const Graph& graph, const std::vector<Rule>& rules) {
  Rewriter rewriter(graph);
  for (const NodePtr& node : graph.nodes()) {
    rewriter.visit(node, rules);
  }
  return rewriter.finish();
}

Rewriter::Rewriter(const Graph& source) : source_(source), nextId_(source.nextId()) {
  for (const NodePtr& node : source.nodes()) {
    slots_[node->id] = {.node = node, .isPresent = true};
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
  node.id = nextId_;
  node.type = inferType(node, lookup());
  return emit(std::move(node));
}

NodeId Rewriter::emitConstant(Tensor value) {
  return emit({.op = std::string(kConstantOp), .type = value.type(), .own = value});
}

NodeId Rewriter::emit(Node node) {
  const NodeId id = nextId_++;
  node.id = id;
  for (NodeId input : node.inputs) {
    ++slots_[input].uses;
  }
  slots_[id] = {.node = std::make_shared<const Node>(std::move(node)), .isPresent = true};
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
  const NodeId firstNew = nextId_;
  for (const Rule& rule : rules) {
    if (const Replacement replacement = rule.apply(*this, *node)) {
      replace(node->id, *replacement, rule.name, firstNew);
      return;
    }
    expect(nextId_ == firstNew, "a rule that does not apply emits nothing");
  }
}

void Rewriter::replace(NodeId old, NodeId replacement, std::string_view rule, NodeId firstNew) {
  expect(node(old).type == node(replacement).type, "a replacement has the same type");
  slots_[replacement].uses += std::exchange(slots_[old].uses, 0);
  slots_[old].replacement = replacement;
  // Steps that the rule made and then passed over go first, so that they keep nothing else in use.
  for (NodeId id = firstNew; id < nextId_; ++id) {
    if (id != replacement && contains(id) && useCount(id) == 0 && !isEffect(node(id))) {
      removeWithOrphans(id);
    }
  }
  const std::vector<NodeId> removed = removeWithOrphans(old);

  Rewrite rewrite{std::string(rule)};
  std::ranges::copy_if(removed, std::back_inserter(rewrite.before),
                       [&](NodeId id) { return source_.contains(id); });
  sortUnique(rewrite.before);
  if (replacement < firstNew) {
    rewrite.after.push_back(replacement);
  }
  for (NodeId id = firstNew; id < nextId_; ++id) {
    if (contains(id)) {
      takeName(id, removed);
      addOrigins(id, node(old).origins);
      rewrite.after.push_back(id);
    }
  }
  const auto constant =
      std::ranges::find_if(rewrite.after, [&](NodeId id) { return node(id).op == kConstantOp; });
  heirs_.push_back({replacement, constant != rewrite.after.end() ? Replacement(*constant) : Replacement()});
  rewrites_.push_back(std::move(rewrite));
}

std::vector<NodeId> Rewriter::removeWithOrphans(NodeId id) {
  std::vector<NodeId> removed{id};
  for (size_t i = 0; i < removed.size(); ++i) {
    Slot& slot = slots_[removed[i]];
    slot.isPresent = false;
    slot.removedBy = rewrites_.size();
    for (NodeId input : slot.node->inputs) {
      if (--slots_[input].uses == 0 && node(input).op != kInputOp && !isEffect(node(input))) {
        removed.push_back(input);
      }
    }
  }
  return removed;
}

// A new node takes its name from a removed one of its kind, or else from the one that was replaced.
void Rewriter::takeName(NodeId id, const std::vector<NodeId>& removed) {
  Node named = node(id);
  if (named.name.empty()) {
    const auto kin = std::ranges::find_if(removed, [&](NodeId other) {
      return node(other).op == named.op &&
             typicalCount(node(other).type.shape) == typicalCount(named.type.shape);
    });
    named.name = node(kin != removed.end() ? *kin : removed.front()).name;
    slots_[id].node = std::make_shared<const Node>(std::move(named));
  }
}

void Rewriter::addOrigins(NodeId id, const std::vector<NodeId>& origins) {
  Node updated = node(id);
  updated.origins.insert(updated.origins.end(), origins.begin(), origins.end());
  sortUnique(updated.origins);
  slots_[id].node = std::make_shared<const Node>(std::move(updated));
}

Replacement Rewriter::heirOf(NodeId removed) const {
  const Heirs& heirs = heirs_[slots_.at(removed).removedBy];
  return node(removed).op == kConstantOp ? heirs.ofConstants : heirs.ofOperators;
}

// Where later rewrites consumed what one made, it ends in what they made.
void Rewriter::followConsumedResults() {
  for (size_t i = rewrites_.size(); i-- > 0;) {
    for (Replacement* heir : {&heirs_[i].ofOperators, &heirs_[i].ofConstants}) {
      if (*heir && !contains(**heir)) {
        *heir = slots_[**heir].removedBy > i ? heirOf(**heir) : Replacement();
      }
    }
    std::vector<NodeId>& after = rewrites_[i].after;
    std::erase_if(after, [&](NodeId id) { return !contains(id); });
    if (after.empty() && heirs_[i].ofOperators) {
      after = {*heirs_[i].ofOperators};
    }
  }
}

// Done once, at the end, so that a long chain of rewrites takes linear time. An origin that a remaining node
// has is not lost: otherwise the Transposes that layout transformation moves along would carry each layer's
// origin to all later layers.
void Rewriter::passOnLostOrigins() {
  std::unordered_set<NodeId> kept;
  for (NodeId id : order_) {
    if (contains(id)) {
      kept.insert(node(id).origins.begin(), node(id).origins.end());
    }
  }
  std::unordered_map<NodeId, std::vector<NodeId>> legacies;
  for (NodeId id : order_) {
    const Replacement heir = contains(id) ? Replacement() : heirOf(id);
    for (NodeId origin : node(id).origins) {
      if (heir && !kept.contains(origin)) {
        legacies[*heir].push_back(origin);
      }
    }
  }
  for (const auto& [heir, origins] : legacies) {
    addOrigins(heir, origins);
  }
}

PassResult Rewriter::finish() {
  followConsumedResults();
  passOnLostOrigins();
  Graph graph;
  graph.reserveIdsBelow(nextId_);
  for (NodeId id : order_) {
    if (contains(id)) {
      graph.add(slots_[id].node);
    }
  }
  for (const GraphOutput& output : source_.outputs()) {
    graph.addOutput({output.name, current(output.node)});
  }
  return {std::move(graph), std::move(rewrites_)};
}

}  // namespace hone
