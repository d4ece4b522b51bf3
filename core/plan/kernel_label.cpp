#include "plan/kernel_label.h"

#include <fmt/core.h>

#include "kernel/text.h"
#include "support/hash.h"

namespace hone {

std::string fingerprintOf(const Kernel& kernel) { return fmt::format("{:016x}", hashText(toText(kernel))); }

}  // namespace hone
