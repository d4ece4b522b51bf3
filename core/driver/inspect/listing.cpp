#include "driver/inspect/listing.h"

#include <algorithm>
#include <set>

#include "codegen/listing.h"
#include "driver/inspect/listing_tracer.h"
#include "graph/control.h"
#include "kernel/symbols.h"
#include "kernel/text.h"
#include "loops/passes.h"
#include "lower/lower.h"
#include "ops/node_kernel.h"
#include "support/error.h"

namespace hone {
namespace {

void append(std::vector<LoopSnapshot>& snapshots, LoopSnapshot snapshot) {
  snapshot.changed = snapshots.empty() || snapshots.back().loops.text != snapshot.loops.text;
  snapshots.push_back(std::move(snapshot));
}

TracedText withOrigins(NumberedText numbered, const TracedText& loops) {
  return {std::move(numbered.text), loops.origins, std::move(numbered.statements)};
}

// The operators that `rewrite` fused, in the order of the graph that it found them in.
std::vector<FusedOperator> operatorsOf(const Rewrite& rewrite, const Graph& graph, const Node& kernel) {
  std::vector<FusedOperator> operators;
  std::vector<const Node*> members;
  std::set<std::string> claimed;
  for (const NodePtr& node : graph.nodes()) {
    if (members.size() == kernel.fusedOps().size() || node->op != kernel.fusedOps()[members.size()] ||
        std::ranges::count(rewrite.before, node->id) == 0) {
      continue;
    }
    // Stages are named in order, so those of the first few operators have the names that they have in all.
    members.push_back(node.get());
    const Kernel soFar = kernelOf(members, std::bind_front(&Graph::node, &graph)).kernel;
    operators.push_back({node, {}});
    for (const Stage& stage : soFar.stages) {
      if (kernel.call().kernel->findStage(stage.name) != nullptr && claimed.insert(stage.name).second) {
        operators.back().stages.push_back(stage.name);
      }
    }
  }
  return operators;
}

}  // namespace

KernelListing listKernel(const Kernel& kernel, const Schedule& schedule, const Target& target) {
  const LoopProgram program = lower(kernel, schedule, target).program;
  CodeListing code = listCode(program, target);
  return {toText(kernel),         toText(schedule),
          toText(program),        toText(optimizeLoops(program, target)),
          std::move(code.llvmIr), std::move(code.assembly)};
}

TracedText traceKernel(const Kernel& kernel) {
  TracedText traced{.text = toText(kernel)};
  traced.originOfLine.assign(1 + symbolsOf(kernel).size(),
                             NumberedText::kNone);  // The heading and estimates.
  std::vector<LineOrigin> origins;
  const auto addLine = [&](const auto& tensor) {
    traced.originOfLine.push_back(static_cast<int>(origins.size()));
    origins.push_back({.subject = {sourceTag(tensor.name)}, .partOf = {sourceTag(tensor.name)}});
  };
  std::ranges::for_each(kernel.parameters, addLine);
  std::ranges::for_each(kernel.stages, addLine);
  traced.origins = std::make_shared<const std::vector<LineOrigin>>(std::move(origins));
  return traced;
}

LoopTrace traceLoops(const Kernel& kernel, const Schedule& schedule, const Target& target,
                     const Progress& progress) {
  const LoopProgram lowered = lower(kernel, schedule, target).program;
  ScheduleTracer tracer(kernel);
  LoopTrace trace;
  Schedule soFar;
  const auto takeSnapshot = [&](LoopSnapshot snapshot) {
    progress.update("Lowering", 0);
    try {
      const LoopTracer loops(tracer, lower(kernel, soFar).program,
                             soFar.steps.size() == schedule.steps.size());
      snapshot.loops = loops.trace(loops.labelled());
    } catch (const UserError& error) {
      snapshot.problem = error.what();
      snapshot.loops = trace.snapshots.empty() ? TracedText() : trace.snapshots.back().loops;
    }
    append(trace.snapshots, std::move(snapshot));
  };
  takeSnapshot({});
  for (size_t position = 0; position < schedule.steps.size(); ++position) {
    const Step& step = soFar.steps.emplace_back(schedule.steps[position]);
    trace.steps.push_back(tracer.apply(step));
    if (position < kMaxTracedSteps || position + 1 == schedule.steps.size()) {
      takeSnapshot({.kind = LoopSnapshot::Kind::ScheduleStep, .title = toText(step), .step = position});
    }
  }

  const LoopTracer loops(tracer, lowered, /*isFinished=*/true);
  LoopProgram program = trace.lowered = loops.labelled();
  for (const LoopPass& pass : loopPipeline()) {
    progress.update("Lowering", 0);
    program = pass.run(program, target);
    append(trace.snapshots, {.kind = LoopSnapshot::Kind::LoopPass,
                             .title = std::string(pass.name),
                             .loops = loops.trace(program, &pass == &loopPipeline().back())});
  }
  return trace;
}

CodeTrace traceCode(const LoopTrace& loops, const Target& target) {
  NumberedCode code = listNumberedCode(loops.lowered, target);
  const TracedText& last = loops.snapshots.back().loops;
  return {withOrigins(std::move(code.llvmIr), last), withOrigins(std::move(code.assembly), last)};
}

std::vector<FusedOperator> fusedOperatorsOf(const Model& model, NodeId kernelNode) {
  const Graph* holder = graphHolding(model.finalGraph(), kernelNode);
  expect(holder != nullptr, "the kernel is in the final graph");
  const Node& kernel = holder->node(kernelNode);
  for (size_t step = 1; step < model.steps.size(); ++step) {
    for (const Rewrite& rewrite : model.steps[step].rewrites) {
      if (std::ranges::count(rewrite.after, kernelNode) > 0) {
        const Graph* before =
            rewrite.before.empty() ? nullptr : graphHolding(model.steps[step - 1].graph, rewrite.before[0]);
        std::vector<FusedOperator> operators =
            before != nullptr ? operatorsOf(rewrite, *before, kernel) : std::vector<FusedOperator>();
        if (before != nullptr && operators.size() == kernel.fusedOps().size()) {
          return operators;
        }
      }
    }
  }
  FusedOperator whole{std::make_shared<const Node>(kernel), {}};
  std::ranges::transform(kernel.call().kernel->stages, std::back_inserter(whole.stages), &Stage::name);
  return {whole};
}

}  // namespace hone
