#include "ops/evaluate_graph.h"

#include <algorithm>
#include <unordered_map>

#include "graph/control.h"
#include "graph/draw.h"
#include "kernel/evaluate.h"
#include "kernel/symbols.h"
#include "ops/operator.h"
#include "ops/routine.h"
#include "runtime/random.h"

namespace hone {
namespace {

using Tensors = std::vector<Tensor>;

bool sharesBytes(const Node& node) { return node.op == kReshapeOp || node.op == "Identity"; }
bool isTrue(const Tensor& scalar) { return scalar.at(0).integer != 0; }

int64_t valueWith(const Expr& expr, const SymbolValues& symbols) {
  return fixedExtent(bindSymbols(expr, symbols));
}

Tensor indexTensor(int64_t value) {
  Tensor tensor({DType::Int64, {}});
  tensor.values<int64_t>()[0] = value;
  return tensor;
}

// A Kernel node's kernel has symbols of its own.
Kernel boundKernel(const KernelCall& call, const SymbolValues& symbols) {
  const std::vector<Expr> own = symbolsOf(*call.kernel);
  SymbolValues values;
  for (size_t i = 0; i < own.size(); ++i) {
    values[own[i]->name] = valueWith(call.symbolValues.at(i), symbols);
  }
  return bindSymbols(*call.kernel, values);
}

// For each node that no output is, the last one that reads it.
std::unordered_map<NodeId, NodeId> lastReaders(const Graph& graph) {
  std::unordered_map<NodeId, NodeId> readers;
  for (const NodePtr& node : graph.nodes()) {
    for (NodeId input : node->inputs) {
      readers[input] = node->id;
    }
  }
  for (const GraphOutput& output : graph.outputs()) {
    readers.erase(output.node);
  }
  return readers;
}

class Evaluator {
 public:
  explicit Evaluator(const EvaluationHooks& hooks) : hooks_(hooks) {}

  void bindInputs(const Graph& graph, std::span<const Tensor> inputs) {
    const std::vector<NodePtr> nodes = graph.inputs();
    require(inputs.size() == nodes.size(), "the model has {} inputs, but {} were given", nodes.size(),
            inputs.size());
    for (size_t i = 0; i < inputs.size(); ++i) {
      const TensorType& wanted = nodes[i]->type;
      const TensorType& given = inputs[i].type();
      for (int d = 0; d < std::min(wanted.rank(), given.rank()); ++d) {
        if (isSymbol(wanted.shape[d])) {
          symbols_.emplace(wanted.shape[d]->name, fixedExtent(given.shape[d]));
        }
      }
      require(given == bound(wanted), "the input '{}' must be {}, not {}", nodes[i]->name,
              toText(bound(wanted)), toText(given));
    }
  }

  Tensors run(const Graph& graph, std::span<const Tensor> inputs, bool isOutermost = false) {
    const std::unordered_map<NodeId, NodeId> readers = lastReaders(graph);
    std::unordered_map<NodeId, Tensor> values;
    std::unordered_map<NodeId, Tensors> results;
    const auto valueOf = [&](NodeId id) { return values.at(id); };
    size_t nextInput = 0;
    for (const NodePtr& node : graph.nodes()) {
      if (node->op == kInputOp) {
        values[node->id] = inputs[nextInput++];
      } else if (isControl(*node)) {
        Tensors operands;
        std::ranges::transform(node->inputs, std::back_inserter(operands), valueOf);
        results[node->id] = node->op == kIfOp ? runIf(*node, operands) : runLoop(*node, operands);
      } else if (node->op == kResultOp) {
        values[node->id] = results.at(node->inputs[0]).at(integerOf(node->attributes, "index"));
      } else if (node->op == kRequireOp) {
        require(node->inputs.empty()
                    ? valueWith(std::get<Shape>(node->attributes.at("condition")).at(0), symbols_) != 0
                    : isTrue(valueOf(node->inputs[0])),
                "{}", textOf(node->attributes, "message"));
      } else if (node->op == kDimensionOp) {
        const int64_t size = (values[node->id] = valueOf(node->inputs[0])).at(0).integer;
        require(size >= 0, "node '{}': the size {} is negative", node->name, size);
        symbols_[node->defines()[0]->name] = size;
      } else if (node->op == kDrawOp) {
        values[node->id] = draw(*node);
      } else if (node->op == kRoutineOp) {
        Tensors operands;
        std::ranges::transform(node->inputs, std::back_inserter(operands), valueOf);
        values[node->id] = routines_.run(*node, operands, bound(node->type));
      } else {
        values[node->id] =
            evaluateNode(*node, std::bind_front(&Graph::node, &graph), valueOf, symbols_, hooks_);
      }
      if (isOutermost && hooks_.onValue && values.contains(node->id)) {
        hooks_.onValue(*node, values.at(node->id));
      }
      for (NodeId input : node->inputs) {
        if (readers.contains(input) && readers.at(input) == node->id) {
          values.erase(input);
          results.erase(input);
        }
      }
    }
    Tensors outputs;
    for (const GraphOutput& output : graph.outputs()) {
      outputs.push_back(values.at(output.node));
    }
    return outputs;
  }

