#include "import/onnx/converter.h"

namespace hone::onnx_import {

std::vector<Converter> controlConverters() { return {}; }

}  // namespace hone::onnx_import
