#pragma once

#include <filesystem>

namespace hone {

// Copies a tuning database as it is at one moment, even while a run adds to it. Throws UserError if `to`
// exists or cannot be written.
void copyRecords(const std::filesystem::path& from, const std::filesystem::path& to);

}  // namespace hone
