#pragma once

#include "import/onnx/import.h"

namespace hone {

// A Darknet network. Its input is "image", and its outputs are those of its yolo layers, or else its last
// layer's. Layer N's result is the tensor "layerN". Empty `weights` are the .weights file beside `config`.
// Throws UserError, naming the file and the line.
ImportedModel importDarknet(const std::filesystem::path& config, std::filesystem::path weights,
                            const ImportOptions& options);

inline std::filesystem::path weightsBeside(std::filesystem::path config) {
  return config.replace_extension(".weights");
}

}  // namespace hone
