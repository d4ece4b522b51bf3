#include "schedule/lower.h"

#include <algorithm>

#include "loops/traverse.h"
#include "schedule/lowering/nests.h"
#include "schedule/lowering/prefetch.h"
#include "support/error.h"

namespace hone {
namespace {

// In operations after unrolling: LLVM takes seconds over this many.
constexpr int64_t kMaxCodeSize = 60000;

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

}  // namespace

LoweredKernel lower(const Kernel& kernel, const Schedule& schedule) {
  ScheduleState state(kernel);
  for (const Step& step : schedule.steps) {
    state.apply(step);
  }
  checkLegality(state);

  const Kernel& rewritten = state.kernel();
  const std::set<std::string> precomputed = compileTimeTensors(rewritten);
  const auto isReadAtRunTime = [&](const std::string& tensor) {
    return std::ranges::any_of(rewritten.readersOf(tensor),
                               [&](const Stage* s) { return !precomputed.contains(s->name); });
  };
  LoweredKernel lowered;
  std::vector<Buffer>& buffers = lowered.program.buffers;
  for (int position = 0; const Parameter& parameter : rewritten.parameters) {
    if (isReadAtRunTime(parameter.name)) {
      buffers.push_back({parameter.name, parameter.type});
      lowered.arguments.push_back({.parameters = {position}});
    }
    ++position;
  }
  for (const Stage& stage : rewritten.stages) {
    if (precomputed.contains(stage.name) && isReadAtRunTime(stage.name)) {
      buffers.push_back({stage.name, stage.type()});
      lowered.arguments.push_back(preparationOf(rewritten, stage));
    }
  }

  Stmt body = buildLoopNests(state, precomputed, kernel.output().type().shape);
  if (codeSize(body) > kMaxCodeSize) {
    state.blame({"unroll", "vectorize"}, {},
                fmt::format("the schedule unrolls to more than {} operations", kMaxCodeSize));
  }
  for (const Stage& stage : rewritten.stages) {
    for (const Prefetch& prefetch : state.scheduleOf(stage.name).prefetched) {
      const auto buffer = std::ranges::find(buffers, prefetch.tensor, &Buffer::name);
      if (buffer == buffers.end()) {
        state.blame({"prefetch"}, {stage.name, prefetch.tensor},
                    "only an input or a weight can be prefetched, after any pack");
      }
      body = insertPrefetches(body, stage.name, *buffer, prefetch.lines);
    }
  }
  buffers.push_back({rewritten.output().name, kernel.output().type()});
  lowered.program.body = std::move(body);
  return lowered;
}

}  // namespace hone
