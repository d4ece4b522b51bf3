#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "kernel/tensor.h"

namespace hone::onnx_import {

// Reads the tensor that `entries` (location, offset, length) point to. Throws UserError if that is missing,
// too short, or outside the model's folder.
Tensor readExternalData(const std::filesystem::path& model, const std::map<std::string, std::string>& entries,
                        const TensorType& type);

}  // namespace hone::onnx_import
