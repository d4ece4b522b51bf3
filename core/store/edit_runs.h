#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace hone {

// Both throw UserError, changing nothing, if there is no such database or run.
void renameRun(const std::filesystem::path& database, int64_t run, const std::string& name);
// With all its trials. Refused while it is being tuned. Its number is never given to another run.
void deleteRun(const std::filesystem::path& database, int64_t run);

}  // namespace hone
