#include "store/sqlite.h"

#include <sqlite3.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <system_error>
#include <utility>

#include "support/error.h"
#include "support/files.h"
#include "support/progress.h"
#include "support/writable_file.h"

namespace hone {
namespace {

constexpr int kBusyMilliseconds = 30'000;
constexpr int kCheckpointMilliseconds = 1000;
constexpr int kLongestPauseMilliseconds = 20;

int bindValue(sqlite3_stmt* statement, int position, const SqlValue& value) {
  if (const auto* integer = std::get_if<int64_t>(&value)) {
    return sqlite3_bind_int64(statement, position, *integer);
  }
  if (const auto* real = std::get_if<double>(&value)) {
    return sqlite3_bind_double(statement, position, *real);
  }
  if (const auto* text = std::get_if<std::string_view>(&value)) {
    // A null pointer would bind NULL.
    const char* characters = text->empty() ? "" : text->data();
    return sqlite3_bind_text64(statement, position, characters, text->size(), SQLITE_STATIC, SQLITE_UTF8);
  }
  return sqlite3_bind_null(statement, position);
}

bool isProtected(int status) { return status == SQLITE_READONLY || status == SQLITE_CANTOPEN; }

constexpr std::array kCompanions{"-wal", "-shm", "-journal"};

// SQLite keeps these beside the file that a link leads to.
std::filesystem::path companionOf(const std::filesystem::path& file, const char* suffix) {
  return canonical(file) += suffix;
}

// Either kind, with something in it.
bool hasJournal(const std::filesystem::path& file) {
  return std::ranges::any_of(std::array{"-wal", "-journal"}, [&](const char* suffix) {
    std::error_code absent;
    return file_size(companionOf(file, suffix), absent) > 0 && !absent;
  });
}

// Read through SQLite's own descriptor, since closing another would drop this process's locks on the file.
bool asksForLog(sqlite3* connection) {
  constexpr int kReadVersionOffset = 19;
  constexpr uint8_t kVersionWithLog = 2;
  sqlite3_file* file = nullptr;
  sqlite3_file_control(connection, "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file));
  uint8_t version = 0;
  return file->pMethods != nullptr &&
         file->pMethods->xRead(file, &version, 1, kReadVersionOffset) == SQLITE_OK &&
         version == kVersionWithLog;
}

std::string uriOf(const std::filesystem::path& file) {
  std::string uri = "file:";
  for (const unsigned char letter : canonical(file).string()) {
    uri += fmt::format("%{:02x}", letter);
  }
  return uri;
}

}  // namespace

void requireWritableDatabase(const std::filesystem::path& file) {
  requireWritableOrAbsent(file);
  if (!exists(file)) {
    requireWritableFolder(folderOf(file));
    return;
  }
  requireWritableFolder(folderOf(canonical(file)));
  for (const char* suffix : kCompanions) {
    requireWritableOrAbsent(companionOf(file, suffix));
  }
}

int64_t SqlRow::integer(int column) const { return sqlite3_column_int64(statement_, column); }

double SqlRow::real(int column) const { return sqlite3_column_double(statement_, column); }

std::optional<double> SqlRow::optionalReal(int column) const {
  return sqlite3_column_type(statement_, column) == SQLITE_NULL ? std::nullopt : std::optional(real(column));
}

std::string SqlRow::text(int column) const {
  const auto* characters = reinterpret_cast<const char*>(sqlite3_column_text(statement_, column));
  return characters == nullptr ? std::string()
                               : std::string(characters, sqlite3_column_bytes(statement_, column));
}

SqlConnection::SqlConnection(const std::filesystem::path& file, bool create, const char* kind)
    : file_(file), kind_(kind), connection_(nullptr, Closer()) {
  if (file.empty()) {
    throw UserError("no {} was named", kind);
  }
  if (create) {
    requireWritableDatabase(file);
  }
  // An absolute path cannot be taken for ":memory:" or a URI. Readers too ask for write access, and go
  // without where the file is protected: only with it can SQLite undo the half-commit of a killed writer.
  open(absolute(file), SQLITE_OPEN_READWRITE | (create ? SQLITE_OPEN_CREATE : 0));
  const bool mayWrite = sqlite3_db_readonly(connection_.get(), "main") == 0 &&
                        access(canonical(file).parent_path().c_str(), W_OK) == 0;
  if (mayWrite || !asksForLog(connection_.get())) {
    return;
  }
  // A copy of a file that was in use asks for a log and its index. A protected folder cannot take them, and
  // beside a protected file they would stay, with its mode, in the way of later writers. While either is
  // missing nobody is writing, so the file is read with no locks, and any index is in this process's memory.
  if (!hasJournal(file)) {
    open(uriOf(file) + "?immutable=1", SQLITE_OPEN_READONLY | SQLITE_OPEN_URI);
  } else if (!exists(companionOf(file, "-shm"))) {
    open(uriOf(file) + "?vfs=unix-none", SQLITE_OPEN_READONLY | SQLITE_OPEN_URI);
    run("PRAGMA locking_mode = EXCLUSIVE");
  }
}

void SqlConnection::open(const std::string& name, int flags) {
  sqlite3* connection = nullptr;
  const int status = sqlite3_open_v2(name.c_str(), &connection, flags, nullptr);
  connection_.reset(connection);
  if (status == SQLITE_CANTOPEN) {
    std::error_code ignored;
    const int reason =
        std::filesystem::is_directory(file_, ignored) ? EISDIR : sqlite3_system_errno(connection);
    throw UserError("cannot open the {} '{}': {}", kind_, file_.string(),
                    std::generic_category().message(reason));
  }
  check(status);
  check(sqlite3_busy_timeout(connection, kBusyMilliseconds));
  // Closing must not fold another program's write-ahead log into its file.
  check(sqlite3_db_config(connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr));
}

void SqlConnection::Closer::operator()(sqlite3* connection) const {
  if (foldsLog && sqlite3_db_readonly(connection, "main") == 0) {
    // This fails while another connection is open or the disk is full; the log then stays for the next.
    sqlite3_busy_timeout(connection, 0);
    sqlite3_db_config(connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);
    sqlite3_exec(connection, "PRAGMA query_only = OFF; PRAGMA journal_mode = DELETE", nullptr, nullptr,
                 nullptr);
  }
  sqlite3_close(connection);
}

void SqlConnection::foldLogOnClose() { connection_.get_deleter().foldsLog = true; }

void SqlConnection::moveIntoMemory() {
  const auto onDisk = std::exchange(connection_, {nullptr, Closer()});
  open(":memory:", SQLITE_OPEN_READWRITE);
  sqlite3_backup* copying = sqlite3_backup_init(connection_.get(), "main", onDisk.get(), "main");
  if (copying == nullptr) {
    check(sqlite3_errcode(connection_.get()));
  }
  const int status = sqlite3_backup_step(copying, /*nPage=*/-1);
  sqlite3_backup_finish(copying);
  check(status);
}

void SqlConnection::requireWhole() const {
  snapshot([&] {
    const int64_t bytes = queryInteger("PRAGMA page_count") * queryInteger("PRAGMA page_size");
    // The last pages may be in the log alone, and then only reading them all tells.
    if (std::cmp_less(file_size(file_), bytes) &&
        (!hasJournal(file_) || queryInteger("SELECT quick_check = 'ok' FROM pragma_quick_check(1)") == 0)) {
      refuseAsDamaged();
    }
  });
}

void SqlConnection::chooseJournal() {
  // The read opens the log, which keeps a connection that closes from changing the mode back.
  const char* script = isOnLocalDisk(file_)
                           ? "PRAGMA journal_mode = WAL; PRAGMA user_version; PRAGMA synchronous = NORMAL"
                           : "PRAGMA journal_mode = DELETE";
  // A change of mode does not wait for others by itself. Two that hold a log open would each keep the other
  // from leaving it, so a connection lets go of the file while it pauses.
  const Stopwatch clock;
  int status = SQLITE_OK;
  while ((status = sqlite3_exec(connection_.get(), script, nullptr, nullptr, nullptr)) == SQLITE_BUSY &&
         clock.seconds() * 1000 < kBusyMilliseconds) {
    open(absolute(file_), SQLITE_OPEN_READWRITE);
    uint8_t random = 0;
    sqlite3_randomness(1, &random);
    sqlite3_sleep(1 + random % kLongestPauseMilliseconds);
  }
  check(status);
}

void SqlConnection::checkpoint() const {
  sqlite3_busy_timeout(connection_.get(), kCheckpointMilliseconds);
  // Whatever it cannot copy stays in the log. If the disk is full, a commit will soon say so.
  sqlite3_wal_checkpoint_v2(connection_.get(), nullptr, SQLITE_CHECKPOINT_FULL, nullptr, nullptr);
  sqlite3_busy_timeout(connection_.get(), kBusyMilliseconds);
}

void SqlConnection::refuseAsDamaged() const {
  throw UserError("the {} '{}' is truncated or damaged; if it is a copy, copy it again", kind_,
                  file_.string());
}

void SqlConnection::check(int status) const {
  if (status == SQLITE_NOTADB) {
    throw UserError("'{}' is not a Hone {}", file_.string(), kind_);
  }
  if (isProtected(status)) {
    requireWritableDatabase(file_);
  }
  if (status == SQLITE_CORRUPT) {
    refuseAsDamaged();
  }
  if (status == SQLITE_IOERR || status == SQLITE_FULL) {
    throw UserError("cannot use the {} '{}': {}. Check that its disk has room; what was stored is kept",
                    kind_, file_.string(), sqlite3_errmsg(connection_.get()));
  }
  if (status != SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE) {
    throw UserError("cannot use the {} '{}': {}", kind_, file_.string(), sqlite3_errmsg(connection_.get()));
  }
}

void SqlConnection::runScript(const std::string& statements) const {
  check(sqlite3_exec(connection_.get(), statements.c_str(), nullptr, nullptr, nullptr));
}

void SqlConnection::run(const char* statement, SqlValues values,
                        const std::function<void(const SqlRow&)>& onRow) const {
  sqlite3_stmt* prepared = nullptr;
  check(sqlite3_prepare_v2(connection_.get(), statement, -1, &prepared, nullptr));
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(prepared, sqlite3_finalize);
  int position = 0;
  for (const SqlValue& value : values) {
    check(bindValue(prepared, ++position, value));
  }
  int status = sqlite3_step(prepared);
  for (; status == SQLITE_ROW; status = sqlite3_step(prepared)) {
    if (onRow) {
      onRow(SqlRow(prepared));
    }
  }
  check(status);
}

int64_t SqlConnection::insert(const char* statement, SqlValues values) const {
  run(statement, values);
  return sqlite3_last_insert_rowid(connection_.get());
}

int64_t SqlConnection::queryInteger(const char* statement, SqlValues values) const {
  int64_t result = 0;
  run(statement, values, [&](const SqlRow& row) { result = row.integer(0); });
  return result;
}

void SqlConnection::transaction(const std::function<void()>& body) const {
  // IMMEDIATE waits for other writers now; a read lock that is upgraded later fails without waiting.
  run("BEGIN IMMEDIATE");
  try {
    body();
    run("COMMIT");
  } catch (...) {
    // Its status is of no use: after some errors SQLite has rolled back already.
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

void SqlConnection::snapshot(const std::function<void()>& body) const {
  run("SAVEPOINT snapshot");
  try {
    body();
  } catch (...) {
    sqlite3_exec(connection_.get(), "RELEASE snapshot", nullptr, nullptr, nullptr);
    throw;
  }
  run("RELEASE snapshot");
}

}  // namespace hone
