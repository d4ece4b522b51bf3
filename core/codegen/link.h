#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "target/target.h"

namespace hone {

// Links objects with the runtime into `library`, whose folder also takes the working files. It needs no
// system linker or libraries.
void linkLibrary(const std::vector<std::filesystem::path>& objects, const std::string& prefix,
                 const Target& target, const std::filesystem::path& library);

}  // namespace hone
