#include "import/onnx/converter.h"

namespace hone::onnx_import {

std::vector<Converter> samplingConverters() { return {}; }

}  // namespace hone::onnx_import
