#include "store/edit_runs.h"

#include "store/run_lock.h"
#include "store/schema.h"

namespace hone {

void renameRun(const std::filesystem::path& database, int64_t run, const std::string& name) {
  openForWritingRun(database, run).run("UPDATE runs SET name = ? WHERE id = ?", {name, run});
}

void deleteRun(const std::filesystem::path& database, int64_t run) {
  const SqlConnection connection = openForWritingRun(database, run);
  connection.transaction([&] {
    const RunLock lock(database, run);
    for (const char* statement :
         {"DELETE FROM confirmations WHERE task IN (SELECT id FROM tasks WHERE run = ?)",
          "DELETE FROM predictions WHERE task IN (SELECT id FROM tasks WHERE run = ?)",
          "DELETE FROM search_nodes WHERE task IN (SELECT id FROM tasks WHERE run = ?)",
          "DELETE FROM rounds WHERE task IN (SELECT id FROM tasks WHERE run = ?)",
          "DELETE FROM trials WHERE task IN (SELECT id FROM tasks WHERE run = ?)",
          "DELETE FROM tasks WHERE run = ?", "DELETE FROM feature_importance WHERE run = ?",
          "DELETE FROM choice_trials WHERE run = ?", "DELETE FROM runs WHERE id = ?",
          "INSERT OR IGNORE INTO deleted_runs VALUES (?)"}) {
      connection.run(statement, {run});
    }
    connection.run("DELETE FROM kernels WHERE id NOT IN (SELECT kernel FROM tasks)");
  });
}

}  // namespace hone
