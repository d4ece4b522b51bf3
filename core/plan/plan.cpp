#include "plan/plan.h"

#include <algorithm>

#include "kernel/text.h"
#include "support/arithmetic.h"
#include "support/bytes.h"

namespace hone {
namespace {

int64_t reserve(int64_t& used, const TensorType& type) {
  return std::exchange(used, used + roundUp(type.byteCount(), kCacheLineBytes));
}

class Planner {
 public:
  explicit Planner(const Graph& graph) : graph_(graph) {}

  Plan build(const std::vector<LoweredKernel>& kernels, const std::map<NodeId, size_t>& kernelOf) {
    for (const NodePtr& node : graph_.nodes()) {
      if (node->arenaOffset) {
        plan_.arenaBytes =
            std::max(plan_.arenaBytes, roundUp(*node->arenaOffset + node->type.byteCount(), kCacheLineBytes));
        locations_[node->id] = {Space::Arena, *node->arenaOffset};
      }
    }
    for (const NodePtr& input : graph_.inputs()) {
      locations_[input->id] = {Space::Input, std::ssize(plan_.inputs)};
      plan_.inputs.push_back({input->name, input->type, reserve(plan_.arenaBytes, input->type)});
    }
    for (const NodePtr& node : graph_.nodes()) {
      if (node->op == kKernelOp) {
        addCall(*node, kernelOf.at(node->id), kernels[kernelOf.at(node->id)]);
      }
    }
    for (const GraphOutput& output : graph_.outputs()) {
      plan_.outputs.push_back(
          {output.name, graph_.node(output.node).type, locations_.at(ownerOf(output.node).id).offset});
    }
    std::ranges::transform(kernels, std::back_inserter(plan_.kernels), &LoweredKernel::program);
    return std::move(plan_);
  }

 private:
  // The node whose bytes this one shows.
  const Node& ownerOf(NodeId id) const {
    const Node* node = &graph_.node(id);
    while (node->op == kReshapeOp) {
      node = &graph_.node(node->inputs[0]);
    }
    return *node;
  }

  void addCall(const Node& node, size_t position, const LoweredKernel& kernel) {
    Call call{.kernel = position};
    for (const ArgumentSource& source : kernel.arguments) {
      const Node& first = ownerOf(node.inputs[source.parameters[0]]);
      call.arguments.push_back(first.op == kConstantOp ? placeWeight(node, source) : locations_.at(first.id));
    }
    call.arguments.push_back(locations_.at(node.id));
    plan_.calls.push_back(std::move(call));
  }

  // A weight that several kernels need in the same form is stored once.
  Location placeWeight(const Node& user, const ArgumentSource& source) {
    WeightBlock block{.preparation = source.preparation};
    std::vector<NodeId> constants;
    for (int parameter : source.parameters) {
      const Node& constant = ownerOf(user.inputs[parameter]);
      constants.push_back(constant.id);
      block.sources.push_back(constant.value.reshaped(user.kernel->parameters[parameter].type.shape));
    }
    const auto [placed, isNew] = weightOffsets_.try_emplace(
        {constants, block.preparation ? toText(*block.preparation) : ""}, plan_.weightBytes);
    if (isNew) {
      block.offset = reserve(plan_.weightBytes, block.preparation ? block.preparation->output().type()
                                                                  : block.sources[0].type());
      plan_.weights.push_back(std::move(block));
    }
    return {Space::Weights, placed->second};
  }

  const Graph& graph_;
  Plan plan_;
  std::map<NodeId, Location> locations_;
  std::map<std::pair<std::vector<NodeId>, std::string>, int64_t> weightOffsets_;
};

}  // namespace

Plan makePlan(const Graph& graph, const std::vector<LoweredKernel>& kernels,
              const std::map<NodeId, size_t>& kernelOf) {
  return Planner(graph).build(kernels, kernelOf);
}

}  // namespace hone
