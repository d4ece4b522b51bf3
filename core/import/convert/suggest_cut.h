#pragma once

#include <string>

#include "import/model/model_file.h"

namespace hone::onnx_import {

// Where to cut a model that has unsupported operators, in lines that each start with a line break. It is
// empty unless a cut keeps most of the model's work.
std::string suggestCut(const ModelFile& file);

}  // namespace hone::onnx_import
