#include "pass_checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "graph/storage.h"
#include "ops/evaluate_graph.h"
#include "plan/memory.h"

namespace hone::testing {
namespace {

constexpr double kTolerance = 1e-5;

const Node& ownerOf(const Graph& graph, NodeId id) {
  const Node& node = graph.node(id);
  for (const NodePtr& later : std::views::reverse(graph.nodes())) {
    if (later->op == kConcatOp && std::ranges::count(later->inputs, id) != 0) {
      return ownerOf(graph, later->id);
    }
  }
  return node.op == kReshapeOp ? ownerOf(graph, node.inputs[0]) : node;
}

bool overlap(const Node& a, const Node& b, const ArenaOffsets& offsets) {
  return offsets.contains(a.id) && offsets.contains(b.id) &&
         std::max(offsets.at(a.id), offsets.at(b.id)) <
             std::min(offsets.at(a.id) + a.type.byteCount(), offsets.at(b.id) + b.type.byteCount());
}

}  // namespace

std::string numberFault(const Graph& before, const Graph& after) {
  std::vector<Tensor> inputs;
  for (const NodePtr& input : before.inputs()) {
    inputs.push_back(Tensor::random(input->type, inputs.size()));
  }
  const std::vector<Tensor> expected = evaluate(before, inputs);
  const std::vector<Tensor> actual = evaluate(after, inputs);
  for (size_t i = 0; i < expected.size(); ++i) {
    if (const double error = relativeError(actual.at(i), expected[i]); error > kTolerance) {
      return fmt::format("output {} is off by {} in\n{}", i, error, toText(after));
    }
  }
  return {};
}

std::string recordFault(const Graph& before, const PassResult& result) {
  std::set<NodeId> consumed;
  std::set<NodeId> produced;
  for (const Rewrite& rewrite : result.rewrites) {
    consumed.insert(rewrite.before.begin(), rewrite.before.end());
    produced.insert(rewrite.after.begin(), rewrite.after.end());
  }
  for (const NodePtr& node : before.nodes()) {
    if (consumed.erase(node->id) == 0 && !result.graph.contains(node->id)) {
      return fmt::format("%{} went unrecorded", node->id);
    }
  }
  for (const NodePtr& node : result.graph.nodes()) {
    const bool isRecorded = produced.erase(node->id) != 0;
    if (!before.contains(node->id) && (!isRecorded || node->id < before.nextId())) {
      return fmt::format("%{} came unrecorded, or has an old id", node->id);
    }
  }
  if (result.graph.nextId() < before.nextId()) {
    return "the graph forgot the ids that were used";
  }
  return consumed.empty() && produced.empty() ? "" : "a rewrite names a node that is not in its graph";
}

std::string memoryFault(const Graph& graph) {
  const ArenaOffsets offsets = planMemory(graph).offsets;
  std::set<NodeId> intact;
  const auto isReadable = [&](NodeId id) { return intact.contains(ownerOf(graph, id).id); };
  for (const NodePtr& node : graph.nodes()) {
    const Node& owner = ownerOf(graph, node->id);
    if (node->op == kKernelOp && (!offsets.contains(owner.id) || offsets.at(owner.id) % 64 != 0)) {
      return fmt::format("%{} has no aligned offset", node->id);
    }
    if (node->op != kKernelOp && node->op != kInputOp && node->op != kConstantOp) {
      continue;
    }
    std::erase_if(intact,
                  [&](NodeId id) { return id != owner.id && overlap(graph.node(id), owner, offsets); });
    if (node->op == kKernelOp && !std::ranges::all_of(node->inputs, isReadable)) {
      return fmt::format("an input of %{} is overwritten", node->id);
    }
    intact.insert(owner.id);
  }
  for (const GraphOutput& output : graph.outputs()) {
    if (!isReadable(output.node) || !offsets.contains(ownerOf(graph, output.node).id)) {
      return fmt::format("the output {} is overwritten, or is not in the arena", output.name);
    }
  }
  return {};
}

std::string pipelineFault(const std::vector<PassStep>& steps) {
  std::string fault;
  for (size_t i = 1; i < steps.size(); ++i) {
    fault += recordFault(steps[i - 1].graph, {steps[i].graph, steps[i].rewrites});
  }
  const Graph& last = steps.back().graph;
  for (const NodePtr& node : last.nodes()) {
    if (!std::set{kInputOp, kConstantOp, kReshapeOp, kKernelOp, kConcatOp}.contains(node->op)) {
      fault += node->op + " is in no kernel";
    }
  }
  return fault + memoryFault(last) + numberFault(steps.front().graph, last);
}

std::vector<PassStep> runPipeline(Graph imported, const PipelineOptions& options, const Progress& progress) {
  std::vector<PassStep> steps{{"import", std::move(imported)}};
  extendByPipeline(steps, options, progress);
  return steps;
}

}  // namespace hone::testing
