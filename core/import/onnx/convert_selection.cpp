#include "import/onnx/converter.h"

namespace hone::onnx_import {

std::vector<Converter> selectionConverters() { return {}; }

}  // namespace hone::onnx_import
