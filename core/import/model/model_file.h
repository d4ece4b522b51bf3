#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "graph/graph.h"
#include "graph/metadata.h"

// An ONNX file as plain data, so that converters need no protobuf.
namespace hone::onnx_import {

// Reads a tensor when it is first needed, so that an unused one costs nothing and cannot fail.
using LazyTensor = std::function<Tensor()>;

inline constexpr int64_t kOldestOpset = 1;
inline constexpr int64_t kNewestOpset = 29;
inline constexpr size_t kMostNodes = 1'000'000;  // With those of subgraphs and of inlined functions.
inline constexpr int kMostNesting = 30;          // Of subgraphs in subgraphs, and of functions in functions.

struct ModelFile;
struct NodeSource;

struct FileNode {
  std::string op;  // Prefixed with its domain, unless that is the default one.
  std::string name;
  std::string scope;                // As ImportedModel::scopes has it.
  std::vector<std::string> inputs;  // An empty name skips an optional input or output.
  std::vector<std::string> outputs;
  Attributes attributes;  // A list of strings is one string, with commas between them.
  std::map<std::string, LazyTensor> tensorAttributes;
  std::map<std::string, std::shared_ptr<const ModelFile>> subgraphs;  // By attribute.
  std::vector<std::string> captures;  // What those read from outside, at any depth; each once.
  std::shared_ptr<const NodeSource> source;
  bool definesOperator = false;  // It comes from ONNX's definition of an operator, and not from the file.

  const std::string& label() const { return name.empty() && !outputs.empty() ? outputs[0] : name; }
};

struct FileInput {
  std::string name;
  DType dtype = DType::Float32;
  std::optional<std::vector<std::variant<int64_t, std::string>>> shape;  // A name stands for an open size.
};

// The model's graph, a subgraph or a function's body. Of a subgraph's inputs only the names are read.
struct ModelFile {
  int64_t opset = 0;              // Of the default domain.
  std::vector<FileInput> inputs;  // Without those that have an initializer.
  std::vector<std::string> outputs;
  std::vector<FileNode> nodes;
  std::unordered_map<std::string, LazyTensor> initializers;
  std::vector<std::string> captures;  // Tensors that it reads or yields but does not define; each once.
  std::unordered_map<std::string, double> weightSizes;  // The elements of initializers and of Constant nodes.

  // These are only of the model's own graph.
  std::vector<std::string> droppedInputs;          // Those that a cut has left unread.
  std::map<std::string, std::string> inputFaults;  // Why an input's type is refused, unless a cut drops it.
  std::unordered_map<std::string, FileInput>
      declaredTensors;  // Other tensors, as inputs of the declared types.
  ModelMetadata metadata;
};

// For ONNX's TensorProto.DataType. Throws UserError, naming the type, if Hone lacks it.
DType supportedType(int64_t code);

}  // namespace hone::onnx_import
