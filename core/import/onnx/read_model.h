#pragma once

#include <filesystem>
#include <string>

#include "import/model/model_file.h"

namespace hone::onnx_import {

// Throws UserError, naming the file, if it is unreadable, too large, or in another framework's format.
std::string readModelBytes(const std::filesystem::path& file);

// `bytes` are the contents of `file`, beside which external data is looked for. The model's own functions are
// inlined. Throws UserError.
ModelFile parseModelFile(std::string bytes, const std::filesystem::path& file);

}  // namespace hone::onnx_import
