#include "driver/compile/task_sketches.h"

#include <algorithm>
#include <cmath>

#include "driver/compile/partition.h"
#include "kernel/symbols.h"
#include "schedule/steps/algorithm.h"
#include "schedule/steps/fold_storage.h"
#include "schedule/steps/pack.h"
#include "schedule/steps/prefetch.h"
#include "support/error.h"
#include "support/log.h"

namespace hone {
namespace {

constexpr Logger kLog("schedule");

// A variant that would take this many times as long with another's weights gets a copy of its own.
constexpr double kWorthOwnWeights = 1.25;

std::set<std::string> weightFormsOf(const Schedule& schedule) {
  std::set<std::string> forms;
  for (const Step& step : schedule.steps) {
    if (step.is<AlgorithmStep, PackStep>()) {
      forms.insert(toText(step));
    }
  }
  return forms;
}

// A variant's sketches: its own, or those that read the weights as another variant has them.
class VariantSketches {
 public:
  VariantSketches(const Task& task, const Variant& variant, const Target& target, SketchSet keeps)
      : kernel_(bindSymbols(*task.general, variant.sizes)), target_(targetFor(task, target)) {
    const Shape result = task.general->output().type().shape;
    mergesRows_ = variant.kind == VariantKind::Added && result.size() == 3 && hasSymbols(result[0]) &&
                  hasSymbols(result[1]);
    own = deriveSketches(kernel_, target_, {.keeps = keeps, .mergesRows = mergesRows_});
  }

  std::vector<Sketch> sharingWith(const Schedule& other) const {
    const std::set<std::string> forms = weightFormsOf(other);
    if (weightFormsOf(own[0].guessed()) == forms) {
      return own;
    }
    std::vector<Sketch> sketches = deriveSketches(kernel_, target_, {SketchSet::All, &other, mergesRows_});
    std::erase_if(sketches, [&](const Sketch& sketch) { return weightFormsOf(sketch.guessed()) != forms; });
    return sketches;
  }

  // The time of the first of these over that of its own first.
  double costOf(const std::vector<Sketch>& sharing) const {
    return sharing.empty() ? INFINITY : (sharing[0].cycles + 1) / (own[0].cycles + 1);
  }

  std::vector<Sketch> own;

 private:
  Kernel kernel_;
  Target target_;
  bool mergesRows_ = false;
};

bool guessHolds(const Sketch& sketch, const Kernel& general, std::shared_ptr<const LoweredKernel>* lowered) {
  try {
    LoweredKernel result = lower(general, sketch.guessed());
    if (lowered != nullptr) {
      *lowered = std::make_shared<const LoweredKernel>(std::move(result));
    }
    return true;
  } catch (const UserError& error) {
    kLog.debug("the sketch {} does not hold at every size: {}", sketch.name, error.what());
    return false;
  }
}

// These two steps rest on what is known of sizes, and no other step rests on them.
Sketch withoutFoldsAndPrefetches(Sketch sketch) {
  sketch.instantiate = [whole = sketch.instantiate](const Decisions& decisions) {
    Schedule schedule = whole(decisions);
    std::erase_if(schedule.steps, [](const Step& step) { return step.is<FoldStorageStep, PrefetchStep>(); });
    return schedule;
  };
  return sketch;
}

}  // namespace

std::vector<Sketch> typicalSketchesOf(const Task& task, const Target& target, SketchSet keeps) {
  const VariantSketches typical(task, task.typical(), target, keeps);
  const Schedule guess = typical.own[0].guessed();
  if (task.variants.back().kind == VariantKind::Typical || weightFormsOf(guess).empty()) {
    return typical.own;
  }
  // A schedule for one row packs its weights in wider panels than many rows have registers for. So whichever
  // of the two loses less gives way.
  const VariantSketches largest(task, task.variants.back(), target, SketchSet::Promising);
  const double costToLargest = std::min(largest.costOf(largest.sharingWith(guess)), kWorthOwnWeights);
  std::vector<Sketch> sharing =
      costToLargest > 1 ? typical.sharingWith(largest.own[0].guessed()) : typical.own;
  if (costToLargest <= 1 || typical.costOf(sharing) >= costToLargest) {
    return typical.own;
  }
  std::ranges::copy_if(typical.own, std::back_inserter(sharing), [&](const Sketch& other) {
    return std::ranges::count(sharing, other.name, &Sketch::name) == 0;
  });
  return sharing;
}

std::vector<Sketch> sketchesBeside(const Schedule& typical, const Task& task, const Variant& variant,
                                   const Target& target, bool mayCopyWeights) {
  const VariantSketches sketches(task, variant, target, SketchSet::Promising);
  const std::vector<Sketch> sharing = sketches.sharingWith(typical);
  return mayCopyWeights && sketches.costOf(sharing) > kWorthOwnWeights ? sketches.own : sharing;
}

std::vector<Sketch> withGeneralDefault(std::vector<Sketch> sketches, const Kernel& general,
                                       std::shared_ptr<const LoweredKernel>* lowered) {
  if (symbolsOf(general).empty()) {
    return sketches;
  }
  for (; !sketches.empty(); sketches.erase(sketches.begin())) {
    if (guessHolds(sketches[0], general, lowered) ||
        guessHolds(sketches[0] = withoutFoldsAndPrefetches(sketches[0]), general, lowered)) {
      return sketches;
    }
  }
  return {{.name = "plain", .instantiate = [](const Decisions&) { return Schedule(); }}};
}

Schedule defaultScheduleOf(const Task& task, const Target& target) {
  return withGeneralDefault(typicalSketchesOf(task, target), *task.general)[0].guessed();
}

}  // namespace hone
