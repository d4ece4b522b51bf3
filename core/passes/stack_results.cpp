// A residual sum is read by a normalisation and again by the next sum, so it has to be stored. If no product
// takes it as its tail, one kernel gives both it and its normalisation, and reads each row from memory once.

#include <algorithm>
#include <map>

#include "graph/storage.h"
#include "ops/operator.h"
#include "ops/stage_builder.h"
#include "passes/rewriter.h"
#include "passes/site.h"

namespace hone {
namespace {

bool normalizesRows(const Node& node) {
  return (node.op == "LayerNormalization" || node.op == "RMSNormalization") && node.type.rank() < kMaxRank &&
         integerOf(node.attributes, "axis") == node.type.rank() - 1;
}

class Stacker {
 public:
  Stacker(const Graph& source, PassContext& context) : source_(source), context_(context) {
    for (const NodePtr& node : source.nodes()) {
      std::ranges::for_each(node->inputs, [&](NodeId input) { users_[input].push_back(node.get()); });
    }
    std::ranges::for_each(source.outputs(), [&](const GraphOutput& output) { outputs_.insert(output.node); });
  }

  Replacement stack(Rewriter& graph, const Node& node) {
    if (!normalizesRows(node) || !canShareKernel(source_.node(node.id)) ||
        !context_.choosesFirst(siteOf("results", {node.inputs[0], node.id}, graph.lookup()), "stacked",
                               "apart", true)) {
      return {};
    }
    const NodeId both =
        graph.emit(kStackOp, {node.inputs[0], graph.emit(node.op, node.inputs, node.attributes)});
    stacks_[source_.node(node.id).inputs[0]] = both;
    return emitPart(graph, both, 1);
  }

  Replacement readFromStack(Rewriter& graph, const Node& node) const {
    std::vector<NodeId> inputs = node.inputs;
    for (size_t position = 0; const NodeId input : source_.node(node.id).inputs) {
      if (const auto both = stacks_.find(input); both != stacks_.end()) {
        inputs[position] = emitPart(graph, both->second, 0);
      }
      ++position;
    }
    return inputs == node.inputs ? Replacement() : graph.emit(node.op, inputs, node.attributes);
  }

 private:
  static NodeId emitPart(Rewriter& graph, NodeId stack, int64_t index) {
    return graph.emit(kPartOp, {stack}, {{"index", index}});
  }

  bool mayBeTail(const Node& node) const {
    return std::ranges::any_of(node.inputs, [&](NodeId id) {
      const Node& input = source_.node(id);
      return input.type.shape == node.type.shape &&
             (fusionOf(input) == Fusion::Anchor ||
              (fusionOf(input) == Fusion::ElementWise && users_.at(id).size() == 1 && mayBeTail(input)));
    });
  }

  // The normalisation must be the sum's first reader, and have no tail of its own to lose.
  bool canShareKernel(const Node& norm) const {
    const Node& sum = source_.node(norm.inputs[0]);
    const std::vector<const Node*>& readers = users_.at(sum.id);
    const auto isElementWise = [](const Node* node) { return fusionOf(*node) == Fusion::ElementWise; };
    return isElementWise(&sum) && sum.type == norm.type && !mayBeTail(sum) && !outputs_.contains(sum.id) &&
           !outputs_.contains(norm.id) && readers.size() > 1 && readers[0] == &norm &&
           std::all_of(readers.begin() + 1, readers.end(), isElementWise) && users_.contains(norm.id) &&
           std::ranges::none_of(users_.at(norm.id), isElementWise);
  }

  const Graph& source_;
  PassContext& context_;
  std::map<NodeId, std::vector<const Node*>> users_;
  std::set<NodeId> outputs_;
  std::map<NodeId, NodeId> stacks_;  // By the source's sum.
};

}  // namespace

PassResult stackResults(const Graph& graph, PassContext& context) {
  Stacker stacker(graph, context);
  return applyRules(graph, {{"stack-results", std::bind_front(&Stacker::stack, &stacker)},
                            {"read-from-stack", std::bind_front(&Stacker::readFromStack, &stacker)}});
}

}  // namespace hone
