#include "fuzz/fuzz.h"

#include <sys/time.h>

#include <csignal>
#include <cstdint>
#include <cstdlib>

#include "support/error.h"

// libFuzzer's own limits are in wall-clock time, which a busy machine uses up. These are in CPU time.
namespace {

constexpr time_t kMostSecondsAnInput = 30;

void limitInput(time_t seconds) {
  const itimerval timer{.it_value = {.tv_sec = seconds}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int*, char***) {
  std::signal(SIGPROF, [](int) { std::abort(); });
  // `ulimit -t` has run out, and SIGUSR1 asks libFuzzer to finish.
  std::signal(SIGXCPU, [](int) { std::raise(SIGUSR1); });
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  limitInput(kMostSecondsAnInput);
  try {
    hone::fuzz::read({reinterpret_cast<const char*>(data), size});
  } catch (const hone::UserError&) {
  }
  limitInput(0);
  return 0;
}
// NOLINTEND(readability-identifier-naming)
