#include "driver/graph_runner.h"

#include <array>

#include "driver/difference.h"
#include "kernel/evaluate.h"
#include "ops/evaluate_graph.h"
#include "support/error.h"
#include "support/hash.h"

namespace hone {
namespace {

constexpr double kPointsWorthCompiling = 5e4;  // The interpreter takes about as long as the compiler.
constexpr size_t kSamples = 12;

double pointsOf(const Kernel& kernel) {
  double points = 0;
  for (const Stage& stage : kernel.stages) {
    points += pointCount(stage.allAxes());
  }
  return points;
}

bool samplesAgree(const Kernel& kernel, std::span<const Tensor> arguments, const Tensor& output) {
  const int64_t count = output.type().elementCount();
  std::array<int64_t, kSamples> points{0, count - 1};
  const Tensor sampled({output.type().dtype, {int64_t{kSamples}}});
  for (size_t i = 0; i < kSamples; ++i) {
    if (i >= 2) {
      points[i] = static_cast<int64_t>(hashCombine(count, i) % count);
    }
    writeScalar(sampled.data(), output.type().dtype, static_cast<int64_t>(i), output.at(points[i]));
  }
  const Tolerance tolerance{.absolute = Tolerance().relative * rootMeanSquare(output)};
  return differenceOf(sampled, evaluateAt(kernel, arguments, points), tolerance).agrees();
}

}  // namespace

std::vector<Tensor> GraphRunner::outputsOf(const Graph& graph, const Progress& progress) {
  const NodeValues values = run(graph, false, progress);
  std::vector<Tensor> outputs;
  for (const GraphOutput& output : graph.outputs()) {
    outputs.push_back(values.at(output.node));
  }
  return outputs;
}

NodeValues GraphRunner::valuesOf(const Graph& graph, const Progress& progress) {
  return run(graph, true, progress);
}

NodeValues GraphRunner::run(const Graph& graph, bool keepsAll, const Progress& progress) {
  std::unordered_map<NodeId, int> readers;
  for (const NodePtr& node : graph.nodes()) {
    for (NodeId input : node->inputs) {
      ++readers[input];
    }
  }
  for (const GraphOutput& output : graph.outputs()) {
    ++readers[output.node];
  }
  NodeValues values;
  size_t nextInput = 0;
  for (double done = 0; const NodePtr& node : graph.nodes()) {
    progress.update("Computing the reference", done++ / static_cast<double>(graph.nodes().size()));
    values[node->id] = node->op == kInputOp ? inputs_.at(nextInput++) : compute(graph, *node, values);
    for (NodeId input : node->inputs) {
      if (--readers[input] == 0 && !keepsAll) {
        values.erase(input);
      }
    }
  }
  return values;
}

Tensor GraphRunner::compute(const Graph& graph, const Node& node, const NodeValues& values) {
  const auto lookup = std::bind_front(&Graph::node, &graph);
  const double points = node.kernel ? pointsOf(*node.kernel) : evaluationCost(node, lookup);
  if (points < kPointsWorthCompiling || node.type.elementCount() == 0) {
    return evaluateNode(node, lookup, [&](NodeId id) { return values.at(id); });
  }
  const NodeKernel call = node.kernel ? NodeKernel{*node.kernel, node.inputs} : kernelOf(node, lookup);
  std::vector<Tensor> arguments;
  for (NodeId argument : call.arguments) {
    arguments.push_back(values.at(argument));
  }
  const Tensor output = compiled_.run(call.kernel, arguments);
  // A fault in the default schedule must not become the reference. Plain loops share the least with it.
  return samplesAgree(call.kernel, arguments, output)
             ? output
             : runKernel(call.kernel, Schedule(), compiled_.target(), arguments, compiled_.pool());
}

}  // namespace hone
