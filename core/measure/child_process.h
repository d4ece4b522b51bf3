#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace hone {

// A program that answers each line on its standard input with one on its standard output. It has its own
// process group, so a terminal's Ctrl-C does not reach it, and destruction kills that group.
class ChildProcess {
 public:
  enum class Outcome : uint8_t { Answered, Ended, TimedOut };
  struct Reply {
    Outcome outcome = Outcome::Answered;
    std::string text;  // The answer, or how the program ended.
  };

  explicit ChildProcess(const std::filesystem::path& program);  // UserError if it cannot be started.
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  // Asks `shouldStop` many times a second, and throws Cancelled if it says so. After anything but an answer,
  // the process is of no more use.
  Reply exchange(std::string_view line, double timeoutSeconds, const std::function<bool()>& shouldStop);

 private:
  int killAndWait();  // Returns the wait status.

  pid_t id_ = 0;
  int socket_ = -1;
};

}  // namespace hone
