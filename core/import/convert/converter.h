#pragma once

#include <string_view>
#include <vector>

#include "import/convert/node_import.h"

namespace hone::onnx_import {

using Results = std::vector<NodeId>;  // One for each output, as far as they are supported.

// Turns every opset's spelling of one ONNX operator into the graph's single form.
struct Converter {
  std::string_view op;
  size_t maxInputs = 1;
  Results (*convert)(NodeImport&) = nullptr;
};

const Converter* findConverter(std::string_view op);
std::vector<std::string> convertedOperators();  // In no order.

// The families, one a file.
std::vector<Converter> mathConverters();
std::vector<Converter> shapeConverters();
std::vector<Converter> movementConverters();
std::vector<Converter> resizeConverters();
std::vector<Converter> reductionConverters();
std::vector<Converter> normalizationConverters();
std::vector<Converter> einsumConverters();
std::vector<Converter> quantizationConverters();
std::vector<Converter> signalConverters();
std::vector<Converter> indexingConverters();
std::vector<Converter> selectionConverters();
std::vector<Converter> samplingConverters();
std::vector<Converter> attentionConverters();
std::vector<Converter> controlConverters();
std::vector<Converter> recurrentConverters();
std::vector<Converter> windowConverters();
std::vector<Converter> randomConverters();
std::vector<Converter> sequenceConverters();
// ONNX Runtime's own operators, which its optimisers write.
std::vector<Converter> ortMathConverters();
std::vector<Converter> ortNormalizationConverters();
std::vector<Converter> ortAttentionConverters();

}  // namespace hone::onnx_import
