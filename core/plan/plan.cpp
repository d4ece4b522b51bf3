#include "plan/plan.h"

#include <fmt/format.h>

#include "expr/symbol.h"
#include "plan/planner.h"
#include "plan/type_text.h"
#include "support/error.h"

namespace hone {
namespace {

using namespace host;
using DimensionNames = std::map<std::string, std::string>;

Port portOf(const std::string& name, const Placed& tensor, const DimensionNames& names,
            PlanBuilder& builder) {
  Port port{.name = name, .type = tensor.type, .location = tensor.location};
  port.dimensionNames = axisNames(tensor.type.shape, names);
  if (hasSymbols(tensor.type.shape)) {
    for (size_t axis = 0; axis < tensor.type.shape.size(); ++axis) {
      port.extents.push_back(builder.newVariable());
    }
  }
  return port;
}

// A symbol takes its value from the first dimension that it stands for, and the others must agree.
void bindSymbols(const std::vector<Port>& inputs, Steps& steps) {
  std::map<std::string, std::string> sources;
  for (const Port& input : inputs) {
    for (size_t axis = 0; axis < input.extents.size(); ++axis) {
      const Expr& size = input.type.shape[axis];
      if (size.asInteger()) {
        continue;
      }
      expect(isSymbol(size), "an input's open dimension is a symbol");
      const auto [source, isNew] =
          sources.try_emplace(size->name, fmt::format("dimension {} of input '{}'", axis, input.name));
      if (isNew) {
        steps.push_back({Set{size, input.extents[axis]}});
        continue;
      }
      steps.push_back({Check{
          equal(size, input.extents[axis]),
          {{fmt::format("input '{}' is {}, but was given a shape with ", input.name, typeText(input)),
            input.extents[axis]},
           {fmt::format(" in dimension {}, which must equal {}, here ", axis, source->second), size}}}});
    }
  }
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

Plan makePlan(const Graph& graph, const MemoryPlan& memory, const std::vector<LoweredVariants>& kernels,
              std::vector<KernelLabel> labels, const std::map<NodeId, size_t>& kernelOf,
              const DimensionNames& dimensionNames) {
  PlanBuilder builder(memory, kernels, kernelOf);
  Plan& plan = builder.plan;
  plan.labels = std::move(labels);
  plan.slotTable = memory.slotTable;
  plan.arenaBytes = memory.arenaBytes;
  std::vector<Location> inputs;
  for (const NodePtr& input : graph.inputs()) {
    inputs.push_back({Space::Input, std::ssize(inputs)});
    const Location copy{Space::Slot, memory.slotsOf.at(input->id)[0]};
    plan.inputs.push_back(portOf(input->name, {input->type, copy}, dimensionNames, builder));
  }
  bindSymbols(plan.inputs, plan.steps);
  resetDrawCounts(graph, plan.steps);
  for (const Placed& output : GraphPlanner(builder, graph, inputs, plan.steps).outputs()) {
    const std::string& name = graph.outputs()[plan.outputs.size()].name;
    const Port& port = plan.outputs.emplace_back(portOf(name, output, dimensionNames, builder));
    for (size_t axis = 0; axis < port.extents.size(); ++axis) {
      plan.steps.push_back({Set{port.extents[axis], port.type.shape[axis]}});
    }
  }
  plan.weights = builder.weights.finish();
  return std::move(plan);
}

}  // namespace hone
