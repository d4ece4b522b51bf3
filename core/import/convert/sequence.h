#pragma once

#include <optional>

#include "import/convert/converter.h"

// In the graph a sequence is the handle that runtime/routines/sequences.h describes. An Identity of that
// handle notes what is known of it at compile time. Where that is enough, nothing reads the handle, and the
// routines that made it are dead code. An optional tensor is a sequence of at most one.
namespace hone::onnx_import {

// Longer sequences are left to the run, so that building one step by step stays linear.
constexpr int64_t kMostListed = 256;

// What all the tensors of a sequence have in common.
struct CommonType {
  enum class Kind : uint8_t { NoTensors, OneRank, SeveralRanks };
  static constexpr int64_t kVaries = -1;  // In place of a dimension.

  Kind kind = Kind::NoTensors;
  TensorType type;

  static CommonType of(const TensorType& type) { return {Kind::OneRank, type}; }
  bool operator==(const CommonType& other) const = default;
};

// That of the tensors of both. Throws UserError if their element types differ.
CommonType merged(const CommonType& a, const CommonType& b);

struct Sequence {
  NodeId handle = 0;
  CommonType common;
  Expr length;                     // Null if only the run can tell.
  std::optional<Results> tensors;  // Unset likewise.
  bool isOptional = false;
};

bool isSequence(const Node& node);
// Throws UserError if it is a sequence or an optional. `name` is the file's for it.
void requireTensor(const Node& node, std::string_view name);
std::optional<Sequence> sequenceOf(const Node& node);
NodeId emitSequence(NodeImport& in, const Sequence& sequence);

// `name` follows HONE_SEQUENCE_ROUTINES.
NodeId emitSequenceRoutine(NodeImport& in, std::string_view name, std::vector<NodeId> inputs,
                           const TensorType& type = {DType::Int64, {2}});

Sequence emptySequence(NodeImport& in);
Sequence optionalOf(NodeImport& in, NodeId tensor);
Expr lengthOf(NodeImport& in, const Sequence& sequence);

// A position is an i64 scalar, which these check. Without one they take the end.
Sequence inserted(NodeImport& in, const Sequence& sequence, NodeId tensor,
                  std::optional<NodeId> position = {});
Sequence erased(NodeImport& in, const Sequence& sequence, std::optional<NodeId> position);
NodeId emitTensorAt(NodeImport& in, const Sequence& sequence, NodeId position);
// Side by side along an axis, which is a new one if they are `stacked`.
NodeId emitJoined(NodeImport& in, const Sequence& sequence, int64_t axis, bool stacked);

}  // namespace hone::onnx_import
