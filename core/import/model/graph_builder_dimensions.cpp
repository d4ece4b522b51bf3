// The part of GraphBuilder that deals with what only the run can tell: checks, and sizes that are read from
// tensors.

#include <fmt/format.h>

#include <algorithm>

#include "expr/text.h"
#include "import/model/graph_builder.h"
#include "ops/operator.h"
#include "support/log.h"

namespace hone::onnx_import {
namespace {

constexpr Logger kLog("import");
// Guesses for what only the run can tell: one of several sizes, and one by itself, which is mostly a length.
constexpr int64_t kTypicalSize = 8;
constexpr int64_t kTypicalLength = 256;
constexpr int64_t kMaxDimensionNodes = 64;
constexpr size_t kMaxReadSymbols = 3;  // A tensor's strides multiply its dimensions' terms.
constexpr int kMaxRefits = 2 * kMaxRank;

// The canonical condition, or its opposite.
Expr caseOf(const Expr& condition, bool holds) {
  return holds ? condition : condition->op == Op::Not ? condition[0] : canonical(unary(Op::Not, condition));
}

}  // namespace

std::string GraphBuilder::failureMessage(std::string_view reason) const {
  const std::string words = memory_->inputs.withNames(reason);
  return current_.empty() ? words : fmt::format("node '{}' ({}): {}", label(), current_.back()->op, words);
}

bool GraphBuilder::isRequired(const Expr& condition) const {
  return condition.asInteger() == 1 ||
         std::ranges::any_of(facts_, [&](const Facts& facts) { return facts.required.contains(condition); });
}

void GraphBuilder::requireThat(const Expr& holds, std::string_view reason) {
  const Expr condition = canonical(holds);
  require(condition.asInteger() != 0, "{}", reason);
  if (isRequired(condition)) {
    return;
  }
  if (anyNode(condition, [](const Expr& part) { return part->type != DType::Bool && !part->isIndex; })) {
    return requireTrue(addValues({condition}, {DType::Bool, {}}), reason);
  }
  const std::string message = failureMessage(reason);
  facts_.back().required.insert(condition);
  if (isTypicalCase()) {
    memory_->inputs.noteRequirement({condition, message}, facts_.size() == 1);
  }
  append({.op = std::string(kRequireOp),
          .name = label(),
          .attributes = {{"condition", Shape{condition}}, {"message", message}},
          .type = {DType::Bool, {}}});
}

void GraphBuilder::requireTrue(NodeId boolScalar, std::string_view reason) {
  if (isKnown(boolScalar)) {
    return require(valueOf(boolScalar).at(0).integer != 0, "{}", reason);
  }
  append({.op = std::string(kRequireOp),
          .name = label(),
          .inputs = {addReshape(boolScalar, {})},
          .attributes = {{"message", failureMessage(reason)}},
          .type = {DType::Bool, {}}});
}

void GraphBuilder::requireCase(const Expr& condition, bool holds, std::string_view reason) {
  requireThat(caseOf(condition, holds), reason);
  facts_.back().required.insert(caseOf(condition, holds));
}

void GraphBuilder::enterCase(const Expr& condition, bool holds) {
  scopes_.back().isCase = true;
  facts_.back().required.insert(caseOf(condition, holds));
  facts_.back().isTypical = (typicalExtent(condition) != 0) == holds;
}

bool GraphBuilder::isTypicalCase() const { return std::ranges::all_of(facts_, &Facts::isTypical); }

std::optional<bool> GraphBuilder::decided(const Expr& condition) const {
  for (const bool holds : {true, false}) {
    if (isRequired(caseOf(condition, holds))) {
      return holds;
    }
  }
  return std::nullopt;
}

void GraphBuilder::warn(std::string_view text) {
  // The words for sizes change from one attempt to the next.
  if (memory_->warned.insert(label()).second) {
    kLog.warning("{}", failureMessage(text));
  }
}

void GraphBuilder::fitOperands(Node& node) {
  const std::span<NodeId> data = std::span(node.inputs).first(dataInputs(node).size());
  if (operatorOf(node).fusion == Fusion::ElementWise) {
    alignOperands(data);
  } else if (node.op == "MatMul") {
    alignOperands(data, 2);
  }
  for (int round = 0;; ++round) {
    const NodeKernel call = kernelOf(node, lookup());
    node.type = call.kernel.output().type();
    for (const ShapeCondition& condition : call.conditions) {
      requireThat(condition.holds, condition.reason);
    }
    bool isRefitted = false;
    for (NodeId& input : data) {
      Shape shape = this->node(input).type.shape;
      for (const ShapeCondition& condition : call.conditions) {
        if (!condition.equated.empty()) {
          std::ranges::replace(shape, condition.equated[0], condition.equated[1]);
        }
      }
      if (round < kMaxRefits && shape != this->node(input).type.shape) {
        input = addRetyped(input, shape);
        isRefitted = true;
      }
    }
    if (!isRefitted) {
      break;
    }
  }
  if (isTypicalCase()) {
    std::ranges::for_each(node.type.shape, [&](const Expr& size) { memory_->inputs.noteSize(size); });
  }
}

// The dimensions are known to be equal one by one, so their products need no check.
NodeId GraphBuilder::addRetyped(NodeId id, const Shape& shape) {
  if (node(id).type.shape == shape) {
    return id;
  }
  facts_.back().required.insert(canonical(equal(countOf(node(id).type.shape), countOf(shape))));
  return addReshape(id, shape);
}

Expr GraphBuilder::addDimension(NodeId scalar, int64_t typical) {
  const NodeId value = addReshape(scalar, {});
  Expr defined = newSymbol(typical);
  append({.op = std::string(kDimensionOp),
          .name = label(),
          .inputs = {value},
          .type = {DType::Bool, {}},
          .own = DefinedSymbol{defined}});
  return defined;
}

Expr GraphBuilder::shortened(const Expr& size, int64_t typical) {
  Expr simplified = canonical(size);
  std::vector<Expr> symbols;
  collectSymbols(simplified, symbols);
  const bool isPoor = !followsFromInputShapes(simplified) &&
                      (symbols.size() > kMaxReadSymbols || typicalExtent(simplified) <= 0);
  return simplified->isIndex && nodeCount(simplified) <= kMaxDimensionNodes && !isPoor
             ? simplified
             : named(simplified, typical);
}

Expr GraphBuilder::named(const Expr& size, int64_t typical) {
  if (size->args.empty()) {
    return size;
  }
  for (const Facts& facts : facts_) {
    if (const auto earlier = facts.shortNames.find(size); earlier != facts.shortNames.end()) {
      return earlier->second;
    }
  }
  const int64_t usual =
      followsFromInputShapes(size) || typicalExtent(size) > 0 ? typicalExtent(size) : typical;
  return facts_.back().shortNames[size] = addDimension(addValues({size}, {DType::Int64, {}}),
                                                       std::clamp<int64_t>(usual, 1, kMaxDimension));
}

// A symbol is never negative, so a value that may be is the difference of two.
Expr GraphBuilder::readElement(NodeId id, int64_t position, int64_t typical,
                               std::optional<std::string_view> roleOfSizes) {
  for (const Facts& facts : facts_) {
    if (const auto earlier = facts.readElements.find({id, position}); earlier != facts.readElements.end()) {
      return earlier->second;
    }
  }
  const TensorType scalar{DType::Int64, {}};
  const NodeId list = addReshape(id, {node(id).type.elementCount()});
  const NodeId part = addOperator(
      "Slice", {list}, {{"starts", Integers{position}}, {"steps", Integers{1}}, {"sizes", Integers{1}}});
  const NodeId value = addOperator("Cast", {part}, {{"to", std::string(nameOf(DType::Int64))}});
  const auto clamped = [&](int64_t low, int64_t high) {
    return addOperator("Min",
                       {addOperator("Max", {value, addValues({low}, scalar)}), addValues({high}, scalar)});
  };
  if (roleOfSizes) {
    requireTrue(addOperator("Equal", {value, clamped(0, kMaxDimension)}),
                fmt::format("its {} must lie between 0 and {}", *roleOfSizes, kMaxDimension));
  }
  Expr element = addDimension(clamped(0, kMaxDimension), std::max<int64_t>(typical, 0));
  if (!roleOfSizes) {
    element = element -
              addDimension(addOperator("Neg", {clamped(-kMaxDimension, 0)}), std::max<int64_t>(-typical, 0));
  }
  return facts_.back().readElements[{id, position}] = element;
}

Shape GraphBuilder::elementsOf(NodeId id, const Integers& typical,
                               std::optional<std::string_view> roleOfSizes) {
  SymbolicValue elements = isKnown(id) ? symbolicValueOf(valueOf(id)) : partialValue(id);
  elements.resize(node(id).type.elementCount());
  for (size_t i = 0; i < elements.size(); ++i) {
    Expr& element = elements[i];
    int64_t usual = i < typical.size() ? typical[i] : elements.size() == 1 ? kTypicalLength : kTypicalSize;
    if (element) {
      element = canonical(cast(DType::Int64, element));
      usual = typicalExtent(element);
    }
    if (!element || (!element->isIndex && hasSymbols(element))) {
      element = readElement(id, static_cast<int64_t>(i), std::clamp(usual, -kMaxDimension, kMaxDimension),
                            roleOfSizes);
    }
    if (roleOfSizes) {
      requireThat(lessEqual(0, element),
                  fmt::format("its {} holds {}, which is negative", *roleOfSizes, toText(element)));
    }
  }
  return elements;
}

Shape GraphBuilder::integersIn(NodeId id, const Integers& typical) {
  return elementsOf(id, typical, std::nullopt);
}

Shape GraphBuilder::sizesIn(NodeId id, std::string_view role, const Integers& typical) {
  return elementsOf(id, typical, role);
}

}  // namespace hone::onnx_import
