#include "import/onnx/converter.h"

namespace hone::onnx_import {

std::vector<Converter> reductionConverters() { return {}; }

}  // namespace hone::onnx_import
