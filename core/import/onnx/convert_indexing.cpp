#include "import/onnx/converter.h"

namespace hone::onnx_import {

std::vector<Converter> indexingConverters() { return {}; }

}  // namespace hone::onnx_import
