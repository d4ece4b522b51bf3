#include "driver/model/run_time_sizes.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "codegen/targets.h"
#include "driver/compile/compile.h"
#include "driver/model/given_sizes.h"
#include "expr/traverse.h"
#include "graph/control.h"
#include "graph/storage.h"
#include "ops/evaluate_graph.h"
#include "ops/operator.h"
#include "ops/symbolic_value.h"
#include "support/log.h"

namespace hone {
namespace {

constexpr Logger kLog("samples");
constexpr int kMostLevels = 16;  // Of arithmetic that is followed back from a loop's limit.
constexpr int64_t kMostRepeats = 1'000'000'000;

// A graph, and the node of the enclosing scope that holds it.
struct Scope {
  const Graph& graph;
  const Scope* outer = nullptr;
  const Node* control = nullptr;
};

// The value at the typical sizes of a scalar that constants and shapes decide; otherwise null.
Tensor typicalValue(const Scope& scope, NodeId id, int levels = kMostLevels) {
  const Node& node = scope.graph.node(id);
  if (node.op == kInputOp) {
    if (scope.outer == nullptr) {
      return {};
    }
    // Captures come last, both among the node's inputs and among the subgraph's.
    const std::vector<NodePtr> inputs = scope.graph.inputs();
    const auto fromEnd = static_cast<size_t>(inputs.end() - std::ranges::find(inputs, id, &Node::id));
    const size_t count = scope.control->inputs.size();
    return fromEnd > count - firstCapture(*scope.control)
               ? Tensor()
               : typicalValue(*scope.outer, scope.control->inputs[count - fromEnd], levels);
  }
  if (levels == 0 || node.op == kResultOp || node.op == kDimensionOp || !isSmall(node.type)) {
    return {};
  }
  std::map<NodeId, Tensor> operands;
  for (const NodeId input : dataInputs(node)) {
    if (!operands.contains(input) && !(operands[input] = typicalValue(scope, input, levels - 1))) {
      return {};
    }
  }
  return evaluateNode(node, std::bind_front(&Graph::node, &scope.graph),
                      [&](NodeId input) { return operands.at(input); });
}

std::optional<int64_t> tripCountOf(const Scope& scope, const Node& loop) {
  const Scope body{*loop.subgraphs()[0], &scope, &loop};
  const auto isTrue = [](const Tensor& condition) { return condition && condition.at(0).integer != 0; };
  const Tensor limit = typicalValue(scope, loop.inputs[0]);
  if (!limit || !isTrue(typicalValue(scope, loop.inputs[1])) ||
      !isTrue(typicalValue(body, body.graph.outputs()[0].node))) {
    return std::nullopt;
  }
  return std::clamp<int64_t>(limit.at(0).integer, 1, kMostRepeats);
}

// By loop: the trip count, if shapes decide it.
using TripCounts = std::map<NodeId, std::optional<int64_t>>;

void collectTripCounts(const Scope& scope, TripCounts& counts) {
  for (const NodePtr& node : scope.graph.nodes()) {
    if (node->op == kLoopOp) {
      counts[node->id] = tripCountOf(scope, *node);
    }
    for (const auto& subgraph : node->subgraphs()) {
      collectTripCounts({*subgraph, &scope, node.get()}, counts);
    }
  }
}

void collectRepeats(const Graph& graph, int64_t repeats, const TripCounts& counts, const Model& model,
                    std::map<NodeId, int64_t>& found) {
  for (const NodePtr& node : graph.nodes()) {
    if (repeats != 1) {
      found[node->id] = repeats;
    }
    int64_t inside = repeats;
    if (model.iterations.contains(node->id)) {
      inside = model.iterations.at(node->id);
    } else if (counts.contains(node->id)) {
      inside = repeats * counts.at(node->id).value_or(1);
    }
    for (const auto& subgraph : node->subgraphs()) {
      collectRepeats(*subgraph, std::clamp<int64_t>(inside, 1, kMostRepeats), counts, model, found);
    }
  }
}

// The last node of the graph that only a run can tell a size or a trip count of; null if there is none.
const Node* lastToMeasure(const Graph& graph) {
  TripCounts counts;
  const Scope scope{graph};
  collectTripCounts(scope, counts);
  const auto isOpenLoop = [&](const Node& node) { return node.op == kLoopOp && !counts.at(node.id); };
  for (const NodePtr& node : std::views::reverse(graph.nodes())) {
    bool needsRun =
        isOpenLoop(*node) ||
        (!node->defines().empty() && (node->op != kDimensionOp || !typicalValue(scope, node->inputs[0])));
    for (const auto& subgraph : node->subgraphs()) {
      forEachNodeWithin(
          *subgraph, [&](const Graph&, const NodePtr& inner) { needsRun = needsRun || isOpenLoop(*inner); });
    }
    if (needsRun) {
      return node.get();
    }
  }
  return nullptr;
}

// What is needed to run the checks, sizes, branches and loops up to `last`. Its outputs are the values of the
// Dimension nodes, and the others' results.
Graph probeOf(const Graph& graph, const Node& last) {
  std::unordered_set<NodeId> shown;
  std::unordered_set<NodeId> needed;
  std::unordered_set<NodeId> controls;
  for (const NodePtr& node : graph.nodes()) {
    if (isControl(*node)) {
      controls.insert(node->id);
    }
    if (node.get() == &last) {
      break;
    }
  }
  bool isPastLast = true;
  for (const NodePtr& node : std::views::reverse(graph.nodes())) {
    isPastLast = isPastLast && node.get() != &last;
    if (node->op == kResultOp ? controls.contains(node->inputs[0])
                              : node->op == kDimensionOp && !isPastLast) {
      shown.insert(node->id);
    }
    if (shown.contains(node->id) || node->op == kInputOp || (!isPastLast && isEffect(*node))) {
      needed.insert(node->id);
    }
    if (needed.contains(node->id)) {
      needed.insert(node->inputs.begin(), node->inputs.end());
    }
  }
  Graph probe;
  for (const NodePtr& node : graph.nodes()) {
    if (needed.contains(node->id)) {
      probe.add(node);
    }
    if (shown.contains(node->id)) {
      probe.addOutput({fmt::to_string(node->id), node->op == kDimensionOp ? node->inputs[0] : node->id});
    }
  }
  probe.reserveIdsBelow(graph.nextId());
  return probe;
}

SymbolValues definedSizes(const Graph& probe, std::span<const Tensor> outputs) {
  SymbolValues sizes;
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Node& node = probe.node(std::stoi(probe.outputs()[i].name));
    if (node.op == kDimensionOp) {
      sizes[node.defines()[0]->name] = outputs[i].at(0).integer;
      continue;
    }
    for (size_t axis = 0; axis < node.type.shape.size(); ++axis) {
      if (definesSymbol(probe.node(node.inputs[0]), node.type.shape[axis])) {
        sizes[node.type.shape[axis]->name] = fixedExtent(outputs[i].type().shape[axis]);
      }
    }
  }
  return sizes;
}

// By loop: the most that any one call directly in its body was repeated.
std::map<NodeId, int64_t> iterationsOf(const Graph& graph, const std::vector<int64_t>& callRepeats) {
  std::map<const Graph*, int64_t> most;
  std::map<NodeId, const Graph*> bodies;
  size_t call = 0;
  forEachNodeWithin(graph, [&](const Graph& holder, const NodePtr& node) {
    if (isCall(*node)) {
      most[&holder] = std::max(most[&holder], callRepeats.at(call++));
    } else if (node->op == kLoopOp) {
      bodies[node->id] = node->subgraphs()[0].get();
    }
  });
  std::map<NodeId, int64_t> iterations;
  for (const auto& [loop, body] : bodies) {
    if (most[body] > 0) {
      iterations[loop] = most[body];
    }
  }
  return iterations;
}

// Gives a graph's symbols other estimates.
class Reestimator {
 public:
  explicit Reestimator(SymbolValues estimates) : estimates_(std::move(estimates)) {}

