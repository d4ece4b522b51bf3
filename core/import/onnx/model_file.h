#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "graph/graph.h"

// An ONNX file as plain data, so that only one source file needs protobuf.
namespace hone::onnx_import {

// Reads a tensor when it is first needed, so that an unused one costs nothing and cannot fail.
using LazyTensor = std::function<Tensor()>;

struct FileNode {
  std::string op;  // Prefixed with its domain, unless that is the default one.
  std::string name;
  std::string scope;                // As ImportedModel::scopes has it.
  std::vector<std::string> inputs;  // An empty name skips an optional input or output.
  std::vector<std::string> outputs;
  Attributes attributes;
  std::map<std::string, LazyTensor> tensorAttributes;

  const std::string& label() const { return name.empty() && !outputs.empty() ? outputs[0] : name; }
};

struct FileInput {
  std::string name;
  DType dtype = DType::Float32;
  std::optional<std::vector<std::variant<int64_t, std::string>>> shape;  // A name stands for an open size.
};

struct ModelFile {
  int64_t opset = 0;              // Of the default domain.
  std::vector<FileInput> inputs;  // Without those that have an initializer.
  std::vector<std::string> outputs;
  std::vector<FileNode> nodes;
  std::unordered_map<std::string, LazyTensor> initializers;
};

// `bytes` are the contents of `file`, beside which external data is looked for. Throws UserError.
ModelFile parseModelFile(std::string bytes, const std::filesystem::path& file);

// For ONNX's TensorProto.DataType. Throws UserError, naming the type, if Hone lacks it.
DType supportedType(int64_t code);

}  // namespace hone::onnx_import
