#include <algorithm>

#include "codegen/targets.h"
#include "driver/compile/compile_cache.h"
#include "driver/compile/needed_variants.h"
#include "driver/compile/partition.h"
#include "driver/compile/record_chooser.h"
#include "driver/compile/size_limit.h"
#include "driver/compile/task_sketches.h"
#include "driver/model/kernel_key.h"
#include "sketch/rules.h"
#include "support/error.h"
#include "support/parallel.h"

namespace hone {
namespace {

class TaskScheduler {
 public:
  // `share` is null if the size has no limit, and `records` if there are none.
  TaskScheduler(const Task& task, const CompileOptions& options, const SizeShare* share,
                RecordChooser* records)
      : task_(task),
        options_(options),
        share_(share),
        records_(records),
        typicalSketches_(share != nullptr ? share->sketches : typicalSketchesOf(task, options.target)),
        typical_(orDefault(storedFor(task.typical(), typicalSketches_), typicalSketches_)) {}

  const ChosenSchedule& typical() const { return typical_; }

  std::vector<ChosenSchedule> variants() const {
    std::vector<SketchedVariant> candidates;
    std::map<SymbolValues, ChosenSchedule> stored{{typical_.variant.sizes, typical_}};
    const Kernel& general = *task_.general;
    const bool isNarrow =
        std::ranges::any_of(general.stages, std::bind_front(widensWeights, std::cref(general)));
    bool isLarger = false;
    for (const Variant& variant : task_.variants) {
      if (variant.kind == VariantKind::Typical) {
        candidates.push_back({variant, typicalSketches_, true});
        isLarger = true;
        continue;
      }
      // Small sizes take little time at worst, which is not worth a second copy of the weights. But
      // weights are narrow only where such sizes are the usual ones.
      const bool mayCopyWeights =
          share_ == nullptr && (isLarger || isNarrow || variant.kind == VariantKind::Sample);
      std::vector<Sketch> sketches =
          sketchesBeside(typical_.schedule, task_, variant, options_.target, mayCopyWeights);
      const ChosenSchedule& own = stored[variant.sizes] = storedFor(variant, sketches);
      if (own.source != ScheduleSource::NoRecord || !sketches.empty()) {
        candidates.push_back({variant, std::move(sketches), own.source != ScheduleSource::NoRecord});
      }
    }
    std::vector<ChosenSchedule> chosen;
    for (const SketchedVariant& needed : neededVariants(std::move(candidates))) {
      const ChosenSchedule& own = stored.at(needed.variant.sizes);
      chosen.push_back(needed.mustStay ? own : orDefault(own, needed.sketches));
      chosen.back().variant.guard = needed.variant.guard;
    }
    return chosen;
  }

 private:
  // The user's schedule or a record's; or else its source is NoRecord.
  ChosenSchedule storedFor(const Variant& variant, const std::vector<Sketch>& sketches) const {
    ChosenSchedule chosen{.variant = variant};
    if (const auto own = options_.schedules.find(keyAmong(options_.schedules, task_, variant));
        own != options_.schedules.end()) {
      chosen.schedule = own->second;
      chosen.source = ScheduleSource::User;
    } else if (records_ != nullptr && (variant.kind == VariantKind::Typical ||
                                       (variant.kind == VariantKind::Sample && share_ == nullptr))) {
      records_->choose(task_.kernelOf(variant), targetFor(task_, options_.target),
                       share_ != nullptr ? share_->weightBytes : INT64_MAX, sketches[0].guessed(), chosen);
    }
    return chosen;
  }

  ChosenSchedule orDefault(ChosenSchedule chosen, const std::vector<Sketch>& sketches) const {
    if (chosen.source == ScheduleSource::NoRecord) {
      chosen.schedule =
          withGeneralDefault(sketches, task_.kernelOf(chosen.variant), &chosen.lowered)[0].guessed();
    }
    chosen.device = isForGpu(chosen.schedule) ? Processor::Gpu : Processor::Cpu;
    return chosen;
  }

  const Task& task_;
  const CompileOptions& options_;
  const SizeShare* share_;
  RecordChooser* records_;
  std::vector<Sketch> typicalSketches_;
  ChosenSchedule typical_;
};

// `ask` gets a task, and a function that makes its scheduler.
template <typename Answer, typename Ask>
std::vector<Answer> askEachTask(const Model& model, const CompileOptions& options,
                                const std::stop_token& stop, Ask ask) {
  for (const auto& [key, schedule] : options.schedules) {
    if (taskWithKey(model, key) == nullptr) {
      throw UserError("a schedule is given for '{}', but the model has no such kernel", key);
    }
  }
  std::optional<RecordChooser> records;
  if (!options.tuningRecords.empty()) {
    records.emplace(options);
  } else if (options.run) {
    throw UserError("records from run {} were asked for, but no tuning database was named", *options.run);
  }
  const std::vector<SizeShare> shares = options.maxLibraryBytes == 0
                                            ? std::vector<SizeShare>{}
                                            : shareOutSize(model, options.target, options.maxLibraryBytes);
  std::vector<Answer> answers(model.tasks.size());
  forEachInParallel(answers.size(), usableCores(), [&](size_t i) {
    Progress{.stop = stop}.update("Scheduling", 0);
    answers[i] = ask(model.tasks[i], [&] {
      return TaskScheduler(model.tasks[i], options, shares.empty() ? nullptr : &shares[i],
                           records ? &*records : nullptr);
    });
  });
  return answers;
}

}  // namespace

std::vector<std::vector<ChosenSchedule>> chooseVariants(const Model& model, const CompileOptions& options,
                                                        const std::stop_token& stop) {
  return askEachTask<std::vector<ChosenSchedule>>(
      model, options, stop, [&](const Task& task, const auto& scheduler) {
        const auto choose = [&] { return scheduler().variants(); };
        return options.cache ? options.cache->variantsOf(task, options, choose) : choose();
      });
}

std::vector<ChosenSchedule> chooseSchedules(const Model& model, const CompileOptions& options) {
  return askEachTask<ChosenSchedule>(
      model, options, {}, [](const Task&, const auto& scheduler) { return scheduler().typical(); });
}

}  // namespace hone
