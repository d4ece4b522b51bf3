#include "import/onnx/converter.h"

namespace hone::onnx_import {

std::vector<Converter> einsumConverters() { return {}; }

}  // namespace hone::onnx_import
