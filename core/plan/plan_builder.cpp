#include <algorithm>

#include "kernel/symbols.h"
#include "kernel/text.h"
#include "loops/launches.h"
#include "plan/planner.h"
#include "support/arithmetic.h"
#include "support/bytes.h"

namespace hone {

constexpr std::string_view kRuntimePrefix = "hone_rt_";

PlanBuilder::PlanBuilder(const std::vector<LoweredVariants>& kernels)
    : kernels_(kernels), usesGpu_(std::ranges::any_of(kernels, [](const LoweredVariants& variants) {
        return runsOnGpu(variants[0].kernel.program);
      })) {}

void PlanBuilder::beginGraph(const FinalGraph& graph) {
  kernelOf_ = graph.kernelOf;
  memory = graph.memory;
  for (auto& [owner, offset] : memory.offsets) {
    offset += plan.arenaBytes;
  }
  for (auto& [owner, positions] : memory.slotsOf) {
    std::ranges::for_each(positions, [&](int64_t& position) { position += std::ssize(plan.slotTable); });
  }
  const bool runsAtTypicalShapes = plan.steps.empty();
  for (const Slot& slot : memory.slotTable) {
    plan.slotTable.push_back(
        {plan.arenaBytes + slot.offset, slot.bytes, runsAtTypicalShapes ? slot.typicalBytes : slot.bytes});
  }
  plan.arenaBytes += memory.arenaBytes;
}

const PlanBuilder::KernelFacts& PlanBuilder::factsOf(const Node& kernel) {
  const auto [entry, isNew] = facts_.try_emplace(positionOf(kernel));
  KernelFacts& facts = entry->second;
  if (!isNew) {
    return facts;
  }
  facts.symbols = symbolsOf(*kernel.call().kernel);
  for (const Stage& stage : kernel.call().kernel->stages) {
    for (const Axis& axis : stage.axes) {
      if (hasSymbols(axis.extent) && std::ranges::count(facts.innerExtents, axis.extent) == 0) {
        facts.innerExtents.push_back(axis.extent);
      }
    }
  }
  for (const LoweredVariant& variant : variantsOf(kernel)) {
    for (const ArgumentSource& source : variant.kernel.arguments) {
      if (source.preparation) {
        facts.preparations[&source] =
            preparations_
                .try_emplace(toText(*source.preparation), std::make_shared<const Kernel>(*source.preparation))
                .first->second;
      }
    }
  }
  return facts;
}

host::Call PlanBuilder::kernelCall(const LoopProgram& lowered,
                                   const std::vector<std::vector<int64_t>>& layouts,
                                   std::vector<host::Location> buffers) {
  // A part of a Concat may start anywhere.
  std::vector<bool> aligned(buffers.size(), true);
  if (runsOnGpu(lowered)) {
    std::transform(buffers.begin(), buffers.end(), aligned.begin(), [](const host::Location& buffer) {
      return fixedExtent(buffer.offset) % kGpuVectorBytes == 0;
    });
  }
  const auto [function, isNew] = functions_.try_emplace({&lowered, layouts, aligned}, plan.functions.size());
  if (isNew) {
    // Accesses still have an index for each dimension, so a buffer's shape decides only its strides.
    LoopProgram program = lowered;
    for (size_t buffer = 0; buffer < layouts.size(); ++buffer) {
      program.buffers[buffer].isAligned = aligned[buffer];
      for (size_t axis = 0; axis < layouts[buffer].size(); ++axis) {
        if (layouts[buffer][axis] != 0) {
          program.buffers[buffer].type.shape.at(axis) = layouts[buffer][axis];
        }
      }
    }
    plan.functions.push_back({.program = std::move(program), .symbols = lowered.symbols});
  }
  return {.function = function->second, .buffers = std::move(buffers)};
}

host::Call PlanBuilder::routineCall(const std::string& name) {
  const auto [routine, isNew] = routines_.try_emplace(name, plan.functions.size(), plan.labels.size());
  if (isNew) {
    plan.functions.push_back({.routine = name});
    plan.labels.push_back(
        {.name = name.substr(name.starts_with(kRuntimePrefix) ? kRuntimePrefix.size() : 0)});
  }
  plan.calls.push_back(routine->second.second);
  return {.position = plan.calls.size() - 1, .function = routine->second.first};
}

host::Location PlanBuilder::placeWeight(std::vector<Tensor> sources,
                                        std::shared_ptr<const Kernel> preparation) {
  return {host::Space::Weights,
          static_cast<int64_t>(weights.add(std::move(sources), std::move(preparation)))};
}

Expr PlanBuilder::newVariable() { return variable("v" + std::to_string(variables_++)); }

}  // namespace hone
