#include "import/onnx/converter.h"

namespace hone::onnx_import {

std::vector<Converter> signalConverters() { return {}; }

}  // namespace hone::onnx_import
