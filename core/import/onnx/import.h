#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "graph/graph.h"

namespace hone {

using InputShapes = std::map<std::string, std::vector<int64_t>>;

// Reads "a:[1,3,224,224] b:[1]".
InputShapes parseInputShapes(std::string_view text);

struct ImportOptions {
  InputShapes inputShapes;                 // Fixed sizes.
  InputShapes typicalShapes;               // What to tune for, where a dimension stays open.
  std::vector<std::string> outputTensors;  // Unless empty, these replace the model's outputs.
};

// Throws UserError, naming the file, the node, the reason and what to do.
Graph importOnnx(const std::filesystem::path& file, const InputShapes& inputShapes = {});

struct ImportedModel {
  Graph graph;
  // By node id: the modules that the exporter says the node lies in, outermost first, as in "layer1/0/conv1".
  std::vector<std::string> scopes;
  std::map<std::string, std::string> dimensionNames;  // By symbol: what the file calls it, if anything.
};

ImportedModel importOnnxWithScopes(const std::filesystem::path& file, const InputShapes& inputShapes = {});

}  // namespace hone
