#include "store/schema.h"

#include "store/migration.h"
#include "support/error.h"

namespace hone {
namespace {

constexpr int64_t kApplicationId = 0x486f6e65;  // "Hone"

void requireOurs(const SqlConnection& connection) {
  if (connection.queryInteger("PRAGMA application_id") != kApplicationId) {
    throw UserError("'{}' is not a Hone tuning database", connection.file().string());
  }
  requireKnownVersion(connection);
}

}  // namespace

void requireRun(const SqlConnection& connection, int64_t run) {
  if (connection.queryInteger("SELECT count(*) FROM runs WHERE id = ?", {run}) == 0) {
    throw UserError("'{}' has no run {}; `hone runs` lists those that it has", connection.file().string(),
                    run);
  }
}

SqlConnection openForReading(const std::filesystem::path& file) {
  SqlConnection connection(file, /*create=*/false);
  connection.run("PRAGMA query_only = ON");
  requireOurs(connection);
  connection.requireWhole();
  connection.foldLogOnClose();
  if (!isOfNewestVersion(connection)) {
    connection.moveIntoMemory();
    migrate(connection);
    connection.run("PRAGMA query_only = ON");
  }
  return connection;
}

SqlConnection openForWriting(const std::filesystem::path& file) {
  SqlConnection connection(file, /*create=*/true);
  // The test is inside the transaction because two processes may create the file at once. It asks the file
  // system, since SQLite takes a file of one byte for an empty one.
  connection.transaction([&] {
    std::error_code ignored;
    if (std::filesystem::file_size(file, ignored) == 0) {
      connection.runScript(fmt::format("PRAGMA application_id = {}", kApplicationId));
    } else {
      requireOurs(connection);
      connection.requireWhole();
    }
    migrate(connection);
  });
  connection.foldLogOnClose();
  connection.chooseJournal();
  connection.run("PRAGMA foreign_keys = ON");
  return connection;
}

void requireWritableRecords(const std::filesystem::path& file) {
  requireWritableDatabase(file);
  if (std::filesystem::exists(file) && !std::filesystem::is_empty(file)) {
    openForReading(file);
  }
}

SqlConnection openForWritingRun(const std::filesystem::path& file, int64_t run) {
  requireRun(openForReading(file), run);
  return openForWriting(file);
}

}  // namespace hone
