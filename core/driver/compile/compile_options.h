#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "driver/options/library_options.h"
#include "schedule/schedule.h"
#include "target/target.h"

namespace hone {

class CompileCache;

struct CompileOptions : LibraryOptions {
  Target target;
  std::filesystem::path tuningRecords;  // Empty for none.
  int threads = 0;                      // Picks the records tuned for the nearest count; 0 is every core.
  std::map<std::string, Schedule> schedules;  // The user's own, by their kernels' keys. They outrank records.
  std::optional<int64_t> run;                 // Takes records from this run only.
  std::shared_ptr<CompileCache> cache;        // Null for none.
};

}  // namespace hone
