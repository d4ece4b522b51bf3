#include "import/onnx/converter.h"

namespace hone::onnx_import {

std::vector<Converter> attentionConverters() { return {}; }

}  // namespace hone::onnx_import
