#include "views/kernels/kernel_lister.h"

#include <algorithm>

#include "graph/control.h"
#include "kernel/symbols.h"
#include "loops/launches.h"
#include "sketch/template.h"
#include "support/text.h"
#include "views/common/text.h"

namespace hone {
namespace {

std::optional<LoopTrace> readAndTrace(const Kernel& kernel, const Target& target, ScheduleReading& reading,
                                      const Progress& progress) try {
  reading.schedule = parseSchedule(reading.text.toStdString());
  reading.hasOpenFactors = hasOpenFactors(reading.schedule);
  if (reading.hasOpenFactors) {
    const Sketch sketch = templateSketch(bindSymbols(kernel), reading.schedule, target);
    reading.schedule = sketch.instantiate(sketch.guess);
  }
  LoopTrace trace = traceLoops(kernel, reading.schedule, target, progress);
  for (size_t step = 0; step < trace.steps.size(); ++step) {
    reading.origins[reading.schedule.steps[step].line - 1] = trace.steps[step];
  }
  return trace;
} catch (const LineError& error) {
  reading.errorLine = error.line() - 1;
  reading.error = toQString(error.reason());
  return std::nullopt;
} catch (const UserError& error) {
  reading.error = toQString(error.what());
  return std::nullopt;
}

std::vector<LoopStep> stepsOf(const LoopTrace& trace, const Progress& progress) {
  std::vector<LoopStep> steps;
  for (const LoopSnapshot& snapshot : trace.snapshots) {
    progress.update("Lowering", 0);
    const bool isStep = snapshot.kind == LoopSnapshot::Kind::ScheduleStep;
    CodeText loops(snapshot.loops);
    if (!steps.empty()) {
      loops.markChangesSince(*steps.back().loops);
    }
    steps.push_back({.kind = snapshot.kind,
                     .title = toQString(snapshot.title),
                     .problem = toQString(snapshot.problem),
                     .changed = snapshot.changed,
                     .origin = isStep ? trace.steps[snapshot.step] : LineOrigin(),
                     .loops = shareLarge(std::move(loops))});
  }
  std::prev(std::ranges::find(steps, LoopSnapshot::Kind::LoopPass, &LoopStep::kind))->isScheduled = true;
  return steps;
}

}  // namespace

LineOrigin originOf(const FusedOperator& fused) {
  LineOrigin origin;
  std::ranges::transform(fused.stages, std::back_inserter(origin.subject), sourceTag);
  origin.partOf = origin.subject;
  return origin;
}

KernelExpression expressionOf(const Model& model, NodeId kernelNode) {
  const Kernel& kernel = *graphHolding(model.finalGraph(), kernelNode)->node(kernelNode).call().kernel;
  const std::vector<FusedOperator> operators = fusedOperatorsOf(model, kernelNode);
  const TracedText plain = traceKernel(kernel);
  const QStringList lines = CodeText(plain).lines;
  std::vector<LineOrigin> origins = *plain.origins;
  TracedText annotated;
  for (int line = 0; line < lines.size(); ++line) {
    for (const FusedOperator& fused : operators) {
      if (!fused.stages.empty() && lines[line].startsWith(toQString(fused.stages.front()) + '[')) {
        annotated.text +=
            ("# " + toQString(fused.node->op + " " + fused.node->name).simplified() + '\n').toStdString();
        annotated.originOfLine.push_back(static_cast<int>(origins.size()));
        origins.push_back(originOf(fused));
      }
    }
    annotated.text += lines[line].toStdString() + '\n';
    annotated.originOfLine.push_back(plain.originOfLine[line]);
  }
  annotated.origins = std::make_shared<const std::vector<LineOrigin>>(std::move(origins));
  return {std::make_shared<const CodeText>(std::move(annotated)), operators};
}

void KernelLister::list(const std::shared_ptr<const Kernel>& kernel, const QString& schedule,
                        const Target& target) {
  struct Code {
    CodeTextPtr llvmIr;
    CodeTextPtr assembly;
    GpuApi api = GpuApi::None;
  };
  const auto work = [this, kernel, schedule, target](const JobContext& job) -> Code {
    ScheduleReading reading{.text = schedule};
    const std::optional<LoopTrace> trace = readAndTrace(*kernel, target, reading, job.progress);
    job.post([this, reading] { emit read(reading); });
    if (!trace) {
      return {};
    }
    job.post([this, steps = stepsOf(*trace, job.progress)] { emit lowered(steps); });
    CodeTrace code = traceCode(*trace, target);
    return {shareLarge(CodeText(std::move(code.llvmIr))), shareLarge(CodeText(std::move(code.assembly))),
            runsOnGpu(trace->lowered) ? target.gpu.api : GpuApi::None};
  };
  job_.start(work, [this](const Code& code) {
    if (code.llvmIr) {
      emit compiled(code.llvmIr, code.assembly, code.api);
    }
  });
}

}  // namespace hone
