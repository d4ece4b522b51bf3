#include "lower/lower.h"

#include <algorithm>

#include "kernel/symbols.h"
#include "loops/traverse.h"
#include "lower/cpu/prefetch.h"
#include "lower/cpu/prefetch_tile.h"
#include "lower/cpu/updates.h"
#include "lower/device.h"
#include "lower/infinity_guard.h"
#include "lower/long_sums.h"
#include "lower/winograd_guard.h"
#include "schedule/steps/prefetch.h"
#include "schedule/steps/unroll.h"
#include "schedule/steps/vectorize.h"
#include "support/error.h"

namespace hone {
namespace {

// The stages that lead to `stage`, as a kernel of their own whose inputs are the weights.
ArgumentSource preparationOf(const Kernel& kernel, const Stage& stage) {
  Kernel preparation{.stages = {kernel.stages.data(), &stage + 1}};
  dropUnreadStages(preparation);
  std::vector<int> parameters;
  for (int position = 0; const Parameter& parameter : kernel.parameters) {
    if (!preparation.readersOf(parameter.name).empty()) {
      preparation.parameters.push_back({parameter.name, parameter.type});
      parameters.push_back(position);
    }
    ++position;
  }
  return {std::move(parameters), std::move(preparation)};
}

// Adds a buffer for each parameter and compile-time stage that `isWanted`.
void addArguments(const Kernel& kernel, const std::set<std::string>& precomputed,
                  const std::function<bool(const std::string&)>& isWanted, LoweredKernel& lowered) {
  for (int position = 0; const Parameter& parameter : kernel.parameters) {
    if (isWanted(parameter.name)) {
      lowered.program.buffers.push_back({parameter.name, parameter.type});
      lowered.arguments.push_back({.parameters = {position}});
    }
    ++position;
  }
  for (const Stage& stage : kernel.stages) {
    if (precomputed.contains(stage.name) && isWanted(stage.name)) {
      lowered.program.buffers.push_back({stage.name, stage.type()});
      lowered.arguments.push_back(preparationOf(kernel, stage));
    }
  }
}

Stmt withPrefetches(const ScheduleState& state, const std::vector<Buffer>& buffers, Stmt body) {
  for (const Stage& stage : state.kernel().stages) {
    for (const Prefetch& prefetch : state.scheduleOf(stage.name).prefetched) {
      const auto buffer = std::ranges::find(buffers, prefetch.tensor, &Buffer::name);
      if (buffer == buffers.end()) {
        state.blame<PrefetchStep>({stage.name, prefetch.tensor},
                                  "only an input or a weight can be prefetched, after any pack");
      }
      body = insertPrefetches(body, stage.name, *buffer, prefetch.lines);
    }
  }
  return body;
}

Stmt withTilePrefetches(const ScheduleState& state, const std::vector<Buffer>& buffers, Stmt body) {
  for (const Stage& stage : state.kernel().stages) {
    for (const Buffer& buffer : buffers) {
      if (std::ranges::count(state.scheduleOf(stage.name).prefetchedTiles, buffer.name) != 0) {
        body = insertTilePrefetches(body, stage.name, buffer);
      }
    }
  }
  return body;
}

enum class Safeguards : bool { Off, On };

LoweredKernel lowerAsWritten(const Kernel& kernel, const Schedule& schedule, Safeguards safeguards) {
  ScheduleState state(kernel);
  for (const Step& step : schedule.steps) {
    state.apply(step);
  }
  const DeviceLowering& device = loweringOf(schedule);
  device.checkLegality(state);
  if (safeguards == Safeguards::On) {
    cutLongSums(state);
  }

  const Kernel& rewritten = state.kernel();
  const std::set<std::string> precomputed = device.precomputed(state);
  const auto isReadAtRunTime = [&](const std::string& tensor) {
    return std::ranges::any_of(rewritten.readersOf(tensor),
                               [&](const Stage* s) { return !precomputed.contains(s->name); });
  };
  LoweredKernel lowered;
  lowered.program.symbols = symbolsOf(kernel);
  std::vector<Buffer>& buffers = lowered.program.buffers;
  addArguments(rewritten, precomputed, isReadAtRunTime, lowered);

  Stmt body =
      device.buildLoops(state, precomputed, kernel.output().type().shape, !lowered.program.symbols.empty());
  if (codeSize(body) > kMaxCodeSize) {
    state.blame<UnrollStep, VectorizeStep>(
        {}, fmt::format("the schedule unrolls to more than {} operations", kMaxCodeSize));
  }
  body = withPrefetches(state, buffers, body);
  if (safeguards == Safeguards::On) {
    const GuardedLoops guarded = guardInfinities(kernel, state, guardWinograd(state, body));
    // Cost models would take its loops for a schedule's own.
    body = withTilePrefetches(state, buffers, guarded.body);
    const auto isReadByGuardAlone = [&](const std::string& tensor) {
      return guarded.tensorsRead.contains(tensor) && !isReadAtRunTime(tensor);
    };
    addArguments(rewritten, precomputed, isReadByGuardAlone, lowered);
    for (const auto& [buffer, preparation] : guarded.weights) {
      buffers.push_back({buffer, preparation.output().type()});
      lowered.arguments.push_back(preparationOf(preparation, preparation.output()));
    }
  }
  buffers.push_back({rewritten.output().name, kernel.output().type()});
  lowered.program.body =
      state.schedulesUpdate() ? body : withUpdate(body, kernel.output(), rewritten.output().name);
  return lowered;
}

}  // namespace

LoweredKernel lower(const Kernel& kernel, const Schedule& schedule) {
  return lowerAsWritten(kernel, schedule, Safeguards::On);
}

LoweredKernel lower(const Kernel& kernel, const Schedule& schedule, const Target& target) {
  LoweredKernel lowered = lower(kernel, schedule);
  loweringOf(schedule).checkFits(schedule, lowered.program, target);
  return lowered;
}

LoopProgram loopsToEstimate(const Kernel& kernel, const Schedule& schedule, const Target& target) {
  LoopProgram program = lowerAsWritten(kernel, schedule, Safeguards::Off).program;
  loweringOf(schedule).checkFits(schedule, program, target);
  return program;
}

}  // namespace hone
