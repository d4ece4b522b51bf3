#include "ops/verify_graph.h"

#include <algorithm>
#include <unordered_set>

#include "expr/traverse.h"
#include "graph/control.h"
#include "graph/draw.h"
#include "kernel/symbols.h"
#include "ops/node_kernel.h"
#include "ops/operator.h"

namespace hone {
namespace {

const TensorType kCondition{DType::Bool, {}};
const TensorType kCount{DType::Int64, {}};

void verifyKernelNode(const Node& node, const Graph& graph) {
  const KernelCall& call = node.call();
  require(call.kernel && call.kernel->parameters.size() == node.inputs.size(),
          "its inputs are not its kernel's parameters");
  verify(*call.kernel);
  const std::vector<Expr> own = symbolsOf(*call.kernel);
  require(own.size() == call.symbolValues.size(), "its kernel's symbols lack values");
  Substitution values;
  for (size_t i = 0; i < own.size(); ++i) {
    values[own[i]->name] = call.symbolValues[i];
  }
  const auto inGraph = [&](TensorType type) {
    for (Expr& extent : type.shape) {
      extent = substitute(extent, values);
    }
    return type;
  };
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const Parameter& parameter = call.kernel->parameters[i];
    const Node& input = graph.node(node.inputs[i]);
    require(inGraph(parameter.type) == input.type && parameter.isWeight == (input.op == kConstantOp),
            "input {} does not fit its parameter", i);
  }
  require(inGraph(call.kernel->output().type()) == node.type, "its type is not its kernel's");
}

// Whether a tensor of the type `actual` may become the node's result, from its dimension `first` on.
bool fitsResult(const Node& node, size_t result, const TensorType& actual, int first = 0) {
  const TensorType& type = node.control().resultTypes[result];
  return type.dtype == actual.dtype &&
         std::ranges::equal(std::span(type.shape).subspan(std::min(first, type.rank())), actual.shape,
                            [&](const Expr& wanted, const Expr& extent) {
                              return wanted == extent || definesSymbol(node, wanted);
                            });
}

void verifySubgraphBorders(const Node& node, const Graph& outer, const Graph& inner) {
  const bool isLoop = node.op == kLoopOp;
  const std::vector<NodePtr> inputs = inner.inputs();
  require(inputs.size() + 1 == node.inputs.size() && node.inputs.size() >= firstCapture(node) &&
              inner.outputs().size() == node.control().resultTypes.size() + (isLoop ? 1 : 0),
          "a subgraph has the wrong number of inputs or outputs");
  const auto operand = [&](size_t position) { return outer.node(node.inputs[position]).type; };
  const auto output = [&](size_t position) { return inner.node(inner.outputs()[position].node).type; };
  for (size_t position = firstCapture(node); position < node.inputs.size(); ++position) {
    require(operand(position) == inputs[position - 1]->type, "its input {} changes type inside", position);
  }
  require(isLoop ? operand(0) == kCount && operand(1) == kCondition && inputs[0]->type == kCount &&
                       output(0) == kCondition
                 : operand(0) == kCondition,
          "its condition or count has the wrong type");
  for (size_t i = 0; i < node.control().resultTypes.size(); ++i) {
    const bool isCarried = isLoop && i < carriedCount(node);
    require(fitsResult(node, i, output(isLoop ? i + 1 : i), isLoop && !isCarried ? 1 : 0) &&
                (!isCarried || (fitsResult(node, i, operand(kLoopControls + i)) &&
                                inputs[1 + i]->type == node.control().resultTypes[i])),
            "its result {} has the wrong type", i);
  }
}

void verifyNode(const Node& node, const Graph& graph) {
  require(!node.origins.empty(), "it has no origins");
  require(std::ranges::adjacent_find(node.origins, std::greater_equal()) == node.origins.end(),
          "its origins do not ascend");
  const auto readsOnly = [&](const TensorType& type) {
    return node.inputs.size() == 1 && graph.node(node.inputs[0]).type == type;
  };
  if (node.op == kConstantOp) {
    require(node.value().type() == node.type, "its type is not its value's");
  } else if (node.op == kKernelOp) {
    verifyKernelNode(node, graph);
  } else if (node.op == kRequireOp) {
    require(node.attributes.contains("message") &&
                (node.inputs.empty() ? node.attributes.contains("condition") : readsOnly(kCondition)),
            "it needs a message and a condition");
  } else if (node.op == kDimensionOp) {
    require(readsOnly(kCount) && node.defines().size() == 1, "it needs an i64 scalar and a symbol");
  } else if (node.op == kDrawOp) {
    require(node.type == kCount && node.attributes.contains("stream"), "it needs a stream, and gives an i64");
  } else if (node.op == kResultOp) {
    const std::vector<TensorType>& types = graph.node(node.inputs.at(0)).control().resultTypes;
    const int64_t index = integerOf(node.attributes, "index");
    require(index < std::ssize(types) && types[index] == node.type, "its type is not that result's");
  } else if (node.op == kIfOp || node.op == kLoopOp) {
    require(node.subgraphs().size() == (node.op == kIfOp ? 2U : 1U), "it has the wrong number of subgraphs");
    for (const auto& subgraph : node.subgraphs()) {
      verifySubgraphBorders(node, graph, *subgraph);
    }
  } else if (node.op != kInputOp && node.op != kRoutineOp) {
    require(inferType(node, std::bind_front(&Graph::node, &graph)) == node.type,
            "its type is not its operator's");
  }
}

class Verifier {
 public:
  void visit(const Graph& graph, bool isOutermost) {
    std::vector<Expr> local;
    for (const NodePtr& node : graph.nodes()) {
      std::vector<Expr> defined(node->defines().begin(), node->defines().end());
      if (isOutermost && node->op == kInputOp) {
        defined = symbolsIn(node->type.shape);
      }
      for (const Expr& symbol : defined) {
        symbols_.insert(symbol->name);
        local.push_back(symbol);
      }
      try {
        require(ids_.insert(node->id).second, "another node has its id");
        verifyNode(*node, graph);
        requireValues(node->type.shape);
        if (node->op == kKernelOp) {
          requireValues(node->call().symbolValues);
        }
      } catch (const UserError& error) {
        throw InternalError("node %{} ({}) is malformed: {}", node->id, node->op, error.what());
      }
      for (const auto& subgraph : node->subgraphs()) {
        visit(*subgraph, false);
      }
    }
    for (const Expr& symbol : local) {
      symbols_.erase(symbol->name);
    }
  }

 private:
  static std::vector<Expr> symbolsIn(const Shape& shape) {
    std::vector<Expr> symbols;
    for (const Expr& extent : shape) {
      collectSymbols(extent, symbols);
    }
    return symbols;
  }

  void requireValues(const Shape& shape) const {
    for (const Expr& symbol : symbolsIn(shape)) {
      require(symbols_.contains(symbol->name), "the symbol {} has no value there", symbol->name);
    }
  }

  std::unordered_set<NodeId> ids_;
  std::unordered_set<std::string> symbols_;
};

}  // namespace

void verify(const Graph& graph) { Verifier().visit(graph, true); }

}  // namespace hone
