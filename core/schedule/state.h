#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kernel/kernel.h"
#include "loops/loops.h"
#include "schedule/algorithms/masked_terms.h"
#include "schedule/algorithms/narrow.h"
#include "schedule/algorithms/winograd.h"
#include "schedule/schedule.h"

namespace hone {

enum class Binding : uint8_t { None, Block, Thread };  // To a GPU's.

// One level of one axis. An axis's loops nest in order of falling step, and its last has step 1.
struct Loop {
  std::string name;  // The axis's, or after a split "x.0", "x.1", ...
  size_t axis = 0;   // Position in Stage::allAxes().
  int64_t step = 1;
  LoopKind kind = LoopKind::Serial;
  bool isParallel = false;
  Binding binding = Binding::None;
};

struct Prefetch {
  std::string tensor;
  int64_t lines = 0;  // Cache lines ahead of each read; 0 for the next block.
};

// Where a long sum moves into its total; see lower/long_sums.h.
struct Carry {
  std::string loop;
  int64_t period = 1;  // Before every so many iterations of the loop.
  Expr isNeeded;       // Whether the sum is long at the symbols' actual values.
};

struct StageSchedule {
  std::vector<Loop> loops;               // Outermost first.
  std::optional<Attachment> computedAt;  // Unset: whole, before its readers start.
  std::optional<Attachment> fusedWith;   // It shares a later stage's loops, down to this one.
  std::optional<std::string> accumulatedAt;
  std::optional<size_t> foldedAxis;
  std::vector<Prefetch> prefetched;
  std::vector<std::string> prefetchedTiles;  // Inputs.
  std::optional<std::string> doubleBufferedAt;
  bool hasEpilogue = false;  // Its reader is computed from its accumulators.
  std::optional<Carry> carry;

  size_t positionOf(const std::string& loop) const;  // UserError, listing the loops, if there is none.
  size_t nextOnAxis(size_t position) const;  // The position of the loop that walks its tiles, or the end.
  void detach();                             // Takes it out of any other stage's loops.
};

// A kernel part of the way through its schedule. Steps such as `inline` and `pack` rewrite the stages.
class ScheduleState {
 public:
  explicit ScheduleState(Kernel kernel);

  // Throws UserError with the step and the reason.
  Touched apply(const Step& step);
  bool isForGpu() const;
  // For a fault that shows only later: refuses the last step of one of these kinds that has all of `names`.
  template <typename... Typed>
  [[noreturn]] void blame(std::initializer_list<std::string_view> names, std::string_view reason) const {
    blameLast(&Step::is<Typed...>, names, reason);
  }
  // Refuses the last step that is for those devices alone, if there is one.
  void refuseStepsFor(StepKind::Devices devices, std::string_view reason) const;

  const Kernel& kernel() const { return kernel_; }
  // Stages that nothing reads are dropped; those with new axes start again from plain loops.
  void replaceKernel(Kernel kernel);
  void useWinograd(const WinogradCandidate& convolution, int tileSize);
  const std::optional<WinogradUse>& winograd() const { return winograd_; }
  void narrow(const std::string& stage, Op dot);
  const Narrowing& narrowing() const { return narrowing_; }
  void useMaskedTerms(MaskedTerms terms);
  const std::optional<MaskedTerms>& maskedTerms() const { return maskedTerms_; }

  const Stage& stage(const std::string& name) const;  // UserError, listing the stages, if there is none.
  // The output's update as a stage that scatters, named as in "out.update"; null if there is none.
  const Stage* update() const { return update_ ? &*update_ : nullptr; }
  bool schedulesUpdate() const { return schedulesUpdate_; }
  StageSchedule& scheduleOf(const std::string& name) { return schedules_.at(stage(name).name); }
  const StageSchedule& scheduleOf(const std::string& name) const { return schedules_.at(stage(name).name); }

 private:
  void resetLoops(const Stage& stage);
  [[noreturn]] void blameLast(bool (Step::*isOfKind)() const, std::initializer_list<std::string_view> names,
                              std::string_view reason) const;

  Kernel kernel_;
  std::optional<Stage> update_;
  bool schedulesUpdate_ = false;
  std::optional<WinogradUse> winograd_;
  Narrowing narrowing_;
  std::optional<MaskedTerms> maskedTerms_;
  std::vector<Step> applied_;
  std::map<std::string, StageSchedule> schedules_;
};

// The weights, and the stages other than the output that depend on weights alone, and on no symbol: these are
// computed once, before any run.
std::set<std::string> compileTimeTensors(const Kernel& kernel);

// Whether only the output reads the stage, and element by element, so that the two can share their loops.
bool feedsOutputElementwise(const Kernel& kernel, const Stage& stage);

// The stage's body at one point of its axes, reduction axes included.
Expr bodyAt(const Stage& stage, const std::vector<Expr>& point);

// The stage whose loops are the outermost around this one.
const Stage& rootOf(const ScheduleState& state, const Stage& stage);

}  // namespace hone
