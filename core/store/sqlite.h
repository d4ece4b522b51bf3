#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

struct sqlite3;
struct sqlite3_stmt;

namespace hone {

using SqlValue = std::variant<std::monostate, int64_t, double, std::string_view>;
using SqlValues = std::initializer_list<SqlValue>;

template <typename T>
SqlValue orNull(const std::optional<T>& value) {
  return value ? SqlValue(*value) : SqlValue();
}

// The current row of a query.
class SqlRow {
 public:
  explicit SqlRow(sqlite3_stmt* statement) : statement_(statement) {}

  int64_t integer(int column) const;
  double real(int column) const;
  std::optional<double> optionalReal(int column) const;
  std::string text(int column) const;

 private:
  sqlite3_stmt* statement_;
};

// Throws UserError, with the real cause, if the file or the journal beside it cannot be written.
void requireWritableDatabase(const std::filesystem::path& file);

// A connection to an SQLite file. Values reach it only as bound parameters. A file that cannot be read or
// written is a UserError that names it.
class SqlConnection {
 public:
  // `kind` is what messages call the file.
  SqlConnection(const std::filesystem::path& file, bool create, const char* kind = "tuning database");

  void runScript(const std::string& statements) const;
  void run(const char* statement, SqlValues values = {},
           const std::function<void(const SqlRow&)>& onRow = {}) const;
  int64_t insert(const char* statement, SqlValues values) const;  // Returns the new row's id.
  int64_t queryInteger(const char* statement, SqlValues values = {}) const;
  // Commits what `body` does, or nothing if it throws.
  void transaction(const std::function<void()>& body) const;
  // What `body` reads is all from one moment. It may nest.
  void snapshot(const std::function<void()>& body) const;

  // From now on the connection is to a copy in memory, and the file is closed.
  void moveIntoMemory();

  // Throws UserError if the file has lost its end, which SQLite notices only by whole pages.
  void requireWhole() const;

  // On a local disk, a write-ahead log: a commit then waits for no disk and no reader, yet survives the death
  // of the process. That needs memory which all users of the file share, so elsewhere it is a rollback
  // journal. Settings of the connection may be lost.
  void chooseJournal();
  // Copies the log into the file, which then holds every commit by itself. It gives up after a short wait for
  // readers.
  void checkpoint() const;
  // The last connection to close then makes the database a single file again, which can be copied, and read
  // from a protected folder. Only for a file that is known to be ours.
  void foldLogOnClose();

  const std::filesystem::path& file() const { return file_; }

 private:
  struct Closer {
    bool foldsLog = false;
    void operator()(sqlite3* connection) const;
  };

  void open(const std::string& name, int flags);
  void check(int status) const;
  [[noreturn]] void refuseAsDamaged() const;

  std::filesystem::path file_;
  const char* kind_;
  std::unique_ptr<sqlite3, Closer> connection_;
};

}  // namespace hone
