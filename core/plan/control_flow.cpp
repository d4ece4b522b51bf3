#include <algorithm>
#include <array>

#include "expr/symbol.h"
#include "graph/attributes.h"
#include "graph/control.h"
#include "plan/planner.h"

// Each result of an If or a Loop has a slot, into which the subgraph's output is copied. A value that
// a subgraph only passes on is left where it is, if it can be.
namespace hone {
namespace {

using namespace host;

// Copies each tensor to its slot, unless it `stays`.
// Sizes and offsets may use the symbols that the results define, so every copy is made, and every new size
// worked out, before any symbol changes.
void deliver(const Node& control, std::span<const Placed> tensors, std::span<const int64_t> slots,
             const std::vector<bool>& stays, PlanBuilder& builder, Steps& steps) {
  Steps assignments;
  for (size_t i = 0; i < tensors.size(); ++i) {
    const Shape& shape = control.control().resultTypes[i].shape;
    const Expr bytes = byteCountOf(tensors[i].type);
    if (!stays[i]) {
      if (hasSymbols(shape) || !bytes.asInteger()) {
        steps.push_back({Reserve{slots[i], bytes}});
      }
      steps.push_back({Copy{{Space::Slot, slots[i]}, tensors[i].location, bytes}});
    }
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (definesSymbol(control, shape[axis])) {
        const Expr extent = builder.newVariable();
        steps.push_back({Set{extent, tensors[i].type.shape[axis]}});
        assignments.push_back({Set{shape[axis], extent}});
      }
    }
  }
  steps.insert(steps.end(), assignments.begin(), assignments.end());
}

bool isResult(const Node& node, const Node& control, size_t index) {
  return node.op == kResultOp && node.inputs[0] == control.id &&
         static_cast<size_t>(integerOf(node.attributes, "index")) == index;
}

// Appends one iteration's output to a stacked result.
void append(const Node& loop, const TensorType& stacked, int64_t slot, const Placed& output,
            const Expr& iteration, Steps& steps) {
  for (int axis = 1; axis < stacked.rank(); ++axis) {
    if (const Expr& size = stacked.shape[axis]; definesSymbol(loop, size)) {
      const Expr& extent = output.type.shape[axis - 1];
      steps.push_back({Check{either(equal(iteration, 0), equal(size, extent)),
                             {{"a scan output of the loop '" + loop.name + "' changes its size from ", size},
                              {" to ", extent},
                              {" in iteration ", iteration}}}});
      steps.push_back({Set{size, extent}});
    }
  }
  const Expr bytes = byteCountOf(output.type);
  steps.push_back({Reserve{slot, (iteration + 1) * bytes, iteration * bytes}});
  steps.push_back({Copy{{Space::Slot, slot, iteration * bytes}, output.location, bytes}});
}

bool hasResult(const Graph& graph, const Node& control, size_t index) {
  return std::ranges::any_of(graph.nodes(),
                             [&](const NodePtr& node) { return isResult(*node, control, index); });
}

}  // namespace

void GraphPlanner::appendCaptures(const Node& control, std::vector<Location>& locations) {
  for (NodeId input : std::span(control.inputs).subspan(firstCapture(control))) {
    locations.push_back(locationOf(input));
  }
}

// Whether a result may be the very memory of `source`. That must be an input of this graph, which outlasts
// the result. The graph may yield it only in its own place: a loop overwrites its carried values one by one,
// and a model's output must lie in the session.
bool GraphPlanner::mayShare(const Node& control, size_t result, NodeId source) {
  const Node& owner = storage_.ownerOf(source);
  if (owner.op != kInputOp) {
    return false;
  }
  const std::vector<NodePtr> inputs = graph_.inputs();
  for (size_t position = 0; position < graph_.outputs().size(); ++position) {
    const Node& output = withoutAliases(graph_, graph_.outputs()[position].node);
    const bool isOwnPlace = homeOf(owner.id).space != Space::Input && position < inputs.size() &&
                            inputs[position]->id == owner.id;
    if (isResult(output, control, result) && !isOwnPlace) {
      return false;
    }
  }
  return true;
}

