#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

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

  // Throws UserError if it cannot be started. With `keepsErrors`, its standard error joins the account of its
  // end.
  explicit ChildProcess(std::vector<std::string> command, bool keepsErrors = false);
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  // Asks `shouldStop` many times a second, and throws Cancelled if it says so. After anything but an answer,
  // the process is of no more use.
  Reply exchange(std::string_view line, double timeoutSeconds, const std::function<bool()>& shouldStop);
  // The same for any bytes. It reads until the answer is whole, and drops its last byte as a line end.
  Reply exchangeBytes(std::string_view unsent, const std::function<bool(std::string_view)>& isWhole,
                      double timeoutSeconds, const std::function<bool()>& shouldStop);

 private:
  std::string lastErrors() const;
  int killAndWait();  // Returns the wait status.

  pid_t id_ = 0;
  int socket_ = -1;
  int errors_ = -1;
};

}  // namespace hone
