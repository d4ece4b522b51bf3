#include "import/onnx/converter.h"

namespace hone::onnx_import {

std::vector<Converter> normalizationConverters() { return {}; }

}  // namespace hone::onnx_import
