#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "driver/compile/compile.h"
#include "driver/options/model_options.h"
#include "driver/project/kept_schedules.h"
#include "driver/project/work.h"

namespace hone {

struct Field;

// A model file, every choice that decides what it compiles to, and the user's unfinished work on it.
struct Project {
  std::filesystem::path model;
  ModelOptions opening;
  std::string target = "host";          // As for resolveTarget.
  int threads = 0;                      // 0 is every core.
  std::filesystem::path tuningRecords;  // Empty for none. It need not exist yet.
  std::optional<int64_t> run;           // The one run whose records count; unset for all.
  LibraryOptions library;
  std::map<std::string, Schedule> schedules;  // The user's own, by their kernels' keys.
  UserWork work;

  bool operator==(const Project& other) const = default;
};

std::vector<Field> fieldsOf(Project& project);
// The part that chooses each kernel's record: the target, the threads, the records and the run.
std::vector<Field> recordFieldsOf(Project& project);

// It has the graph choices of the project's records.
Model openModelOf(const Project& project, const Progress& progress,
                  std::function<void(const Model&)> onStep = {});

// What both the window and `hone compile --project` compile with.
CompileOptions compileOptionsOf(const Project& project, const std::vector<UnfitSchedule>& unfit);

}  // namespace hone
