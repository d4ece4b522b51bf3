#pragma once

#include <cstdint>
#include <filesystem>

namespace hone {

// Marks a run as being written for as long as it lives. The kernel drops the mark when the process dies,
// however it dies. Take it inside a write transaction, so that two processes cannot both find a run free.
class RunLock {
 public:
  // Throws UserError if another holds it.
  RunLock(const std::filesystem::path& database, int64_t run);
  ~RunLock();
  RunLock(const RunLock&) = delete;
  RunLock& operator=(const RunLock&) = delete;

  static bool isHeld(const std::filesystem::path& database, int64_t run);

 private:
  int folder_;
};

}  // namespace hone
