#include "driver/compile/record_chooser.h"

#include <fmt/format.h>

#include <algorithm>

#include "codegen/targets.h"
#include "driver/compile/size_limit.h"
#include "support/error.h"

namespace hone {
namespace {

using Reason = PassedOver::Reason;

void passOver(ChosenSchedule& chosen, const PassedOver& why) {
  if (std::ranges::count(chosen.passedOver, why) == 0) {
    chosen.passedOver.push_back(why);
  }
}

// A record may come from a Hone whose schedules had other rules, or from a model of fixed shapes.
void tryRecord(const Kernel& general, const Target& target, const Record& record, int64_t mostWeightBytes,
               const Schedule& byDefault, ChosenSchedule& chosen) {
  try {
    Schedule schedule = parseSchedule(record.schedule);
    auto lowered = std::make_shared<const LoweredKernel>(lower(general, schedule, target));
    if (bytesOfWeightForms(general, *lowered) > mostWeightBytes) {
      return passOver(chosen, {Reason::TooLarge, fmt::format("run {}", record.run)});
    }
    chosen.schedule = std::move(schedule);
    chosen.lowered = std::move(lowered);
  } catch (const UserError& error) {
    return passOver(chosen, {Reason::NoLongerLowers, fmt::format("run {}: {}", record.run, error.what())});
  }
  const bool defaultWon = record.origin == "default" || chosen.schedule == byDefault;
  chosen.tuned = true;
  chosen.source = record.isPredicted ? ScheduleSource::Predicted
                  : defaultWon       ? ScheduleSource::DefaultWon
                                     : ScheduleSource::Record;
  chosen.run = record.run;
  chosen.threads = record.threads;
  chosen.speedup = defaultWon ? 1 : 1 / record.relativeTime;
}

}  // namespace

RecordChooser::RecordChooser(const CompileOptions& options)
    : options_(options), records_(options.tuningRecords) {
  if (options.run) {
    records_.run(*options.run);  // It throws if there is none such.
  }
}

void RecordChooser::choose(const Kernel& general, const Target& target, int64_t mostWeightBytes,
                           const Schedule& byDefault, ChosenSchedule& chosen) {
  const Kernel kernel = bindSymbols(general);
  std::unique_lock lock(mutex_);
  std::vector<Record> records = recordsOf(kernel);
  if (std::ranges::count(records, target.name(), &Record::target) == 0) {
    if (const std::optional<Kernel> twin = storedKernels().withOtherFormulas(kernel)) {
      std::ranges::move(recordsOf(*twin), std::back_inserter(records));
    }
  }
  if (const auto line = records.empty() ? storedKernels().lineOfOtherShape(kernel) : std::nullopt) {
    passOver(chosen, {Reason::OtherShapes, *line});
  }
  lock.unlock();
  for (const Record& record : records) {
    if (record.target != target.name()) {
      passOver(chosen, {Reason::OtherTarget, record.target});
    } else if (record.failed) {
      passOver(chosen, {Reason::Failed, fmt::format("run {}", record.run)});
    } else if (!chosen.tuned) {
      tryRecord(general, target, record, mostWeightBytes, byDefault, chosen);
    } else if (record.threads != chosen.threads && !record.isPredicted) {
      passOver(chosen, {Reason::OtherThreads, fmt::to_string(record.threads)});
    }
  }
}

std::vector<Record> RecordChooser::recordsOf(const Kernel& kernel) const {
  std::vector<Record> records =
      records_.recordsOf(kernel, options_.threads == 0 ? usableCores() : options_.threads);
  std::erase_if(records, [&](const Record& record) { return options_.run && record.run != options_.run; });
  return records;
}

const StoredKernels& RecordChooser::storedKernels() {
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

}  // namespace hone
