#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "driver/compile/compile_options.h"
#include "driver/model/model.h"
#include "schedule/schedule.h"

namespace hone {

struct LoweredKernel;

enum class ScheduleSource : uint8_t {
  NoRecord,    // The default schedule, for want of a record that applies.
  DefaultWon,  // Tuned, and nothing beat the default schedule.
  Record,      // Tuned, and faster than the default schedule.
  User,
  Predicted,  // A cost model's choice, which was never measured.
};

// Records for a kernel that were not used.
struct PassedOver {
  enum class Reason : uint8_t { OtherTarget, OtherThreads, OtherShapes, Failed, NoLongerLowers, TooLarge };

  Reason reason = Reason::OtherTarget;
  std::string detail;  // What they are for (a target, a count, a line of the kernel), or the run and error.

  bool operator==(const PassedOver& other) const = default;
};

enum class Processor : uint8_t { Cpu, Gpu };

// One of a task's variants, with what the target decides for it.
struct ChosenSchedule {
  Variant variant;
  Processor device = Processor::Cpu;
  Schedule schedule;
  std::shared_ptr<const LoweredKernel> lowered;  // Set if choosing the schedule took lowering it.
  bool tuned = false;                            // The source is Record, DefaultWon or Predicted.
  ScheduleSource source = ScheduleSource::NoRecord;
  // If it is tuned: the record's run and thread count, and the default schedule's time over its own.
  int64_t run = 0;
  int threads = 0;
  double speedup = 1;
  std::vector<PassedOver> passedOver;

  bool mayDifferFromDefault() const {
    return source != ScheduleSource::NoRecord && source != ScheduleSource::DefaultWon;
  }
};

// Throws UserError, naming the task, if the schedule is illegal.
std::shared_ptr<const LoweredKernel> loopsOf(const Task& task, const ChosenSchedule& chosen,
                                             const Target& target);

// For each task and each variant that it needs: the user's schedule, or the best record at the variant's
// sizes, or else the default schedule. Throws UserError if the database or the run is missing, or a user's
// schedule names no task.
std::vector<std::vector<ChosenSchedule>> chooseVariants(const Model& model, const CompileOptions& options,
                                                        const std::stop_token& stop = {});
// The same, for each task's typical variant.
std::vector<ChosenSchedule> chooseSchedules(const Model& model, const CompileOptions& options);

struct CompileReport {
  std::filesystem::path library;
  std::filesystem::path header;
  int kernels = 0;  // Distinct ones.
  int tunedKernels = 0;
  int variants = 0;  // Of all kernels together.
  int64_t libraryBytes = 0;
  int64_t preparedBytes = 0;              // Of the weights that its first hone_create computes.
  int64_t arenaBytes = 0;                 // At the typical shapes.
  std::vector<ChosenSchedule> schedules;  // Of each task's typical variant.
};

// Throws UserError if the library or its header would replace one of `inputs` or a file of another kind, or
// cannot be written.
void requireLibraryReplaceable(const std::filesystem::path& library,
                               const std::vector<std::filesystem::path>& inputs);

// Writes `library` and, beside it, its header. On failure or cancellation, earlier files stay whole.
// `review` sees the finished library before it takes its name, and may throw to keep it from doing so.
CompileReport compile(const Model& model, const CompileOptions& options, const std::filesystem::path& library,
                      const Progress& progress = {},
                      const std::function<void(const std::filesystem::path&)>& review = {});

}  // namespace hone
