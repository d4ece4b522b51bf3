#pragma once

#include <string>
#include <vector>

#include "import/model/model_file.h"

// The operators of the domain com.microsoft that ONNX Runtime's quantiser writes. Each is a float operator
// between DequantizeLinear and QuantizeLinear, and is imported as that.
namespace hone::onnx_import {

std::vector<std::string> quantizedOperators();
bool isQuantizedOperator(const std::string& op);

// The nodes that stand for `node`, at the result's own opset. Throws UserError if it is malformed.
ModelFile quantizedOperatorBody(const FileNode& node);

}  // namespace hone::onnx_import
