#include "ops/half_precision.h"

#include "graph/control.h"
#include "ops/operator.h"

namespace hone {
namespace {

constexpr const char* kImplicitAttribute = "implicit";

}  // namespace

DType widened(DType type) { return isHalfFloat(type) ? DType::Float32 : type; }

Node widened(Node node) {
  for (const char* name : {"to", "dtype"}) {
    if (isHalfFloat(node.type.dtype) && node.attributes.contains(name)) {
      node.attributes[name] = std::string(nameOf(DType::Float32));
    }
  }
  node.type.dtype = widened(node.type.dtype);
  if (isControl(node)) {
    for (TensorType& result : node.control().resultTypes) {
      result.dtype = widened(result.dtype);
    }
  }
  return node;
}

Attributes implicitCastTo(DType type) { return {{"to", std::string(nameOf(type))}, {kImplicitAttribute, 1}}; }

bool isImplicitWidening(const Node& node) {
  return node.type.dtype == DType::Float32 && node.attributes.contains(kImplicitAttribute);
}

}  // namespace hone
