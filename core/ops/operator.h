#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "ops/stage_builder.h"
#include "ops/traits.h"
#include "support/require.h"

namespace hone {

enum class Fusion : uint8_t {
  ElementWise,  // Each element comes from the operands' elements at the same (broadcast) point.
  Movement,     // Reads its operands at computed indices.
  Anchor,       // Has a reduction.
  Barrier,      // Shares a kernel with nothing.
};

// One use of an operator.
struct Call {
  StageBuilder& stages;
  std::vector<Operand> inputs;
  const Attributes& attributes;

  int64_t integer(const std::string& name) const { return integerOf(attributes, name); }
  const Integers& integers(const std::string& name) const { return integersOf(attributes, name); }
  Shape dimensions(const std::string& name) const { return dimensionsOf(attributes, name); }
  const std::string& text(const std::string& name) const { return textOf(attributes, name); }
  Expr element(const std::string& name) const { return elementOf(attributes, name, inputs[0].dtype()); }
};

constexpr size_t kAnyCount = std::numeric_limits<size_t>::max();

// An operator of the graph. It means the same whatever opset it was imported from.
struct Operator {
  std::string_view name;
  Fusion fusion = Fusion::Barrier;
  size_t minInputs = 1;
  // A node's further inputs are shape operands: their values are in its attributes already, and they only
  // show where those came from, until constant folding cuts them off.
  size_t maxInputs = 1;
  // The type rule and the stages in one: throws UserError on operands that do not fit, or else adds stages
  // and returns the last. The result's type is that stage's, so the two cannot disagree.
  std::function<Operand(const Call&)> define;
  Traits traits;
};

const Operator* findOperator(std::string_view name);  // Null for Input, Constant and Kernel.
const Operator& operatorOf(const Node& node);
std::span<const NodeId> dataInputs(const Node& node);  // Without the shape operands.

// These take any node. One that is no operator has no class and no traits.
std::optional<Fusion> fusionOf(const Node& node);
bool hasTrait(const Node& node, Trait trait);
bool kernelHasTrait(const Node& node, Trait trait);  // Whether it is a Kernel with such an operator in it.

// What a node's products may be rounded to, which is its attribute of this name if it has one.
inline constexpr const char* kPrecisionAttribute = "precision";
Precision precisionOf(const Node& node);

// The families, one a file.
std::vector<Operator> elementWiseOperators();
std::vector<Operator> activationOperators();
std::vector<Operator> generatorOperators();
std::vector<Operator> movementOperators();
std::vector<Operator> resizeOperators();
std::vector<Operator> convolutionOperators();
std::vector<Operator> poolOperators();
std::vector<Operator> matrixOperators();
std::vector<Operator> reductionOperators();
std::vector<Operator> normalizationOperators();
std::vector<Operator> einsumOperators();
std::vector<Operator> quantizationOperators();
std::vector<Operator> signalOperators();
std::vector<Operator> indexingOperators();
std::vector<Operator> samplingOperators();
std::vector<Operator> attentionOperators();
std::vector<Operator> randomOperators();

// For type rules.
enum class Domain : uint8_t { Any, Number, Float, Bool };
void requireDomain(std::span<const Operand> operands, Domain domain);  // And that all have one type.

}  // namespace hone
