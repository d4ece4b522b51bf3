#pragma once

#include "lower/lower.h"

namespace hone {

// Lowers a kernel that packs or transforms weights (ArgumentSource::preparation), for a CPU.
LoweredKernel lowerPreparation(const Kernel& preparation, const Target& target);

}  // namespace hone
