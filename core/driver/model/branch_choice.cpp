#include "driver/model/branch_choice.h"

#include <fmt/format.h>

#include <algorithm>

#include "expr/symbol.h"
#include "support/hash.h"

namespace hone {

Branching chooseBranching(const Graph& graph, PassContext& context) {
  const std::vector<BranchGroup> small = findBranchGroups(graph, Branching::Small);
  const std::vector<BranchGroup> larger = findBranchGroups(graph, Branching::Larger);
  std::vector<std::string> alternatives{"small"};
  if (!small.empty()) {
    alternatives.emplace_back("in-turn");
  }
  if (!std::ranges::equal(small, larger, {}, &BranchGroup::branches, &BranchGroup::branches)) {
    alternatives.emplace_back("larger");
  }
  if (alternatives.size() == 1) {
    return Branching::Small;
  }
  Site site;
  std::string content;
  for (const BranchGroup& group : larger.empty() ? small : larger) {
    for (size_t position = group.begin; position < group.end; ++position) {
      if (const Node& node = *graph.nodes()[position]; node.op != kConstantOp) {
        site.nodes.push_back(node.id);
        site.origins.insert(node.origins.begin(), node.origins.end());
        content += fmt::format("\n{} {} {}", node.op, fmt::join(node.fusedOps(), "+"),
                               typicalCount(node.type.shape));
        for (const NodeId input : node.inputs) {
          content += fmt::format(" {}", typicalCount(graph.node(input).type.shape));
        }
      }
    }
    for (const std::vector<NodeId>& branch : group.branches) {
      content += fmt::format("\nbranch of {}", branch.size());
    }
  }
  site.name = fmt::format("{}:{}:{:016x}", kBranchesSite, kKernelOp, hashText(content));
  const std::string answer = context.choose(std::move(site), std::move(alternatives), "small");
  return answer == "in-turn" ? Branching::None : answer == "larger" ? Branching::Larger : Branching::Small;
}

}  // namespace hone
