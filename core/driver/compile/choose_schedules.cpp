#include <fmt/format.h>

#include <algorithm>

#include "codegen/targets.h"
#include "driver/compile/compile.h"
#include "driver/compile/partition.h"
#include "driver/compile/size_limit.h"
#include "driver/compile/stored_kernels.h"
#include "driver/compile/task_sketches.h"
#include "driver/model/kernel_key.h"
#include "kernel/symbols.h"
#include "store/records.h"
#include "support/error.h"
#include "support/log.h"

namespace hone {
namespace {

using Reason = PassedOver::Reason;

constexpr Logger kLog("compile");

void passOver(ChosenSchedule& chosen, const PassedOver& why) {
  if (std::ranges::count(chosen.passedOver, why) == 0) {
    chosen.passedOver.push_back(why);
  }
}

class RecordChooser {
 public:
  explicit RecordChooser(const CompileOptions& options) : options_(options), records_(options.tuningRecords) {
    if (options.run) {
      records_.run(*options.run);  // It throws if there is none such.
    }
  }

  // `chosen` comes with the default schedule.
  void choose(const Kernel& general, const Target& target, int64_t mostWeightBytes, ChosenSchedule& chosen) {
    const Kernel kernel = bindSymbols(general);
    std::vector<Record> records = recordsOf(kernel);
    if (std::ranges::count(records, target.name(), &Record::target) == 0) {
      if (const std::optional<Kernel> twin = storedKernels().withOtherFormulas(kernel)) {
        std::ranges::move(recordsOf(*twin), std::back_inserter(records));
      }
    }
    for (const Record& record : records) {
      if (record.target != target.name()) {
        passOver(chosen, {Reason::OtherTarget, record.target});
      } else if (record.failed) {
        passOver(chosen, {Reason::Failed, fmt::format("run {}", record.run)});
      } else if (!chosen.tuned) {
        tryRecord(general, target, record, mostWeightBytes, chosen);
      } else if (record.threads != chosen.threads && !record.isPredicted) {
        passOver(chosen, {Reason::OtherThreads, fmt::to_string(record.threads)});
      }
    }
    if (const auto line = records.empty() ? storedKernels().lineOfOtherShape(kernel) : std::nullopt) {
      passOver(chosen, {Reason::OtherShapes, *line});
    }
  }

 private:
  std::vector<Record> recordsOf(const Kernel& kernel) const {
    std::vector<Record> records =
        records_.recordsOf(kernel, options_.threads == 0 ? usableCores() : options_.threads);
    std::erase_if(records, [&](const Record& record) { return options_.run && record.run != options_.run; });
    return records;
  }

  const StoredKernels& storedKernels() {
    if (stored_) {
      return *stored_;
    }
    std::vector<std::string> texts;
    if (options_.run) {
      std::ranges::transform(records_.tasks(*options_.run), std::back_inserter(texts), &TaskRow::kernel);
    } else {
      std::ranges::transform(records_.bestOfEachKernel(options_.target), std::back_inserter(texts),
                             &Record::kernel);
    }
    return stored_.emplace(texts);
  }

  // A record may come from a Hone whose schedules had other rules, or from a model of fixed shapes.
  static void tryRecord(const Kernel& general, const Target& target, const Record& record,
                        int64_t mostWeightBytes, ChosenSchedule& chosen) {
    Schedule schedule;
    try {
      schedule = parseSchedule(record.schedule);
      if (bytesOfWeightForms(general, schedule, target) > mostWeightBytes) {
        passOver(chosen, {Reason::TooLarge, fmt::format("run {}", record.run)});
        return;
      }
    } catch (const UserError& error) {
      passOver(chosen, {Reason::NoLongerLowers, fmt::format("run {}: {}", record.run, error.what())});
      return;
    }
    const bool defaultWon = record.origin == "default" || schedule == chosen.schedule;
    chosen.schedule = std::move(schedule);
    chosen.tuned = true;
    chosen.source = record.isPredicted ? ScheduleSource::Predicted
                    : defaultWon       ? ScheduleSource::DefaultWon
                                       : ScheduleSource::Record;
    chosen.run = record.run;
    chosen.threads = record.threads;
    chosen.speedup = defaultWon ? 1 : 1 / record.relativeTime;
  }

  const CompileOptions& options_;
  TuningRecords records_;
  std::optional<StoredKernels> stored_;  // Read when the first kernel turns out to have no record.
};

// `share` is null if the size has no limit.
ChosenSchedule chooseFor(const Task& task, const Variant& variant, const SizeShare* share,
                         const CompileOptions& options, std::optional<RecordChooser>& records) {
  if (const auto own = options.schedules.find(keyAmong(options.schedules, task, variant));
      own != options.schedules.end()) {
    return {.variant = variant, .schedule = own->second, .source = ScheduleSource::User};
  }
  const bool isTypical = &variant == &task.variants.back();
  const Kernel general = task.kernelOf(variant);
  const Target target = targetFor(task, options.target);
  const Sketch first = withGeneralDefault(
      share != nullptr && isTypical ? share->sketches : deriveSketches(bindSymbols(general), target),
      general)[0];
  ChosenSchedule chosen{.variant = variant, .schedule = first.instantiate(first.guess)};
  if (records) {
    records->choose(general, target, share != nullptr ? share->weightBytes : INT64_MAX, chosen);
    kLog.debug("{}: {}", task.name,
               chosen.tuned ? fmt::format("record from run {}", chosen.run) : "no record");
  }
  return chosen;
}

}  // namespace

std::vector<std::vector<ChosenSchedule>> chooseVariants(const Model& model, const CompileOptions& options) {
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
  std::vector<std::vector<ChosenSchedule>> variants(model.tasks.size());
  for (size_t task = 0; task < variants.size(); ++task) {
    for (const Variant& variant : model.tasks[task].variants) {
      ChosenSchedule& chosen = variants[task].emplace_back(
          chooseFor(model.tasks[task], variant, shares.empty() ? nullptr : &shares[task], options, records));
      chosen.device = isForGpu(chosen.schedule) ? Processor::Gpu : Processor::Cpu;
    }
  }
  return variants;
}

std::vector<ChosenSchedule> chooseSchedules(const Model& model, const CompileOptions& options) {
  std::vector<ChosenSchedule> schedules;
  for (std::vector<ChosenSchedule>& variants : chooseVariants(model, options)) {
    schedules.push_back(std::move(variants.back()));
  }
  return schedules;
}

}  // namespace hone
