#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "import/model/model_file.h"

namespace hone::onnx_import {

inline constexpr std::string_view kInputTensorsFlag = "--input-tensors";
inline constexpr std::string_view kOutputTensorsFlag = "--output-tensors";

struct NamedTensor {
  std::string name;
  std::optional<DType> type;
};

// What the user gave to one of those flags. An entry is a name or a list with commas, and an input's name may
// have a type after it, as in "ids:i64". Throws UserError if one is not a tensor of the main graph.
std::vector<NamedTensor> tensorsNamed(const ModelFile& file, const std::vector<std::string>& entries,
                                      std::string_view flag);

// Makes inner tensors `inputs` after the file's own, and replaces the outputs. It drops the nodes and the
// file's inputs that those do not need.
void cutModel(ModelFile& file, const std::vector<FileInput>& inputs, std::vector<std::string> outputs);

// Drops the nodes that the outputs do not need, and returns the tensors that they do.
std::unordered_set<std::string> dropUnneededNodes(ModelFile& file);

}  // namespace hone::onnx_import
