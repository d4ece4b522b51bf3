#pragma once

#include <string_view>

namespace hone {

// core/runtime as a static library, carried inside Hone so that exporting needs no installed file.
std::string_view runtimeArchive();

}  // namespace hone
