#pragma once

#include <string_view>

#include "target/target.h"

namespace hone {

// Takes "host", "llvm" or "" for this machine, and a CPU's name or "llvm -mcpu=NAME" for another CPU of this
// machine's architecture. Throws UserError otherwise.
Target resolveTarget(std::string_view description);

bool hostCanRun(const Target& target);

// The cores that this process may use.
int usableCores();

}  // namespace hone
