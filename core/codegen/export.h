#pragma once

#include <filesystem>
#include <string>

#include "plan/plan.h"
#include "support/progress.h"
#include "target/target.h"

namespace hone {

// Writes the library and its header. Both are finished before either replaces an earlier file.
void exportLibrary(const Plan& plan, const Target& target, const std::string& prefix,
                   const std::filesystem::path& library, const std::filesystem::path& header,
                   const Progress& progress);

}  // namespace hone
