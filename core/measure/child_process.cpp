#include "measure/child_process.h"

#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <system_error>

#include "support/error.h"
#include "support/progress.h"

namespace hone {
namespace {

constexpr int kPollMilliseconds = 50;
constexpr int kGraceMilliseconds = 500;
constexpr off_t kErrorBytes = 400;

// Returns 0 or the system's error number.
int spawn(std::vector<std::string>& command, int channel, int errors, pid_t& id) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, channel, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, channel, STDOUT_FILENO);
  if (errors >= 0) {
    posix_spawn_file_actions_adddup2(&files, errors, STDERR_FILENO);
  }

  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setpgroup(&attributes, 0);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);

  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(), [](std::string& word) { return word.data(); });
  const int error = posix_spawn(&id, arguments[0], &files, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

std::string describeEnd(int status) {
  if (WIFSIGNALED(status)) {
    return fmt::format("ended by signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
  }
  return fmt::format("exited with status {}", WEXITSTATUS(status));
}

bool isPassingError(ssize_t result) { return result < 0 && (errno == EAGAIN || errno == EINTR); }

}  // namespace

ChildProcess::ChildProcess(std::vector<std::string> command, bool keepsErrors)
    : errors_(keepsErrors ? memfd_create("errors", MFD_CLOEXEC) : -1) {
  // A socket rather than two pipes: writing to it can be told not to raise SIGPIPE.
  std::array<int, 2> ends{};
  int error = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0 ? 0 : errno;
  if (error == 0) {
    error = spawn(command, ends[1], errors_, id_);
    close(ends[1]);
    socket_ = ends[0];
  }
  if (error != 0) {
    close(socket_);
    close(errors_);
    throw UserError("cannot start '{}': {}", command[0], std::generic_category().message(error));
  }
}

ChildProcess::~ChildProcess() {
  // A killed srun would leave its job running, so a command first gets to end by itself, and then on request.
  const auto endsSoon = [this] {
    pollfd watched{.fd = socket_, .events = POLLRDHUP};
    return poll(&watched, 1, kGraceMilliseconds) > 0;
  };
  if (errors_ >= 0 && id_ != 0 && shutdown(socket_, SHUT_WR) == 0 && !endsSoon()) {
    kill(-id_, SIGTERM);
    endsSoon();
  }
  killAndWait();
  close(socket_);
  close(errors_);
}

std::string ChildProcess::lastErrors() const {
  std::string text(kErrorBytes, 0);
  const off_t start = std::max<off_t>(lseek(errors_, 0, SEEK_END) - kErrorBytes, 0);
  text.resize(std::max<ssize_t>(pread(errors_, text.data(), text.size(), start), 0));
  text.erase(text.find_last_not_of("\r\n") + 1);
  return text.empty() ? text : ", saying: " + text;
}

int ChildProcess::killAndWait() {
  int status = 0;
  if (id_ != 0) {
    kill(-id_, SIGKILL);
    while (isPassingError(waitpid(id_, &status, 0))) {
    }
    id_ = 0;
  }
  return status;
}

ChildProcess::Reply ChildProcess::exchange(std::string_view line, double timeoutSeconds,
                                           const std::function<bool()>& shouldStop) {
  const auto endsLine = [](std::string_view answer) { return answer.ends_with('\n'); };
  return exchangeBytes(std::string(line) + '\n', endsLine, timeoutSeconds, shouldStop);
}

ChildProcess::Reply ChildProcess::exchangeBytes(std::string_view unsent,
                                                const std::function<bool(std::string_view)>& isWhole,
                                                double timeoutSeconds,
                                                const std::function<bool()>& shouldStop) {
  std::string answer;
  const Stopwatch clock;
  while (!isWhole(answer)) {
    if (shouldStop && shouldStop()) {
      throw Cancelled();
    }
    pollfd watched{.fd = socket_, .events = static_cast<short>(unsent.empty() ? POLLIN : POLLOUT)};
    if (poll(&watched, 1, kPollMilliseconds) <= 0) {
      if (clock.seconds() > timeoutSeconds) {
        return {Outcome::TimedOut, lastErrors()};
      }
      continue;
    }

    std::array<char, 4096> received{};
    const ssize_t count = unsent.empty()
                              ? recv(socket_, received.data(), received.size(), MSG_DONTWAIT)
                              : send(socket_, unsent.data(), unsent.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (isPassingError(count)) {
      continue;
    }
    if (count <= 0) {
      // A process that is already exiting keeps its own status when it is killed.
      const std::string end = describeEnd(killAndWait());
      return {Outcome::Ended, end + lastErrors()};
    }
    if (unsent.empty()) {
      answer.append(received.data(), count);
    } else {
      unsent.remove_prefix(count);
    }
  }
  answer.pop_back();
  return {Outcome::Answered, std::move(answer)};
}

}  // namespace hone
