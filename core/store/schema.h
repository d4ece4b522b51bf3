#pragma once

#include <filesystem>

#include "store/sqlite.h"

namespace hone {

// All throw UserError, and leave the file as it was, if it is truncated, or belongs to another program or a
// newer Hone. Those that write bring an older file up to date, and a reader gets an up-to-date copy in
// memory.
SqlConnection openForReading(const std::filesystem::path& file);
SqlConnection openForWriting(const std::filesystem::path& file);  // Sets up a missing or empty file.
SqlConnection openForWritingRun(const std::filesystem::path& file, int64_t run);  // The run must exist.
// Refuses what openForWriting would, but creates nothing.
void requireWritableRecords(const std::filesystem::path& file);

void requireRun(const SqlConnection& connection, int64_t run);  // Throws UserError if there is none such.

}  // namespace hone
