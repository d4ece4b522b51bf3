#include "driver/verify/graph_runner.h"

#include <array>

#include "driver/verify/difference.h"
#include "expr/traverse.h"
#include "kernel/evaluate.h"
#include "ops/evaluate_graph.h"
#include "ops/stage_builder.h"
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

Kernel withRoundingBias(Kernel kernel, double bias) {
  for (Stage& stage : kernel.stages) {
    stage.body = transform(stage.body, [&](const Expr& node) {
      return node->op == Op::Round ? unary(Op::Round, binary(Op::Add, node[0], constant(node->type, bias)))
                                   : node;
    });
  }
  return kernel;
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
  return run(graph, [](const Node&, const Tensor&) {}, progress);
}

NodeValues GraphRunner::valuesOf(const Graph& graph, const Progress& progress) {
  NodeValues values;
  run(graph, [&](const Node& node, const Tensor& value) { values[node.id] = value; }, progress);
  return values;
}

std::vector<Tensor> GraphRunner::run(const Graph& graph,
                                     const std::function<void(const Node&, const Tensor&)>& onValue,
                                     const Progress& progress) {
  double done = 0;
  const auto runKernel = [&](const Kernel& kernel, std::span<const Tensor> arguments) {
    progress.update("Computing the reference", done / static_cast<double>(graph.nodes().size()));
    Kernel exact = roundingBias_ == 0 ? kernel : withRoundingBias(kernel, roundingBias_);
    std::ranges::for_each(exact.stages, [](Stage& stage) { stage.precision = Precision::Float32; });
    return compute(exact, arguments);
  };
  const auto keep = [&](const Node& node, const Tensor& value) {
    ++done;
    onValue(node, value);
  };
  return evaluate(graph, inputs_, {runKernel, keep, seed_});
}

Tensor GraphRunner::compute(const Kernel& kernel, std::span<const Tensor> arguments) {
  checkStoredShape(kernel.output().type().shape);  // Here no result is fused away.
  if (pointsOf(kernel) < kPointsWorthCompiling || kernel.output().type().elementCount() == 0) {
    return evaluate(kernel, arguments);
  }
  const Tensor output = compiled_.run(kernel, arguments);
  // A fault in the default schedule must not become the reference. Plain loops share the least with it.
  return samplesAgree(kernel, arguments, output)
             ? output
             : runKernel(kernel, Schedule(), compiled_.target(), arguments, compiled_.pool());
}

}  // namespace hone
