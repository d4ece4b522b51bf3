#pragma once

#include <map>
#include <string>
#include <vector>

#include "import/model/model_file.h"

namespace hone::onnx_import {

// By operator, the labels of the nodes that have neither a converter nor a function body, subgraphs included.
using UnsupportedOperators = std::map<std::string, std::vector<std::string>>;
UnsupportedOperators findUnsupportedOperators(const ModelFile& file);
UnsupportedOperators findUnsupportedOperators(const FileNode& node, int64_t opset);

// Throws one UserError that lists them all, and says where the model could be cut, if that is worth it.
void refuseUnsupportedOperators(const ModelFile& file);

}  // namespace hone::onnx_import
