#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "schedule/schedule.h"
#include "target/target.h"

namespace hone {

struct CompileOptions {
  Target target;
  std::filesystem::path tuningRecords;  // Empty for none.
  int threads = 0;                      // Picks the records tuned for the nearest count; 0 is every core.
  std::string prefix = "hone";
  std::map<std::string, Schedule> schedules;  // The user's own, by task name. They outrank records.
  std::optional<int64_t> run;                 // Takes records from this run only.
  // Faster schedules with larger weights are passed over to stay within it; 0 for no limit.
  int64_t maxLibraryBytes = 0;
  // The name by which programs that link the library will look for it. Without one, they keep its path.
  std::string soname;
};

}  // namespace hone