 private:
  TensorType bound(const TensorType& type) const { return {type.dtype, bindSymbols(type.shape, symbols_)}; }

  Tensor draw(const Node& node) {
    const int64_t stream = integerOf(node.attributes, "stream");
    return indexTensor(static_cast<int64_t>(
        hone_rt_random_key(ownSeedOf(node).value_or(hooks_.seed), stream, 1, drawCounts_[stream]++)));
  }

  void define(const Node& node, size_t result, const Shape& actual) {
    const Shape& shape = node.control().resultTypes[result].shape;
    for (size_t d = 0; d < shape.size(); ++d) {
      if (definesSymbol(node, shape[d])) {
        symbols_[shape[d]->name] = fixedExtent(actual[d]);
      }
    }
  }

  Tensors runIf(const Node& node, std::span<const Tensor> operands) {
    Tensors results = run(*node.subgraphs()[isTrue(operands[0]) ? 0 : 1], operands.subspan(1));
    for (size_t i = 0; i < results.size(); ++i) {
      define(node, i, results[i].type().shape);
    }
    return results;
  }

  Tensors runLoop(const Node& node, const Tensors& operands) {
    const size_t carried = carriedCount(node);
    Tensors state(operands.begin() + 1, operands.end());  // The body's inputs, but for the first.
    std::vector<Tensors> slices(node.control().resultTypes.size() - carried);
    for (int64_t iteration = 0;; ++iteration) {
      for (size_t i = 0; i < carried; ++i) {
        define(node, i, state[1 + i].type().shape);
      }
      if (iteration >= operands[0].at(0).integer || !isTrue(state[0])) {
        break;
      }
      state[0] = indexTensor(iteration);
      const Tensors outputs = run(*node.subgraphs()[0], state);
      std::copy_n(outputs.begin(), 1 + carried, state.begin());
      for (size_t i = 0; i < slices.size(); ++i) {
        slices[i].push_back(outputs[1 + carried + i]);
      }
    }
    Tensors results(state.begin() + 1, state.begin() + 1 + static_cast<ptrdiff_t>(carried));
    for (const Tensors& ofResult : slices) {
      results.push_back(stack(node, results.size(), ofResult));
    }
    return results;
  }

  Tensor stack(const Node& node, size_t result, const Tensors& slices) {
    Shape shape =
        slices.empty() ? Shape(node.control().resultTypes[result].rank() - 1, 0) : slices[0].type().shape;
    shape.insert(shape.begin(), slices.size());
    define(node, result, shape);
    Tensor stacked(bound(node.control().resultTypes[result]));
    expect(stacked.type().shape[0] == shape[0], "a stacked result has one slice for each iteration");
    std::byte* next = stacked.data();
    for (const Tensor& slice : slices) {
      require(slice.type() == slices[0].type(), "node '{}': a stacked output changes from {} to {}",
              node.name, toText(slices[0].type()), toText(slice.type()));
      next = std::ranges::copy(slice.bytes(), next).out;
    }
    return stacked;
  }

  const EvaluationHooks& hooks_;
  SymbolValues symbols_;
  std::unordered_map<int64_t, uint64_t> drawCounts_;  // By stream.
  RoutineRunner routines_;
};

}  // namespace

Tensor evaluateNode(const Node& node, const NodeLookup& lookup, const std::function<Tensor(NodeId)>& valueOf,
                    const SymbolValues& symbols, const EvaluationHooks& hooks) {
  if (node.op == kConstantOp) {
    return node.value();
  }
  if (sharesBytes(node)) {
    return valueOf(node.inputs[0]).reshaped(bindSymbols(node.type.shape, symbols));
  }
  NodeKernel call = node.op == kKernelOp ? NodeKernel{boundKernel(node.call(), symbols), node.inputs}
                                         : kernelOf(node, lookup);
  Tensors arguments;
  std::ranges::transform(call.arguments, std::back_inserter(arguments), valueOf);
  const Kernel kernel = bindSymbols(std::move(call.kernel), symbols);
  return hooks.runKernel ? hooks.runKernel(kernel, arguments) : evaluate(kernel, arguments);
}

double evaluationCost(const Node& node, const NodeLookup& lookup) {
  if (node.op == kConstantOp || sharesBytes(node)) {
    return 0;
  }
  double cost = 0;
  const Kernel kernel = bindSymbols(kernelOf(node, lookup).kernel);
  for (const Stage& stage : kernel.stages) {
    cost += static_cast<double>(stage.type().elementCount()) * pointCount(stage.reduceAxes);
    cost += stage.update ? pointCount(stage.update->axes) : 0;
  }
  return cost;
}

std::vector<Tensor> evaluate(const Graph& graph, std::span<const Tensor> inputs,
                             const EvaluationHooks& hooks) {
  Evaluator evaluator(hooks);
  evaluator.bindInputs(graph, inputs);
  return evaluator.run(graph, inputs, true);
}

}  // namespace hone
