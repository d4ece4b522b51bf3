#include "plan/plan.h"

#include <fmt/format.h>

#include <utility>

#include "expr/symbol.h"
#include "plan/planner.h"
#include "plan/type_text.h"
#include "support/error.h"

namespace hone {
namespace {

using namespace host;

// An empty name leaves the one that its axis has, and names for another rank are ignored.
void nameOpenAxes(Port& port, const std::vector<std::string>& names) {
  for (size_t axis = 0; names.size() == port.type.shape.size() && axis < names.size(); ++axis) {
    if (!names[axis].empty() && !port.type.shape[axis].asInteger()) {
      port.dimensionNames[axis] = names[axis];
    }
  }
}

// `usual` is the tensor in the main graph, and `widest` in the one that takes the most shapes.
Port portOf(const std::string& name, const FinalGraph& main, NodeId usual, const FinalGraph& last,
            NodeId widest, PlanBuilder& builder) {
  Port port{.name = name, .type = last.graph.node(widest).type};
  port.dimensionNames.resize(port.type.shape.size());
  nameOpenAxes(port, axisNames(main.graph.node(usual).type.shape, main.dimensionNames));
  nameOpenAxes(port, axisNames(port.type.shape, last.dimensionNames));
  for (size_t axis = 0; hasSymbols(port.type.shape) && axis < port.type.shape.size(); ++axis) {
    port.extents.push_back(builder.newVariable());
  }
  return port;
}

void addPorts(const FinalGraph& main, const FinalGraph& last, PlanBuilder& builder) {
  const std::vector<NodePtr> usual = main.graph.inputs();
  for (size_t i = 0; const NodePtr& input : last.graph.inputs()) {
    const NodeId id = usual[i++]->id;
    builder.plan.inputs.push_back(portOf(input->name, main, id, last, input->id, builder));
    builder.plan.inputs.back().copySlot = main.memory.slotsOf.at(id)[0];
  }
  for (size_t i = 0; const GraphOutput& output : last.graph.outputs()) {
    builder.plan.outputs.push_back(
        portOf(output.name, main, main.graph.outputs()[i++].node, last, output.node, builder));
    if (const auto names = main.metadata.outputDimensions.find(output.name);
        names != main.metadata.outputDimensions.end()) {
      nameOpenAxes(builder.plan.outputs.back(), names->second);
    }
  }
}

// A symbol takes its value from the first dimension that it stands for, and the others must agree.
void bindSymbols(const Graph& graph, const std::vector<Port>& inputs, Steps& steps) {
  std::map<std::string, std::string> sources;
  for (size_t i = 0; const NodePtr& node : graph.inputs()) {
    const Port& input = inputs[i++];
    for (size_t axis = 0; axis < input.type.shape.size(); ++axis) {
      const Expr& size = node->type.shape[axis];
      const Expr& given = input.type.shape[axis].asInteger() ? input.type.shape[axis] : input.extents[axis];
      if (size.asInteger()) {
        steps.push_back({Check{equal(size, given), {}}});  // Only a graph with a fallback can fail this.
        continue;
      }
      expect(isSymbol(size), "an input's open dimension is a symbol");
      const auto [source, isNew] =
          sources.try_emplace(size->name, fmt::format("dimension {} of input '{}'", axis, input.name));
      if (isNew) {
        steps.push_back({Set{size, given}});
        continue;
      }
      steps.push_back({Check{
          equal(size, given),
          {{fmt::format("input '{}' is {}, but was given a shape with ", input.name, typeText(input)), given},
           {fmt::format(" in dimension {}, which must equal {}, here ", axis, source->second), size}}}});
    }
  }
}

Steps stepsOf(const FinalGraph& graph, PlanBuilder& builder) {
  builder.beginGraph(graph);
  Steps steps;
  bindSymbols(graph.graph, builder.plan.inputs, steps);
  resetDrawCounts(graph.graph, steps);
  std::vector<Location> inputs;
  while (inputs.size() < builder.plan.inputs.size()) {
    inputs.push_back({Space::Input, std::ssize(inputs)});
  }
  for (size_t i = 0; const Placed& output : GraphPlanner(builder, graph.graph, inputs, steps).outputs()) {
    const Port& port = builder.plan.outputs[i];
    steps.push_back({Yield{i++, output.location}});
    for (size_t axis = 0; axis < port.extents.size(); ++axis) {
      steps.push_back({Set{port.extents[axis], output.type.shape[axis]}});
    }
  }
  return steps;
}

}  // namespace

std::string typeText(const Port& port) { return typeText(port.type, port.dimensionNames); }

int64_t Plan::typicalBytes() const {
  int64_t bytes = arenaBytes;
  for (const Slot& slot : slotTable) {
    bytes += slot.typicalBytes - slot.bytes;
  }
  return bytes;
}

Plan makePlan(const FinalGraph& main, const std::vector<LoweredVariants>& kernels,
              std::vector<KernelLabel> labels, const std::optional<FinalGraph>& fallback) {
  PlanBuilder builder(kernels);
  Plan& plan = builder.plan;
  plan.labels = std::move(labels);
  plan.metadata = main.metadata;
  addPorts(main, fallback ? *fallback : main, builder);
  plan.steps = stepsOf(main, builder);
  if (fallback) {
    Steps otherwise = stepsOf(*fallback, builder);
    Attempt attempt{std::exchange(plan.steps, {}), std::move(otherwise)};
    plan.steps.push_back({std::move(attempt)});
  }
  plan.weights = builder.weights.finish();
  return std::move(plan);
}

}  // namespace hone
