#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "kernel/tensor.h"

namespace hone::onnx_import {

// Reads the tensor that `entries` (location, offset, length) point to. Throws UserError if that is missing,
// too short, or outside the model's folder.
Tensor readExternalData(const std::filesystem::path& model, const std::map<std::string, std::string>& entries,
                        const TensorType& type);

// The first few kilobytes, or nothing if the file cannot be read.
std::string readHead(const std::filesystem::path& file);

// What a clone holds in place of a large file until Git LFS has fetched it.
inline bool isGitLfsPointer(std::string_view head) { return head.starts_with("version https://git-lfs"); }

}  // namespace hone::onnx_import
