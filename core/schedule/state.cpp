#include "schedule/state.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "expr/traverse.h"
#include "kernel/symbols.h"
#include "schedule/steps/bind.h"
#include "schedule/steps/list.h"
#include "support/error.h"

namespace hone {
namespace {

template <typename Items>
std::string namesOf(const Items& items) {
  std::string names;
  for (const auto& item : items) {
    names += fmt::format("{}{}", names.empty() ? "" : ", ", item.name);
  }
  return names;
}

bool haveSameAxes(const Stage& a, const Stage& b) {
  return std::ranges::equal(a.allAxes(), b.allAxes(), [](const Axis& x, const Axis& y) {
    return x.name == y.name && x.extent == y.extent;
  });
}

[[noreturn]] void refuseOnUpdate() {
  std::vector<std::string_view> verbs;
  for (const StepKind* kind : stepKinds()) {
    if (kind->takesUpdate) {
      verbs.push_back(kind->verb);
    }
  }
  throw UserError("an update takes only {} and {}", fmt::join(verbs.begin(), verbs.end() - 1, ", "),
                  verbs.back());
}

}  // namespace

size_t StageSchedule::positionOf(const std::string& loop) const {
  const auto found = std::ranges::find(loops, loop, &Loop::name);
  if (found == loops.end()) {
    throw UserError("there is no loop '{}'; the stage has: {}", loop, namesOf(loops));
  }
  return found - loops.begin();
}

size_t StageSchedule::nextOnAxis(size_t position) const {
  const auto after = loops.begin() + static_cast<ptrdiff_t>(position) + 1;
  return std::ranges::find(after, loops.end(), loops[position].axis, &Loop::axis) - loops.begin();
}

void StageSchedule::detach() {
  computedAt.reset();
  fusedWith.reset();
}

ScheduleState::ScheduleState(Kernel kernel) {
  // So no schedule can move what an update reads, or a reader of the stage ahead of the update.
  if (kernel.stages.size() > 1 &&
      std::ranges::any_of(kernel.stages, [](const Stage& stage) { return stage.update.has_value(); })) {
    throw UserError("a stage that is updated must be its kernel's only stage");
  }
  replaceKernel(std::move(kernel));
  if (const Stage& output = kernel_.output(); output.update) {
    update_ = {.name = output.name + ".update",
               .axes = output.update->axes,
               .body = output.update->value,
               .scatter = Scatter{output.type().shape, output.update->indices, boolean(true)}};
    resetLoops(*update_);
  }
}

void ScheduleState::resetLoops(const Stage& stage) {
  StageSchedule& schedule = schedules_[stage.name] = {};
  for (const Axis& axis : stage.allAxes()) {
    schedule.loops.push_back({.name = axis.name, .axis = schedule.loops.size()});
  }
}

void ScheduleState::replaceKernel(Kernel kernel) {
  dropUnreadStages(kernel, maskedTerms_ ? maskedTerms_->reach->name : "");
  for (const Stage& stage : kernel.stages) {
    if (const Stage* old = kernel_.findStage(stage.name); old == nullptr || !haveSameAxes(*old, stage)) {
      resetLoops(stage);
    }
  }
  kernel_ = std::move(kernel);
}

void ScheduleState::useWinograd(const WinogradCandidate& convolution, int tileSize) {
  replaceKernel(rewriteAsWinograd(winograd_.emplace(WinogradUse{kernel_, convolution, tileSize})));
}

void ScheduleState::narrow(const std::string& stage, Op dot) {
  replaceKernel(narrowed(kernel_, this->stage(stage), dot, narrowing_));
}

void ScheduleState::useMaskedTerms(MaskedTerms terms) {
  replaceKernel(maskedTerms_.emplace(std::move(terms)).kernel);
}

const Stage& ScheduleState::stage(const std::string& name) const {
  const Stage* found = update_ && update_->name == name ? &*update_ : kernel_.findStage(name);
  if (found == nullptr) {
    throw UserError("there is no stage '{}'; the kernel has: {}{}", name, namesOf(kernel_.stages),
                    update_ ? ", " + update_->name : "");
  }
  return *found;
}

Touched ScheduleState::apply(const Step& step) try {
  const bool namesUpdate = update_ && std::ranges::count(step.operands(), update_->name) != 0;
  if (namesUpdate && !step.kind().takesUpdate) {
    refuseOnUpdate();
  }
  Touched touched = step.applyTo(*this);
  schedulesUpdate_ |= namesUpdate;
  applied_.push_back(step);
  return touched;
} catch (const UserError& error) {
  refuse(step, error.what());
}

bool ScheduleState::isForGpu() const { return std::ranges::any_of(applied_, &Step::is<BindStep>); }

void ScheduleState::refuseStepsFor(StepKind::Devices devices, std::string_view reason) const {
  for (const Step& step : std::views::reverse(applied_)) {
    if (step.kind().devices == devices) {
      refuse(step, reason);
    }
  }
}

void ScheduleState::blameLast(bool (Step::*isOfKind)() const, std::initializer_list<std::string_view> names,
                              std::string_view reason) const {
  for (const Step& step : std::views::reverse(applied_)) {
    const auto isOperand = [&](std::string_view name) {
      return std::ranges::count(step.operands(), name) > 0;
    };
    if ((step.*isOfKind)() && std::ranges::all_of(names, isOperand)) {
      refuse(step, reason);
    }
  }
  throw UserError("{}", reason);
}

Expr bodyAt(const Stage& stage, const std::vector<Expr>& point) {
  Substitution moved;
  for (size_t position = 0; const Axis& axis : stage.allAxes()) {
    moved[axis.name] = point[position++];
  }
  return substitute(stage.body, moved);
}

const Stage& rootOf(const ScheduleState& state, const Stage& stage) {
  const StageSchedule& schedule = state.scheduleOf(stage.name);
  const std::optional<Attachment>& place = schedule.computedAt ? schedule.computedAt : schedule.fusedWith;
  return place ? rootOf(state, state.stage(place->stage)) : stage;
}

bool feedsOutputElementwise(const Kernel& kernel, const Stage& stage) {
  return kernel.readersOf(stage.name) == std::vector{&kernel.output()} &&
         readsElementwise(kernel.output(), stage);
}

std::set<std::string> compileTimeTensors(const Kernel& kernel) {
  std::set<std::string> known;
  for (const Parameter& parameter : kernel.parameters) {
    if (parameter.isWeight) {
      known.insert(parameter.name);
    }
  }
  for (const Stage& stage : kernel.stages) {
    const std::vector<Expr> loads = loadsOf(stage.body);
    if (&stage != &kernel.output() && !loads.empty() &&
        std::ranges::all_of(loads, [&](const Expr& load) { return known.contains(load->name); }) &&
        symbolsOf(Kernel{.stages = {stage}}).empty()) {
      known.insert(stage.name);
    }
  }
  return known;
}

}  // namespace hone
