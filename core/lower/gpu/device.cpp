#include "lower/device.h"

#include <algorithm>

#include "loops/launches.h"
#include "lower/gpu/launches.h"
#include "schedule/gpu/legality.h"
#include "schedule/steps/bind.h"
#include "support/error.h"

namespace hone {
namespace {

class GpuLowering : public DeviceLowering {
 public:
  void checkLegality(const ScheduleState& state) const override { checkGpuLegality(state); }

  std::set<std::string> precomputed(const ScheduleState& state) const override {
    return compileTimeTensorsOnGpu(state);
  }

  Stmt buildLoops(const ScheduleState& state, const std::set<std::string>& precomputed,
                  const Shape& outputShape, bool /*hasSymbols*/) const override {
    return buildLaunches(state, precomputed, outputShape);
  }

  void checkFits(const Schedule& schedule, const LoopProgram& program, const Target& target) const override
      try {
    hone::checkFits(program, target);
  } catch (const UserError& error) {
    refuse(*std::ranges::find_if(schedule.steps, &Step::is<BindStep>), error.what());
  }
};

}  // namespace

const DeviceLowering& gpuLowering() {
  static const GpuLowering kLowering;
  return kLowering;
}

}  // namespace hone
