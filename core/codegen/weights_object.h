#pragma once

#include <filesystem>

#include "plan/plan.h"
#include "support/progress.h"
#include "target/target.h"

namespace hone {

// Writes an ELF object that defines `hone_rt_weights`. Each block is prepared, written and freed in turn, and
// none passes through LLVM, so memory stays near the model's own size.
void writeWeightsObject(const Plan& plan, const Target& target, const std::filesystem::path& file,
                        const Progress& progress);

}  // namespace hone
