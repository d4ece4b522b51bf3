#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "measure/child_process.h"
#include "measure/protocol.h"

namespace hone {

// Seconds after which the worker is taken to hang.
struct Timeouts {
  double build = 30;          // Includes making the kernel's arguments and reference values.
  double firstRun = 60;       // Of a kernel with no time yet.
  double runMargin = 1;       // Beyond ten times the expected time.
  std::optional<double> run;  // Takes the place of the last two.
};

// Measures in a lasting hone-worker process, so that no candidate can harm this one. A crash or a hang is a
// failed measurement, and the next request starts another worker. The worker ends with the thread that
// started it.
class WorkerMeasurer : public Measurer {
 public:
  // Throws UserError if `program` cannot be started. Calls end soon after `shouldStop` turns true.
  WorkerMeasurer(std::filesystem::path program, MeasureSetup setup, std::function<bool()> shouldStop = {},
                 Timeouts timeouts = {});

  // Starts the worker and its runner, unless they are running.
  Measurement connect();
  bool isRunning() const { return worker_.has_value(); }

  void buildAhead(const Kernel& kernel, std::span<const Schedule> schedules) override;
  Measurement build(const Kernel& kernel, const Schedule& schedule) override;
  Measurement check(const Kernel& kernel, const Schedule& schedule,
                    std::optional<double> expectedSeconds) override;
  Measurement time(const Kernel& kernel, std::span<const Schedule> schedules, const TimingEffort& effort,
                   double passSeconds) override;

 private:
  Measurement ask(Action action, std::string kernel, std::span<const Schedule> schedules,
                  const TimingEffort& effort, double timeoutSeconds);

  std::filesystem::path program_;
  MeasureSetup setup_;
  std::function<bool()> shouldStop_;
  Timeouts timeouts_;
  std::optional<ChildProcess> worker_;
};

}  // namespace hone
