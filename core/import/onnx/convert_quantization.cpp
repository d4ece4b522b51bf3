#include "import/onnx/converter.h"

namespace hone::onnx_import {

std::vector<Converter> quantizationConverters() { return {}; }

}  // namespace hone::onnx_import
