#pragma once

#include <list>

#include "measure/worker_measurer.h"

namespace hone {

// Measures on runners, each behind a worker of its own. What a lost one was doing goes to the others. It is
// started again, and given up if that fails or it keeps being lost. With none left, a call throws UserError.
class RunnerPool : public Measurer {
 public:
  using Opener = std::function<std::unique_ptr<WorkerMeasurer>(const std::string& command)>;

  RunnerPool(std::span<const std::string> commands, const Opener& open);

  void buildAhead(const Kernel& kernel, std::span<const Schedule> schedules) override;
  void shareOut(size_t count, const Job& job) override;
  Measurement build(const Kernel& kernel, const Schedule& schedule) override;
  Measurement check(const Kernel& kernel, const Schedule& schedule,
                    std::optional<double> expectedSeconds) override;
  Measurement time(const Kernel& kernel, std::span<const Schedule> schedules, const TimingEffort& effort,
                   double passSeconds) override;

 private:
  struct Lane {
    std::string command;
    std::unique_ptr<WorkerMeasurer> worker;
    bool isConnected = false;
    int losses = 0;  // Since it last timed anything.
  };

  bool isUsable(Lane& lane);
  static bool isFinal(Lane& lane, const Measurement& result);
  Measurement onFirstLane(const std::function<Measurement(Measurer&)>& ask);

  std::list<Lane> lanes_;
  std::string lastLoss_;
};

}  // namespace hone
