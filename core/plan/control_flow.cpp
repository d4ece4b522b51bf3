#include <algorithm>
#include <array>

#include "expr/symbol.h"
#include "graph/control.h"
#include "plan/planner.h"

// Each result of an If or a Loop has a slot, into which the subgraph's output is copied.
namespace hone {
namespace {

using namespace host;

// Sizes and offsets may use the symbols that the results define, so every copy is made, and every new size
// worked out, before any symbol changes.
void deliver(const Node& control, std::span<const Placed> tensors, std::span<const int64_t> slots,
             PlanBuilder& builder, Steps& steps) {
  Steps assignments;
  for (size_t i = 0; i < tensors.size(); ++i) {
    const Shape& shape = control.control().resultTypes[i].shape;
    const Expr bytes = byteCountOf(tensors[i].type);
    if (hasSymbols(shape) || !bytes.asInteger()) {
      steps.push_back({Reserve{slots[i], bytes}});
    }
    steps.push_back({Copy{{Space::Slot, slots[i]}, tensors[i].location, bytes}});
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

}  // namespace

void GraphPlanner::appendCaptures(const Node& control, std::vector<Location>& locations) {
  for (NodeId input : std::span(control.inputs).subspan(firstCapture(control))) {
    locations.push_back(locationOf(input));
  }
}

void GraphPlanner::addIf(const Node& node) {
  Branch branch{loadScalar(node.inputs[0])};
  std::vector<Location> captures;
  appendCaptures(node, captures);
  for (size_t side = 0; side < 2; ++side) {
    Steps& steps = side == 0 ? branch.then : branch.otherwise;
    GraphPlanner inner(builder_, *node.subgraphs()[side], captures, steps);
    deliver(node, inner.outputs(), builder_.memory.slotsOf.at(node.id), builder_, steps);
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

  const Location counter{Space::Slot, slots.back()};
  std::vector<Location> inputs{counter};
  std::vector<Placed> initial;
  for (size_t i = 0; i < carried; ++i) {
    const NodeId input = node.inputs[kLoopControls + i];
    initial.push_back({graph_.node(input).type, locationOf(input)});
    inputs.push_back({Space::Slot, slots[i]});
  }
  appendCaptures(node, inputs);
  deliver(node, initial, slots, builder_, steps_);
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
  deliver(node, std::span(outputs).subspan(1, carried), slots, builder_, loop.body);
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
