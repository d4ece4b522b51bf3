#pragma once

#include <string>
#include <vector>

namespace hone {

// Each list is in alphabetical order.
struct OperatorSupport {
  std::vector<std::string> converted;
  std::vector<std::string> throughFunctions;  // By ONNX's own definition in terms of other operators.
  std::vector<std::string> unsupported;       // Like those above, of ONNX's default domain.
  std::vector<std::string> ofOnnxRuntime;     // Supported, and no part of ONNX.
};

OperatorSupport supportedOperators();

}  // namespace hone
