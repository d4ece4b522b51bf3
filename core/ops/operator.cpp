#include "ops/operator.h"

#include <algorithm>
#include <unordered_map>

namespace hone {
namespace {

std::unordered_map<std::string_view, Operator> allOperators() {
  std::unordered_map<std::string_view, Operator> operators;
  for (auto family :
       {elementWiseOperators, activationOperators, generatorOperators, movementOperators, resizeOperators,
        convolutionOperators, poolOperators, matrixOperators, reductionOperators, normalizationOperators,
        einsumOperators, quantizationOperators, signalOperators, indexingOperators, samplingOperators,
        attentionOperators, randomOperators}) {
    for (const Operator& op : family()) {
      operators.emplace(op.name, op);
    }
  }
  return operators;
}

bool hasTrait(std::string_view name, Trait trait) {
  const Operator* op = findOperator(name);
  return op != nullptr && op->traits.contains(trait);
}

}  // namespace

const Operator* findOperator(std::string_view name) {
  static const auto kOperators = allOperators();
  const auto found = kOperators.find(name);
  return found == kOperators.end() ? nullptr : &found->second;
}

const Operator& operatorOf(const Node& node) {
  const Operator* op = findOperator(node.op);
  if (op == nullptr) {
    throw InternalError("{} is not an operator", node.op);
  }
  return *op;
}

std::span<const NodeId> dataInputs(const Node& node) {
  const Operator* op = findOperator(node.op);
  return std::span(node.inputs)
      .first(std::min(node.inputs.size(), op != nullptr ? op->maxInputs : kAnyCount));
}

std::optional<Fusion> fusionOf(const Node& node) {
  const Operator* op = findOperator(node.op);
  return op != nullptr ? std::optional(op->fusion) : std::nullopt;
}

bool hasTrait(const Node& node, Trait trait) { return hasTrait(node.op, trait); }

Precision precisionOf(const Node& node) {
  return node.attributes.contains(kPrecisionAttribute)
             ? precisionNamed(textOf(node.attributes, kPrecisionAttribute)).value()
             : Precision::Float32;
}

bool kernelHasTrait(const Node& node, Trait trait) {
  return std::ranges::any_of(node.fusedOps(), [&](const std::string& op) { return hasTrait(op, trait); });
}

void requireDomain(std::span<const Operand> operands, Domain domain) {
  const DType type = operands.front().dtype();
  for (const Operand& operand : operands) {
    require(operand.dtype() == type, "its operands must have one type, but are {} and {}", nameOf(type),
            nameOf(operand.dtype()));
  }
  require(domain != Domain::Number || type != DType::Bool, "it needs numbers, not bool");
  require(domain != Domain::Float || isFloat(type), "it needs floats, not {}", nameOf(type));
  require(domain != Domain::Bool || type == DType::Bool, "it needs bool, not {}", nameOf(type));
}

}  // namespace hone
