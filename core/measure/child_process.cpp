#include "measure/child_process.h"

#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <system_error>

#include "support/error.h"
#include "support/progress.h"

namespace hone {
namespace {

constexpr int kPollMilliseconds = 50;

// Returns 0 or the system's error number.
int spawn(std::string program, int channel, pid_t& id) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, channel, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, channel, STDOUT_FILENO);

  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setpgroup(&attributes, 0);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);

  const std::array<char*, 2> arguments = {program.data(), nullptr};
  const int error = posix_spawn(&id, program.c_str(), &files, &attributes, arguments.data(), environ);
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

ChildProcess::ChildProcess(const std::filesystem::path& program) {
  // A socket rather than two pipes: writing to it can be told not to raise SIGPIPE.
  std::array<int, 2> ends{};
  int error = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0 ? 0 : errno;
  if (error == 0) {
    error = spawn(program.string(), ends[1], id_);
    close(ends[1]);
    socket_ = ends[0];
  }
  if (error != 0) {
    close(socket_);
    throw UserError("cannot start '{}': {}", program.string(), std::generic_category().message(error));
  }
}

ChildProcess::~ChildProcess() {
  killAndWait();
  close(socket_);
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
  const std::string request = std::string(line) + '\n';
  std::string_view unsent = request;
  std::string answer;
  const Stopwatch clock;
  while (!answer.ends_with('\n')) {
    if (shouldStop && shouldStop()) {
      throw Cancelled();
    }
    pollfd watched{.fd = socket_, .events = static_cast<short>(unsent.empty() ? POLLIN : POLLOUT)};
    if (poll(&watched, 1, kPollMilliseconds) <= 0) {
      if (clock.seconds() > timeoutSeconds) {
        return {Outcome::TimedOut, {}};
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
      return {Outcome::Ended, describeEnd(killAndWait())};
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
