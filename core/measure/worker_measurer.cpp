#include "measure/worker_measurer.h"

#include <algorithm>

#include "codegen/targets.h"
#include "kernel/text.h"
#include "measure/remote/runner.h"
#include "schedule/steps/use_tiles.h"
#include "support/error.h"
#include "support/log.h"

namespace hone {
namespace {

constexpr Logger kLog("measure");
constexpr double kHangFactor = 10;

}  // namespace

WorkerMeasurer::WorkerMeasurer(std::filesystem::path program, MeasureSetup setup,
                               std::function<bool()> shouldStop, Timeouts timeouts)
    : program_(std::move(program)),
      setup_(std::move(setup)),
      shouldStop_(std::move(shouldStop)),
      timeouts_(timeouts),
      worker_(std::in_place, std::vector{program_.string()}) {}

Measurement WorkerMeasurer::connect() { return ask(Action::Connect, {}, {}, {}, 2 * kSecondsToConnect); }

// If this fails, each is built alone afterwards, which shows the one at fault.
void WorkerMeasurer::buildAhead(const Kernel& kernel, std::span<const Schedule> schedules) {
  if (schedules.size() > 1) {
    ask(Action::BuildAhead, toText(kernel), schedules, {}, 2 * timeouts_.build);
  }
}

Measurement WorkerMeasurer::build(const Kernel& kernel, const Schedule& schedule) {
  // Such code runs on vectors where there are no tiles, and would then be kept with no check of its own.
  if (std::ranges::count(schedule.steps, UseTilesStep::kKind.verb, &Step::verb) != 0 &&
      !hasMatrixTiles(resolveTarget(
          setup_.runner.empty() ? "host" : setup_.runnerCpu.substr(0, setup_.runnerCpu.find(':'))))) {
    return {std::string(kErrorFailure), "the machine that measures has no AMX"};
  }
  return ask(Action::Build, toText(kernel), {&schedule, 1}, {}, timeouts_.build);
}

Measurement WorkerMeasurer::check(const Kernel& kernel, const Schedule& schedule,
                                  std::optional<double> expectedSeconds) {
  const double timeout =
      expectedSeconds ? timeouts_.runMargin + kHangFactor * *expectedSeconds : timeouts_.firstRun;
  return ask(Action::Check, toText(kernel), {&schedule, 1}, {}, timeouts_.run.value_or(timeout));
}

Measurement WorkerMeasurer::time(const Kernel& kernel, std::span<const Schedule> schedules,
                                 const TimingEffort& effort, double passSeconds) {
  // The worker may first have to build again what it has dropped.
  const double timeout = timeouts_.build + effort.seconds +
                         kHangFactor * passSeconds * effort.minPasses * std::max(1, setup_.runsPerSample);
  return ask(Action::Time, toText(kernel), schedules, effort, timeout);
}

Measurement WorkerMeasurer::ask(Action action, std::string kernel, std::span<const Schedule> schedules,
                                const TimingEffort& effort, double timeoutSeconds) {
  Request request{.action = action, .setup = setup_, .kernel = std::move(kernel), .effort = effort};
  for (const Schedule& schedule : schedules) {
    request.schedules.push_back(toText(schedule));
  }
  if (!worker_) {
    worker_.emplace(std::vector{program_.string()});
  }

  const bool runs = action == Action::Check || action == Action::Time;
  ChildProcess::Reply reply;
  try {
    reply = worker_->exchange(encode(request), timeoutSeconds, shouldStop_);
  } catch (...) {
    worker_.reset();  // Its late answer would be taken for the next request's.
    throw;
  }

  if (reply.outcome != ChildProcess::Outcome::Answered) {
    worker_.reset();
    const char* activity = runs ? "running" : "building";
    kLog.info("the worker is restarted after it {} while {}", reply.text.empty() ? "hung" : reply.text,
              activity);
    if (reply.outcome == ChildProcess::Outcome::Ended) {
      return {std::string(kCrashFailure), fmt::format("the worker {} while {}", reply.text, activity)};
    }
    return {std::string(kTimeoutFailure), fmt::format("still {} after {:.3g} s", activity, timeoutSeconds)};
  }

  Measurement measurement = decodeMeasurement(reply.text);
  // Wrong code may also have written over the worker's memory, and the other two have ended its runner
  // or spoilt its GPU's context.
  if (measurement.failure == kWrongFailure || measurement.failure == kCrashFailure ||
      measurement.failure == kLostFailure) {
    worker_.reset();
  }
  if (!measurement.failed() && runs) {
    expect(measurement.seconds.size() == schedules.size() && std::ranges::min(measurement.seconds) > 0,
           "the worker gives a time for each schedule");
  }
  return measurement;
}

}  // namespace hone
