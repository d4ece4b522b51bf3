#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "import/model/imported_model.h"
#include "import/model/model_file.h"

// Shapes as people write them.
namespace hone::onnx_import {

// In InputShapes, where it is written "?" or "-1": the dimension stays open, whatever the file says.
constexpr int64_t kOpenDimension = -1;

// Reads "[1,3,224]", "(1, 3, 224)", "1x3x224" or "1 3 224". Throws UserError with the reason alone.
std::vector<int64_t> parseShape(std::string_view text);

// The name that any dimension has, beside the file's own: "image.shape[0]".
std::string nameByPosition(std::string_view input, size_t axis);

// The same shapes, each under an input's name. A key that names nothing stays, for the caller to refuse.
// Throws UserError, naming `flag`, if a shape with no name could be that of several inputs.
InputShapes shapesByInput(const InputShapes& given, const std::vector<FileInput>& inputs,
                          std::string_view flag);

// The inputs as the model will have them. `fixed` goes by input.
std::vector<FileInput> withFixedShapes(std::vector<FileInput> inputs, const InputShapes& fixed);

}  // namespace hone::onnx_import
