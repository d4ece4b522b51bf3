#pragma once

#include <functional>
#include <vector>

#include "ops/node_kernel.h"

namespace hone {

// The elements of a small tensor, row-major, as expressions of symbols in the tensor's type. One that depends
// on the values of the model's inputs is null; the list is empty if nothing is known.
using SymbolicValue = std::vector<Expr>;

// Whether its shape is constant, and it has few enough elements to be a list of sizes.
bool isSmall(const TensorType& type);

SymbolicValue symbolicValueOf(const Tensor& tensor);
// Evaluates the operator's own stages, so it serves every operator.
SymbolicValue evaluateSymbolically(const Node& node, const NodeLookup& lookup,
                                   const std::function<SymbolicValue(NodeId)>& valueOf);

bool isComplete(const SymbolicValue& value, const TensorType& type);
// A null tensor unless every element is a constant.
Tensor asTensor(const SymbolicValue& value, const TensorType& type);
// The attributes of a Shape node that yields a complete value.
Attributes shapeAttributes(const SymbolicValue& value, const TensorType& type);

}  // namespace hone
