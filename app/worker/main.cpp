// hone-worker: builds, checks and times schedules for the tuner, which starts it. See measure/protocol.h.

#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <iostream>
#include <optional>
#include <string>

#include "measure/testbed.h"

int main(int argc, char** /*argv*/) {
  if (argc > 1 || isatty(STDIN_FILENO) != 0) {
    std::cerr << "hone-worker is started by `hone tune` and hone-studio; it has no options.\n";
    return 1;
  }
  // A hanging candidate must not outlive the tuner, nor a crashing one leave a core file.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit noCoreFiles{};
  setrlimit(RLIMIT_CORE, &noCoreFiles);

  std::ios::sync_with_stdio(false);
  try {
    std::optional<hone::Testbed> testbed;
    for (std::string line; std::getline(std::cin, line);) {
      const hone::Request request = hone::decodeRequest(line);
      if (!testbed) {
        testbed.emplace(request.setup);
      }
      std::cout << hone::encode(testbed->serve(request)) << '\n' << std::flush;
    }
  } catch (const std::exception& error) {
    std::cerr << "hone-worker: " << error.what() << '\n';
    return 2;
  }
  return 0;
}
