#include "import/convert/converter.h"

#include <unordered_map>

namespace hone::onnx_import {
namespace {

std::unordered_map<std::string_view, Converter> allConverters() {
  std::unordered_map<std::string_view, Converter> converters;
  for (auto family :
       {mathConverters,         shapeConverters,     movementConverters,      resizeConverters,
        windowConverters,       reductionConverters, normalizationConverters, einsumConverters,
        quantizationConverters, signalConverters,    indexingConverters,      selectionConverters,
        samplingConverters,     attentionConverters, controlConverters,       recurrentConverters,
        randomConverters,       sequenceConverters,  ortMathConverters,       ortNormalizationConverters,
        ortAttentionConverters}) {
    for (const Converter& converter : family()) {
      converters.emplace(converter.op, converter);
    }
  }
  return converters;
}

}  // namespace

const Converter* findConverter(std::string_view op) {
  static const auto kConverters = allConverters();
  const auto found = kConverters.find(op);
  return found == kConverters.end() ? nullptr : &found->second;
}

std::vector<std::string> convertedOperators() {
  std::vector<std::string> names;
  for (const auto& [op, converter] : allConverters()) {
    names.emplace_back(op);
  }
  return names;
}

}  // namespace hone::onnx_import
