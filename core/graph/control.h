#pragma once

#include <functional>
#include <span>

#include "graph/graph.h"

// If and Loop. A subgraph reads tensors only through its Input nodes, and sees every symbol that has a value.
//
//   If      inputs: condition, captures...                     subgraphs: then, else
//     each branch     Inputs: captures...                      outputs: results...
//
//   Loop    inputs: limit, condition, carried..., captures...  subgraphs: body
//     the body        Inputs: iteration, carried..., captures...
//                     outputs: condition, carried..., stacked...
//     results: carried..., stacked...
//
// Conditions are bool scalars; the limit and the iteration are i64 scalars. The body runs for iteration = 0,
// 1, ... while the iteration is below the limit and the latest condition is true. The attribute "carried"
// counts the carried values. A stacked result has the body's output of each iteration along a new first axis.
//
// The symbols in a node's `defines` each stand alone as one dimension of one of its `resultTypes`. They take
// their values from the tensor that arrives there:
// - If: from the output of the branch that ran.
// - Carried values: from the initial value, and after each iteration, all at once, from the body's output.
//   The body's Input has the result's type, with the same symbols.
// - Stacked values: the first dimension is the number of iterations that ran. Any other is that of the body's
//   output, which must be the same in each iteration, or 0 if there was none.
// All other dimensions of a result have their values before the node runs.
namespace hone {

constexpr size_t kLoopControls = 2;  // The limit and the condition.

inline bool isControl(const Node& node) { return std::holds_alternative<Control>(node.own); }
// It may fail the run, define a symbol or draw random numbers, so it is never dead.
bool isEffect(const Node& node);
bool isCopy(const Node& node);  // An Identity, or a kernel of nothing else.

size_t carriedCount(const Node& loop);
// The position of the first capture among a node's inputs.
size_t firstCapture(const Node& control);
bool definesSymbol(const Node& node, const Expr& dimension);

// The earliest node of the same type whose value `id` is sure to have. It may be `id` itself.
NodeId unchangedSource(const Graph& graph, NodeId id);
// If a subgraph's output is one of its inputs, the position of that among the inputs of its If or Loop.
std::optional<size_t> operandYieldedBy(const Graph& subgraph, size_t output);
// The input of an If or a Loop that its result always equals, if there is one.
std::optional<NodeId> passedOn(const Node& control, size_t result);

// Visits each node and then, with the graph that holds them, the nodes of its subgraphs.
void forEachNodeWithin(const Graph& graph, const std::function<void(const Graph&, const NodePtr&)>& visit);
// The graph or subgraph that holds the node; null if none does.
const Graph* graphHolding(const Graph& graph, NodeId id);

}  // namespace hone
