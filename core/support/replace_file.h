#pragma once

#include <filesystem>
#include <string_view>

namespace hone {

// As writeFile, but a failure leaves an earlier file whole.
void replaceFile(const std::filesystem::path& path, std::string_view bytes);

}  // namespace hone
