#pragma once

#include <stdexcept>

#include "measure/child_process.h"
#include "runtime/runner/protocol.h"
#include "target/target.h"

namespace hone {

inline constexpr double kSecondsToConnect = 120;  // A cluster may queue the job first.

// After it, the runner is of no more use.
struct RunnerFault : std::runtime_error {
  RunnerFault(std::string_view kind, const std::string& detail) : std::runtime_error(detail), failure(kind) {}

  std::string_view failure;  // A crash of the candidate's, or the runner's loss.
};

// A hone-runner at the far end of a command. Any call may throw RunnerFault or Cancelled.
class Runner {
 public:
  struct Answer {
    int64_t size = 0;
    std::string bytes;
  };

  explicit Runner(const std::string& command, std::function<bool()> shouldStop = {});

  Architecture architecture() const { return architecture_; }
  int cores() const { return cores_; }

  // Throws UserError if the runner refuses.
  Answer ask(hone_message message, std::string_view bytes = {});

 private:
  std::string exchange(std::string_view request, const std::function<bool(std::string_view)>& isWhole,
                       double timeoutSeconds);

  ChildProcess process_;
  std::function<bool()> shouldStop_;
  Architecture architecture_ = Architecture::X86_64;
  int cores_ = 1;
};

}  // namespace hone
