#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "driver/model.h"
#include "schedule/schedule.h"
#include "target/target.h"

namespace hone {

struct CompileOptions {
  Target target;
  std::filesystem::path tuningRecords;  // Empty for none.
  int threads = 0;                      // Picks the records tuned for the nearest count; 0 is every core.
  std::string prefix = "hone";
};

struct ChosenSchedule {
  Schedule schedule;
  bool tuned = false;
};

// For each task, its best record, or else the default schedule.
std::vector<ChosenSchedule> chooseSchedules(const Model& model, const CompileOptions& options);

struct CompileReport {
  std::filesystem::path library;
  std::filesystem::path header;
  int kernels = 0;  // Distinct ones.
  int tunedKernels = 0;
  int64_t libraryBytes = 0;
  int64_t arenaBytes = 0;
};

// Writes `library` and, beside it, its header. On failure or cancellation, earlier files stay whole.
CompileReport compile(const Model& model, const CompileOptions& options, const std::filesystem::path& library,
                      const Progress& progress = {});

}  // namespace hone
