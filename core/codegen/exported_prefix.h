#pragma once

#include <filesystem>
#include <string>

namespace hone {

// The prefix of an exported library's functions, read without loading it. Throws UserError if the file is
// missing, cut short (loading it could crash) or not one of Hone's.
std::string exportedPrefix(const std::filesystem::path& library);

}  // namespace hone