  // Whether a tensor has become empty at the typical sizes, so that nothing could be scheduled for it.
  bool hasEmptiedTensor() const { return hasEmptiedTensor_; }

  Graph changed(const Graph& graph) {
    Graph result;
    for (const NodePtr& node : graph.nodes()) {
      result.add(std::make_shared<const Node>(changed(*node)));
    }
    std::ranges::for_each(graph.outputs(), [&](const GraphOutput& output) { result.addOutput(output); });
    result.reserveIdsBelow(graph.nextId());
    return result;
  }

 private:
  Node changed(Node node) {
    for (Expr& size : node.type.shape) {
      const bool wasEmpty = typicalExtent(size) <= 0;
      change({&size, 1});
      hasEmptiedTensor_ = hasEmptiedTensor_ || (!wasEmpty && typicalExtent(size) <= 0);
    }
    for (auto& [name, attribute] : node.attributes) {
      if (auto* sizes = std::get_if<Shape>(&attribute)) {
        change(*sizes);
      }
    }
    if (auto* defined = std::get_if<DefinedSymbol>(&node.own)) {
      change({&defined->symbol, 1});
    } else if (isControl(node)) {
      Control& control = node.control();
      change(control.defines);
      std::ranges::for_each(control.resultTypes, [&](TensorType& type) { change(type.shape); });
      for (auto& subgraph : control.subgraphs) {
        subgraph = std::make_shared<const Graph>(changed(*subgraph));
      }
    }
    return node;
  }

  void change(std::span<Expr> sizes) const {
    for (Expr& size : sizes) {
      size = transform(size, [&](const Expr& part) {
        const auto estimate = isSymbol(part) ? estimates_.find(part->name) : estimates_.end();
        return estimate == estimates_.end() ? part : withEstimate(part, estimate->second);
      });
    }
  }

  SymbolValues estimates_;
  bool hasEmptiedTensor_ = false;
};

}  // namespace

void measureRunTimeSizes(Model& model, const Progress& progress) {
  Graph& graph = model.steps[0].graph;
  const Node* last = lastToMeasure(graph);
  if (last == nullptr) {
    return;
  }
  const Sample sample = openSamples(model, model.samples[0]).read(1)[0];
  const Graph probe = probeOf(graph, *last);
  try {
    const Progress quiet{progress.stop};
    const Model runnable = modelOfGraph(model, probe, {}, model.disabledPasses, quiet);
    Library library = loadCompiled(runnable, {.target = resolveTarget("host")}, quiet);
    std::vector<int64_t> repeats(library.description().calls.size());
    const std::vector<Tensor> outputs = library.run(sample, [&](size_t finished, std::byte*) {
      if (finished > 0) {
        ++repeats[finished - 1];
      }
    });
    model.iterations = iterationsOf(runnable.finalGraph(), repeats);
    Reestimator reestimator(definedSizes(probe, outputs));
    if (Graph measured = reestimator.changed(graph); !reestimator.hasEmptiedTensor()) {
      graph = std::move(measured);
    }
  } catch (const UserError& error) {
    kLog.warning("sizes that depend on values are guessed, as the model did not run on {}: {}",
                 model.samples[0].string(), error.what());
  }
}

std::map<NodeId, int64_t> repeatsOf(const Model& model) {
  TripCounts counts;
  collectTripCounts({model.steps[0].graph}, counts);
  std::map<NodeId, int64_t> repeats;
  collectRepeats(model.finalGraph(), 1, counts, model, repeats);
  return repeats;
}

}  // namespace hone
