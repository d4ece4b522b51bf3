#include "store/run_lock.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/error.h"

namespace hone {
namespace {

// The lock is on one byte of the database's folder. It cannot be on the file: closing any descriptor of that
// drops the locks that SQLite holds on it in this process. A folder takes only shared locks.
int openFolderOf(const std::filesystem::path& database) {
  std::error_code ignored;
  return open(std::filesystem::canonical(database, ignored).parent_path().c_str(), O_RDONLY | O_CLOEXEC);
}

struct flock byteOf(const std::filesystem::path& database, int64_t run, short kind) {
  constexpr int kRunBits = 24;
  struct stat file = {};
  stat(database.c_str(), &file);
  const uint64_t position = ((file.st_ino << kRunBits) + static_cast<uint64_t>(run)) & (INT64_MAX >> 1);
  return {.l_type = kind, .l_whence = SEEK_SET, .l_start = static_cast<off_t>(position), .l_len = 1};
}

}  // namespace

RunLock::RunLock(const std::filesystem::path& database, int64_t run) {
  if (isHeld(database, run)) {
    throw UserError("run {} of '{}' is still being tuned; stop it first", run, database.string());
  }
  // Where the folder cannot be locked, tuning goes on unmarked.
  folder_ = openFolderOf(database);
  struct flock byte = byteOf(database, run, F_RDLCK);
  fcntl(folder_, F_OFD_SETLK, &byte);
}

RunLock::~RunLock() { close(folder_); }

bool RunLock::isHeld(const std::filesystem::path& database, int64_t run) {
  const int folder = openFolderOf(database);
  struct flock byte = byteOf(database, run, F_WRLCK);
  const bool held = fcntl(folder, F_OFD_GETLK, &byte) == 0 && byte.l_type != F_UNLCK;
  close(folder);
  return held;
}

}  // namespace hone
