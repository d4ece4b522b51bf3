#include "import/onnx/converter.h"

namespace hone::onnx_import {

std::vector<Converter> recurrentConverters() { return {}; }

}  // namespace hone::onnx_import
