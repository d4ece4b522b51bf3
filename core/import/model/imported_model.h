#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graph/graph.h"
#include "graph/metadata.h"
#include "support/error.h"

namespace hone {

namespace onnx_import {
struct FileInput;
}

// By an input's name. As the user gives them, a key may also be a dimension's name, with one size, or be
// empty, for a model's only input.
using InputShapes = std::map<std::string, std::vector<int64_t>>;

// Reads "a:[1,3,224,224] b:1x8 batch=4", or a shape alone.
InputShapes parseInputShapes(std::string_view text);

// A real input. It gives the typical shapes where ImportOptions has none.
struct TypicalSample {
  std::string name;
  // It gets the inputs with their fixed sizes, and returns the shapes by name.
  std::function<InputShapes(const std::vector<onnx_import::FileInput>&)> shapesFor;
};

struct ImportOptions {
  InputShapes inputShapes;                 // Fixed sizes.
  InputShapes typicalShapes;               // What to tune for, where a dimension stays open.
  std::vector<std::string> outputTensors;  // Unless empty, these replace the model's outputs.
  std::vector<std::string> inputTensors;   // Inner tensors that become inputs.
  std::optional<TypicalSample> sample;
};

// A model's graph assumes that open dimensions which meet in broadcasting, or share a name, are equal, and
// checks it. This one assumes nothing, and takes over a run in which a check of the other fails. Its inputs
// and outputs have the same ranks, and its symbols are its own.
struct Fallback {
  Graph graph;
  std::map<std::string, std::string> dimensionNames;
};

struct ImportedModel {
  Graph graph;
  // By node id: the modules that the exporter says the node lies in, outermost first, as in "layer1/0/conv1".
  std::vector<std::string> scopes;
  std::map<std::string, std::string> dimensionNames;  // By symbol: what the file calls it, if anything.
  std::map<NodeId, std::string>
      tensorNames;            // For the main graph: the first of the file's tensors that a node is.
  InputShapes typicalShapes;  // Those that were given, by input.
  std::shared_ptr<const Fallback> fallback;  // Null if `graph` serves every run.
  ModelMetadata metadata;
};

// A model with operators that Hone lacks.
class UnsupportedModel : public UserError {
 public:
  UnsupportedModel(const std::string& message, std::shared_ptr<const ImportedModel> partial)
      : UserError("{}", message), partial_(std::move(partial)) {}

  // To show, not to run. Those operators are Unsupported nodes, with the attribute "op". So is what
  // depends on them, whose types are unknown; it has the attribute "blocked" too.
  const ImportedModel& partial() const { return *partial_; }
  UnsupportedModel withMessage(const std::string& message) const { return {message, partial_}; }

 private:
  std::shared_ptr<const ImportedModel> partial_;
};

}  // namespace hone
