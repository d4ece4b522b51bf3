#pragma once

#include <vector>

#include "import/onnx/import.h"
#include "import/onnx/model_file.h"

namespace hone::onnx_import {

// The type of each input, with `given` shapes in place of the file's. Throws UserError if one of those fits
// no input, or if a dimension is left without a value.
std::vector<TensorType> inputTypes(const std::vector<FileInput>& inputs, const InputShapes& given);

}  // namespace hone::onnx_import
