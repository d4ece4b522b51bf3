// The part of GraphBuilder that deals with open dimensions which meet in broadcasting.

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

Expr fits(const Expr& dimension, const Expr& whole) {
  return canonical(either(equal(dimension, whole), equal(dimension, 1)));
}

// Whether a dimension of at most 1 may be 0 where the other is 1, which makes the result 0.
bool mayEmpty(const Expr& dimension, const Expr& other) {
  return isProvable(lessEqual(dimension, 1)) && !isProvable(less(1, other)) &&
         !isProvable(lessEqual(min(other, 1), dimension));
}

}  // namespace

bool GraphBuilder::feedsHeavyWork() {
  if (!beforeHeavyWork_) {
    beforeHeavyWork_ = tensorsBeforeHeavyWork(file_);
  }
  return !std::ranges::all_of(scopes_ | std::views::drop(1), &Scope::isCase) ||
         std::ranges::any_of(current_, [&](const FileNode* node) {
           return std::ranges::any_of(
               node->outputs, [&](const std::string& tensor) { return beforeHeavyWork_->contains(tensor); });
         });
}

bool GraphBuilder::followsFromInputShapes(const Expr& size) const {
  return !anyNode(size, [&](const Expr& part) {
    return isSymbol(part) && !memory_->inputs.decides(part) && !joints_.contains(part);
  });
}

// Allowing for `dimension` being 1 while `other` is not costs index arithmetic, and hides from later nodes
// that the two are the same. So on the way to heavy work it takes a sign.
bool GraphBuilder::isWorthStretching(const Expr& dimension, const Expr& other) {
  if (dimension.asInteger() || isProvable(less(1, dimension)) ||
      memory_->inputs.followsFromNames(canonical(equal(dimension, other)))) {
    return false;
  }
  const bool isTypical = typicalExtent(dimension) == 1 && typicalExtent(other) != 1 &&
                         (other.asInteger() || memory_->inputs.isTypicalGiven(dimension));
  return isTypical || isProvable(lessEqual(dimension, 1)) || !followsFromInputShapes(dimension) ||
         !feedsHeavyWork();
}

bool GraphBuilder::mayBeOneAlone(const Expr& dimension, const Expr& other) const {
  return decided(canonical(equal(dimension, 1))) != false &&
         canonical(min(dimension, 2)) != canonical(min(other, 2)) && !yields(other, dimension);
}

bool GraphBuilder::mayStretch(const Expr& dimension, const Expr& other) {
  if (isWorthStretching(dimension, other)) {
    return true;
  }
  if (!mayBeOneAlone(dimension, other)) {
    return false;
  }
  if (canonical(equal(dimension, other)).asInteger() == 0) {
    return true;
  }
  return !assumes();
}

bool GraphBuilder::assumes() {
  hasMetAssumption_ = true;
  memory_->hasAssumed |= memory_->mayAssume;
  return memory_->mayAssume;
}

// Whether `dimension` is known to be `whole` or 1. The relation is transitive, and following it keeps a model
// that adds one mask in every layer from getting a new size in each.
bool GraphBuilder::yields(const Expr& dimension, const Expr& whole) const {
  if ((isProvable(lessEqual(dimension, 1)) && (memory_->mayAssume || !mayEmpty(dimension, whole))) ||
      isRequired(fits(dimension, whole))) {
    return true;
  }
  std::unordered_set<Expr, ExprHash> reached{whole};
  for (std::vector<Expr> pending{whole}; !pending.empty() && !reached.contains(dimension);) {
    const Expr next = pending.back();
    pending.pop_back();
    for (const Facts& facts : facts_) {
      for (auto [edge, end] = facts.stretchedTo.equal_range(next); edge != end; ++edge) {
        if (reached.insert(edge->second).second) {
          pending.push_back(edge->second);
        }
      }
    }
  }
  return reached.contains(dimension);
}

Expr GraphBuilder::jointOf(const Expr& a, const Expr& b) {
  const Expr larger = canonical(min(max(a, b), a * b));  // But 0 against 1 gives 0.
  if (memory_->mayAssume || (!followsFromInputShapes(a) && !followsFromInputShapes(b))) {
    return shortened(larger, 1);
  }
  // With a symbol where the graph that assumes has one, most later kernels are the same in both.
  Expr joint = named(larger);
  if (followsFromInputShapes(larger)) {
    joints_.insert(joint);
  }
  return isRequired(canonical(equal(joint, a))) ? a : joint;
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
  if (isRequired(canonical(equal(other, 1)))) {
    return preferred;
  }
  if (isRequired(canonical(equal(preferred, 1)))) {
    return other;
  }
  if (mayEmpty(preferred, other) || mayEmpty(other, preferred)) {
    assumes();  // That it is not empty; see `yields`.
  }
  const bool stretchesPreferred = mayStretch(preferred, other);
  const bool stretchesOther = mayStretch(other, preferred);
  if (!stretchesPreferred && !stretchesOther) {
    requireThat(equality, reason);
    return plainer;
  }
  Expr result = !stretchesPreferred || yields(other, preferred) ? preferred
                : !stretchesOther || yields(preferred, other)   ? other
                                                                : jointOf(preferred, other);
  for (const Expr& dimension : {preferred, other}) {
    if (!memory_->mayAssume && !yields(dimension, result)) {
      facts_.back().stretchedTo.emplace(result, dimension);
    }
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

}  // namespace hone::onnx_import
