#include "driver/options/shared_fields.h"

#include "runtime/thread_limit.h"

namespace hone {

Field targetField(std::string& target) {
  return {
      .name = "target",
      .member = &target,
      .flag = "--target",
      .valueName = "NAME",
      .help = Field::tr("host is this machine. LLVM's name for any x86-64 or AArch64 CPU also works, and so "
                        "do cuda and opencl"),
      .label = Field::tr("Target"),
      .suggestions = {"host", "x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4", "skylake", "icelake-server",
                      "znver3", "znver4", "aarch64", "cortex-a53", "cortex-a72", "cortex-a76", "neoverse-n1",
                      "neoverse-v1", "cuda", "opencl"}};
}

Field threadsField(int& threads, const char* help) {
  return {.name = "threads",
          .member = &threads,
          .flag = "--threads",
          .valueName = "N",
          .help = help,
          .label = Field::tr("Threads"),
          .unset = Field::tr("Every core"),
          .range = {.most = static_cast<int>(kHoneMostThreads)},
          .inRun = Field::InRun::Apart};
}

Field librarySizeField(int64_t& bytes) {
  return {
      .name = "max_library_bytes",
      .member = &bytes,
      .flag = "--max-library-size",
      .valueName = "SIZE",
      .help = Field::tr("Keep the library's file, and the weights that it prepares in memory, within this "
                        "size, by passing over algorithms that enlarge the weights"),
      .label = Field::tr("Size limit"),
      .unset = Field::tr("No limit"),
      .unit = Field::Unit::Bytes,
      .decimals = 2};
}

}  // namespace hone
