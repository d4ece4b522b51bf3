#pragma once

#include <filesystem>

#include "store/sqlite.h"

namespace hone {

// Both throw UserError, and leave the file as it was, if it belongs to another program or schema version.
SqlConnection openForReading(const std::filesystem::path& file);
SqlConnection openForWriting(const std::filesystem::path& file);  // Sets up a missing or empty file.

}  // namespace hone