void GraphPlanner::addIf(const Node& node) {
  const std::vector<int64_t>& slots = builder_.memory.slotsOf.at(node.id);
  std::array<std::vector<bool>, 2> stays;
  std::vector<Location>& results = results_[node.id];
  for (size_t i = 0; i < slots.size(); ++i) {
    for (size_t side = 0; side < 2; ++side) {
      const Graph& subgraph = *node.subgraphs()[side];
      const std::optional<size_t> operand = operandYieldedBy(subgraph, i);
      const bool isCaptured = withoutAliases(subgraph, subgraph.outputs()[i].node).op == kInputOp;
      stays.at(side).push_back(operand && isCaptured && mayShare(node, i, node.inputs[*operand]));
    }
    // Such a result is read through a slot that points to one place or the other.
    const bool isPointed = stays[0][i] || stays[1][i];
    results.push_back({Space::Slot, isPointed ? std::ssize(builder_.plan.slotTable) : slots[i]});
    builder_.plan.slotTable.resize(builder_.plan.slotTable.size() + (isPointed ? 1 : 0));
  }

  Branch branch{loadScalar(node.inputs[0])};
  std::vector<Location> captures;
  appendCaptures(node, captures);
  for (size_t side = 0; side < 2; ++side) {
    Steps& steps = side == 0 ? branch.then : branch.otherwise;
    const std::vector<Placed> outputs =
        GraphPlanner(builder_, *node.subgraphs()[side], captures, steps).outputs();
    deliver(node, outputs, slots, stays.at(side), builder_, steps);
    for (size_t i = 0; i < slots.size(); ++i) {
      if (results[i].position != slots[i]) {
        steps.push_back({Point{results[i].position,
                               stays.at(side)[i] ? outputs[i].location : Location{Space::Slot, slots[i]}}});
      }
    }
  }
  steps_.push_back({std::move(branch)});
}

void GraphPlanner::addLoop(const Node& node) {
  const std::vector<int64_t>& slots = builder_.memory.slotsOf.at(node.id);
  const size_t carried = carriedCount(node);
  const Expr limit = loadScalar(node.inputs[0]);
  const Expr goesOn = builder_.newVariable();
  const Expr iteration = builder_.newVariable();
  steps_.push_back({Set{goesOn, loadScalar(node.inputs[1])}});
  steps_.push_back({Set{iteration, 0}});
  for (size_t i = 0; i < node.control().resultTypes.size(); ++i) {
    results_[node.id].push_back({Space::Slot, slots[i]});
  }

  const Location counter{Space::Slot, slots.back()};
  std::vector<Location> inputs{counter};
  std::vector<Placed> initial;
  std::vector<bool> stays;
  for (size_t i = 0; i < carried; ++i) {
    const NodeId input = node.inputs[kLoopControls + i];
    initial.push_back({graph_.node(input).type, locationOf(input)});
    // Unless the result is still read, the body reads an unchanged value where it was.
    stays.push_back(passedOn(node, i) && !hasResult(graph_, node, i));
    inputs.push_back(stays[i] ? initial[i].location : Location{Space::Slot, slots[i]});
  }
  appendCaptures(node, inputs);
  deliver(node, initial, slots, stays, builder_, steps_);
  for (const TensorType& stacked : std::span(node.control().resultTypes).subspan(carried)) {
    for (const Expr& size : stacked.shape) {
      if (definesSymbol(node, size)) {
        steps_.push_back({Set{size, 0}});
      }
    }
  }

  While loop{both(less(iteration, limit), less(0, goesOn))};
  loop.body.push_back({Transfer{iteration, counter, DType::Int64, true}});
  GraphPlanner body(builder_, *node.subgraphs()[0], inputs, loop.body);
  const std::vector<Placed> outputs = body.outputs();
  loop.body.push_back({Transfer{goesOn, outputs[0].location, DType::Bool}});
  for (size_t i = carried; i < node.control().resultTypes.size(); ++i) {
    append(node, node.control().resultTypes[i], slots[i], outputs[1 + i], iteration, loop.body);
  }
  deliver(node, std::span(outputs).subspan(1, carried), slots, stays, builder_, loop.body);
  loop.body.push_back({Set{iteration, iteration + 1}});
  steps_.push_back({std::move(loop)});

  for (const TensorType& stacked : std::span(node.control().resultTypes).subspan(carried)) {
    if (const Expr& count = stacked.shape[0]; definesSymbol(node, count)) {
      steps_.push_back({Set{count, iteration}});
    } else {
      steps_.push_back({Check{equal(count, iteration),
                              {{"the loop '" + node.name + "' ran ", iteration}, {" times, not ", count}}}});
    }
  }
}

}  // namespace hone
