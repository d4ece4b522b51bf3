#pragma once

#include <filesystem>
#include <string_view>

namespace hone {

// As writeFile, but a failure leaves an earlier file whole.
void replaceFile(const std::filesystem::path& path, std::string_view bytes);

// Throws UserError if `path` is a folder or a device, which a rename must not replace.
void requireReplaceable(const std::filesystem::path& path);

}  // namespace hone
