#pragma once

#include <functional>
#include <optional>
#include <string>

#include "import/convert/node_import.h"

// Every tensor in a graph has one rank, but that of a Squeeze without axes, or of an If, may differ from run
// to run. Such a node and its readers go into an If, once for each case, as far as the ranks differ.
namespace hone::onnx_import {

// A condition that decides the rank of a node's result. It is thrown while it is undecided.
struct OpenRank {
  Expr condition;             // Of symbols.
  std::optional<bool> usual;  // The case to compile if only one can be. With none, the model is then refused.
  std::string ifTrue;         // The cases in words, such as "its axis 0 is 1".
  std::string ifFalse;
};

// Whether the condition holds in the case that is being imported. Otherwise the converter ends here, and is
// called again for each case.
bool decide(NodeImport& in, OpenRank rank);

// What becomes of a rank that is still open at one of the graph's outputs.
enum class OpenOutputs : uint8_t {
  Refused,   // Only one case is compiled, and a run fails in the other.
  PassedOn,  // To the graph around this one, if that knows the condition's symbols.
};

// Calls `importOne` for each of the file's nodes, after those that it reads, and perhaps several times.
void importInOrder(GraphBuilder& graph, const ModelFile& file, OpenOutputs openOutputs,
                   const std::function<void(const FileNode&)>& importOne);

}  // namespace hone::onnx_import
