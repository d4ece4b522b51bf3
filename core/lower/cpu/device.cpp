#include "lower/device.h"

#include "loops/traverse.h"
#include "lower/cpu/nests.h"
#include "schedule/legality.h"
#include "support/error.h"
#include "support/log.h"

namespace hone {
namespace {

// Past this, the last tiles of symbolic axes get fewer variants.
constexpr int64_t kCodeSizeWithVariants = 24000;

constexpr Logger kLog("schedule");

class CpuLowering : public DeviceLowering {
 public:
  void checkLegality(const ScheduleState& state) const override { checkCpuLegality(state); }

  std::set<std::string> precomputed(const ScheduleState& state) const override {
    return compileTimeTensors(state.kernel());
  }

  Stmt buildLoops(const ScheduleState& state, const std::set<std::string>& precomputed,
                  const Shape& outputShape, bool hasSymbols) const override {
    const bool hasOpenLoops = hasSymbols || state.maskedTerms();
    for (TileVariants variants : {TileVariants::All, TileVariants::Whole}) {
      try {
        const int64_t limit = variants == TileVariants::All ? kCodeSizeWithVariants : kMaxCodeSize;
        if (Stmt body = hasOpenLoops ? buildLoopNests(state, precomputed, outputShape, variants) : nullptr;
            body && codeSize(body) <= limit) {
          return body;
        }
      } catch (const UserError& error) {
        kLog.debug("trying fewer variants: {}", error.what());
      }
    }
    return buildLoopNests(state, precomputed, outputShape, TileVariants::None);
  }

  // Any CPU runs any loops.
  void checkFits(const Schedule& /*schedule*/, const LoopProgram& /*program*/,
                 const Target& /*target*/) const override {}
};

}  // namespace

const DeviceLowering& cpuLowering() {
  static const CpuLowering kLowering;
  return kLowering;
}

}  // namespace hone
