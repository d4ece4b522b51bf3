// The part of GraphBuilder that deals with what only the run can tell: checks, broadcasting, and sizes that
// are read from tensors.

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <tuple>

#include "expr/text.h"
#include "import/model/graph_builder.h"
#include "import/model/node_order.h"
#include "ops/operator.h"

namespace hone::onnx_import {
namespace {

constexpr int64_t kTypicalSize = 8;
constexpr int64_t kMaxDimensionNodes = 64;
constexpr size_t kMaxReadSymbols = 3;  // A tensor's strides multiply its dimensions' terms.
constexpr int kMaxRefits = 2 * kMaxRank;

// The tensors that some convolution or product is computed from.
std::unordered_set<std::string> tensorsBeforeHeavyWork(const ModelFile& file) {
  const std::set<std::string_view> heavy{
      "Attention", "Conv",   "ConvInteger",   "ConvTranspose", "Einsum",        "Gemm", "GRU",
      "LSTM",      "MatMul", "MatMulInteger", "QLinearConv",   "QLinearMatMul", "RNN"};
  std::unordered_set<std::string> found;
  const auto isFound = [&](const std::string& tensor) { return found.contains(tensor); };
  const auto sorted = sortNodes(file.nodes);
  for (const FileNode* node : std::views::reverse(sorted)) {
    if (heavy.contains(node->op) || std::ranges::any_of(node->outputs, isFound)) {
      found.insert(node->inputs.begin(), node->inputs.end());
      found.erase("");
    }
  }
  return found;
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
  memory_->inputs.noteRequirement({condition, message}, facts_.size() == 1);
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

bool GraphBuilder::chooseBranch(const Expr& condition) {
  if (const auto chosen = memory_->branches.find(label()); chosen != memory_->branches.end()) {
    return chosen->second;
  }
  const bool taken = typicalExtent(condition) != 0;
  if (!memory_->inputs.isTypicalGiven(condition)) {
    memory_->lastGuess.emplace(label(), taken);
  }
  return taken;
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
  for (const Expr& size : node.type.shape) {
    memory_->inputs.noteSize(size);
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

bool GraphBuilder::feedsHeavyWork() {
  if (!beforeHeavyWork_) {
    beforeHeavyWork_ = tensorsBeforeHeavyWork(file_);
  }
  return scopes_.size() > 1 || std::ranges::any_of(current_, [&](const FileNode* node) {
           return std::ranges::any_of(
               node->outputs, [&](const std::string& tensor) { return beforeHeavyWork_->contains(tensor); });
         });
}

// Whether to allow for `dimension` being 1 at run time while `other` is not. That costs index arithmetic, and
// hides from later nodes that the two are the same; so on the way to heavy work it takes a sign.
bool GraphBuilder::mayStretch(const Expr& dimension, const Expr& other) {
  if (dimension.asInteger() || isProvable(less(1, dimension))) {
    return false;
  }
  const bool isTypical = typicalExtent(dimension) == 1 && typicalExtent(other) != 1 &&
                         (other.asInteger() || memory_->inputs.isTypicalGiven(dimension));
  return isTypical || isProvable(lessEqual(dimension, 1)) || !memory_->inputs.decides(dimension) ||
         !feedsHeavyWork();
}

Expr GraphBuilder::broadcastDimension(const Expr& preferred, const Expr& other, std::string_view reason) {
  if (preferred.asInteger() == 1) {
    return other;
  }
  const Expr equality = canonical(equal(preferred, other));
  if (other.asInteger() == 1) {
    return preferred;
  }
  const Expr& plainer = other.asInteger() || nodeCount(other) < nodeCount(preferred) ? other : preferred;
  if (isRequired(equality)) {
    return plainer;
  }
  const bool areNamesakes = memory_->inputs.followsFromNames(equality);
  const bool stretchesPreferred = !areNamesakes && mayStretch(preferred, other);
  const bool stretchesOther = !areNamesakes && mayStretch(other, preferred);
  if (!stretchesPreferred && !stretchesOther) {
    requireThat(equality, reason);
    return plainer;
  }
  const auto fits = [](const Expr& dimension, const Expr& whole) {
    return canonical(either(equal(dimension, whole), equal(dimension, 1)));
  };
  const auto yields = [&](const Expr& dimension, const Expr& whole) {
    return isProvable(lessEqual(dimension, 1)) || isRequired(fits(dimension, whole));
  };
  // The larger of the two, but 0 against 1 gives 0.
  const Expr joint = min(max(preferred, other), preferred * other);
  Expr result = !stretchesPreferred || yields(other, preferred) ? preferred
                : !stretchesOther || yields(preferred, other)   ? other
                                                                : shortened(joint, 1);
  for (const Expr& dimension : {preferred, other}) {
    requireThat(fits(dimension, result), reason);
  }
  return result;
}

void GraphBuilder::alignOperands(std::span<NodeId> operands, size_t skipped) {
  if (operands.size() < 2 ||
      std::ranges::none_of(operands, [&](NodeId id) { return hasSymbols(node(id).type.shape); })) {
    return;
  }
  // The largest operand keeps its dimensions, so that the main path of the model stays as it was written.
  std::vector<NodeId> byWeight(operands.begin(), operands.end());
  std::ranges::sort(byWeight, {}, [&](NodeId id) {
    const Shape& shape = node(id).type.shape;
    return std::tuple(-typicalCount(shape), nodeCount(countOf(shape)), -id);
  });
  std::vector<std::string> texts;
  for (NodeId id : operands) {
    texts.push_back(toText(node(id).type.shape));
  }
  const std::string reason = fmt::format("the shapes {} do not broadcast", fmt::join(texts, " and "));

  Shape result(kMaxRank, 1);  // From the last dimension backwards.
  for (NodeId id : byWeight) {
    const Shape& shape = node(id).type.shape;
    for (size_t back = skipped; back < shape.size(); ++back) {
      result[back] = broadcastDimension(result[back], shape[shape.size() - 1 - back], reason);
    }
  }
  for (NodeId& id : operands) {
    Shape renamed = node(id).type.shape;
    Shape stretched = renamed;
    for (size_t back = skipped; back < renamed.size(); ++back) {
      const size_t d = renamed.size() - 1 - back;
      if (renamed[d].asInteger() != 1) {
        stretched[d] = result[back];
        renamed[d] = isRequired(canonical(equal(renamed[d], result[back]))) ? result[back] : renamed[d];
      }
    }
    id = addRetyped(id, renamed);
    if (stretched != renamed) {
      id = addOperator("Expand", {id}, {{"shape", dimensionsAttribute(stretched)}});
    }
  }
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
  const bool isRead = !memory_->inputs.decides(simplified);
  const bool hasTrueTypical = !isRead || typicalExtent(simplified) > 0;
  std::vector<Expr> symbols;
  collectSymbols(simplified, symbols);
  const bool isLong =
      nodeCount(simplified) > kMaxDimensionNodes || (isRead && symbols.size() > kMaxReadSymbols);
  if (simplified->args.empty() || (simplified->isIndex && !isLong && hasTrueTypical)) {
    return simplified;
  }
  for (const Facts& facts : facts_) {
    if (const auto earlier = facts.shortNames.find(simplified); earlier != facts.shortNames.end()) {
      return earlier->second;
    }
  }
  const int64_t usual = hasTrueTypical ? typicalExtent(simplified) : typical;
  return facts_.back().shortNames[simplified] = addDimension(addValues({simplified}, {DType::Int64, {}}),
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
    int64_t usual = i < typical.size() ? typical[i] : kTypicalSize;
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
