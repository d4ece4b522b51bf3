#include <algorithm>
#include <cmath>
#include <numeric>

#include "expr/dimensions.h"
#include "ops/half_precision.h"
#include "passes/rearrange.h"
#include "passes/recognize_passes.h"
#include "passes/recognize_terms.h"
#include "passes/recognize_views.h"

namespace hone {
namespace {

constexpr int kMaxSteps = 10;

Shape batchOf(const Shape& shape) { return {shape.begin(), shape.end() - 2}; }

bool isMatrixProduct(const Rewriter& graph, const Node& node) {
  return node.op == "MatMul" && isFloat(node.type.dtype) && graph.input(node, 0).type.rank() >= 2 &&
         graph.input(node, 1).type.rank() >= 2 && graph.input(node, 1).op != kConstantOp &&
         !hasNoElements(node.type.shape) && !hasNoElements(graph.input(node).type.shape);
}

// Whether the node only splits or joins dimensions before the last two, as in [batch * heads, ...].
bool regroupsBatch(const Rewriter& graph, const Node& node) {
  return node.op == kReshapeOp && node.type.rank() >= 2 && graph.input(node).type.rank() >= 2 &&
         std::ranges::equal(std::span(node.type.shape).last(2),
                            std::span(graph.input(node).type.shape).last(2));
}

// Models in 16 bits cast their scores and weights to and fro, and the operator must round where they do.
bool castsHalf(const Rewriter& graph, const Node& node) {
  if (node.op != "Cast") {
    return false;
  }
  const DType from = graph.input(node).type.dtype;
  return from != node.type.dtype && widened(from) == widened(node.type.dtype);
}

NodeId emitWidened(Rewriter& graph, NodeId id) {
  return isHalfFloat(graph.node(id).type.dtype) ? graph.emit("Cast", {id}, implicitCastTo(DType::Float32))
                                                : id;
}

bool isOverLastAxis(const Rewriter& graph, const Node& node) {
  return integersOf(node.attributes, "axes") == Integers{graph.input(node).type.rank() - 1};
}

// What is found between the two products.
class Match {
 public:
  explicit Match(const Rewriter& graph) : graph_(graph) {}

  // Nothing else may use the scores or the weights: they would have to be computed twice.
  bool findFrom(const Node& mix) {
    const Node* weights = &graph_.input(mix);
    while (isPrivate(*weights) && (regroupsBatch(graph_, *weights) || castsHalf(graph_, *weights))) {
      if (const DType type = weights->type.dtype; isHalfFloat(type)) {
        if (form_.weightsType.value_or(type) != type) {
          return false;
        }
        form_.weightsType = type;
      }
      weights = &graph_.input(*weights);
    }
    const Node& softmax = withoutGuard(*weights);
    if (softmax.op != "Softmax" || !isOverLastAxis(graph_, softmax) || !isPrivate(*weights) ||
        graph_.useCount(softmax.id) != (form_.zeroRows == ZeroRows::NotANumber ? 2 : 1) ||
        graph_.useCount(softmax.inputs[0]) != (form_.zeroRows == ZeroRows::Masked ? 2 : 1)) {
      return false;
    }
    if (!findScores(graph_.input(softmax), kMaxSteps) ||
        batchOf(mix.type.shape) != batchOf(graph_.input(mix).type.shape)) {
      return false;
    }
    batch_ = batch_.value_or(batchOf(product_->type.shape));
    return addOperand(*product_, 0) && addOperand(*product_, 1) && addOperand(mix, 1);
  }

  NodeId emit(Rewriter& graph) {
    std::vector<NodeId> inputs;
    for (const TracedView& operand : operands_) {
      form_.views.at(inputs.size()) = operand.view;
      form_.scale *= operand.scale;
      inputs.push_back(emitWidened(graph, reshaped(graph, operand.source, operand.sourceShape)));
    }
    inputs.insert(inputs.end(), masks_.begin(), masks_.end());
    form_.order.resize(form_.views[0].dimensions.size());
    std::iota(form_.order.begin(), form_.order.end(), 0);
    return graph.emit(kAttentionOp, inputs, form_.attributes());
  }

 private:
  bool isPrivate(const Node& node) const { return graph_.useCount(node.id) == 1; }

  // PyTorch writes Where(IsNaN(p), 0, p). ONNX's operator tests whether the row's largest score is -inf.
  const Node& withoutGuard(const Node& node) {
    if (node.op != "Where" || scalarOf(graph_.input(node, 1)) != 0.0) {
      return node;
    }
    const Node& test = graph_.input(node, 0);
    const Node& softmax = graph_.input(node, 2);
    if (softmax.op != "Softmax" || softmax.type != node.type || !isPrivate(test)) {
      return node;
    }
    if (test.op == "IsNaN" && test.inputs[0] == softmax.id) {
      form_.zeroRows = ZeroRows::NotANumber;
    } else if (test.op == "Equal" && isRowMaximum(graph_.input(test, 0), softmax.inputs[0]) &&
               isLowest(graph_.input(test, 1))) {
      form_.zeroRows = ZeroRows::Masked;
    }
    return form_.zeroRows == ZeroRows::None ? node : softmax;
  }

  bool isRowMaximum(const Node& node, NodeId of) const {
    return node.op == "ReduceMax" && node.inputs[0] == of && isOverLastAxis(graph_, node) &&
           integerOf(node.attributes, "keepdims") != 0 && isPrivate(node);
  }

  static bool isLowest(const Node& node) {
    return node.op == kConstantOp && node.type.elementCount() == 1 && std::isinf(node.value().realAt(0)) &&
           node.value().realAt(0) < 0;
  }

  // The positions at which a step may have the scores.
  static std::vector<size_t> placesOfScores(const Node& node) {
    if (node.op == "Add" || node.op == "Mul" || node.op == "Max") {
      return {0, 1};
    }
    if (node.op == "Where") {
      return {1, 2};
    }
    return std::vector<size_t>(node.op == "Sub" || node.op == "Div" || node.op == kTanhStep ? 1 : 0, 0);
  }

  // Goes back to the first product, and notes the steps on the way forward again.
  bool findScores(const Node& node, int stepsLeft) {
    if (isMatrixProduct(graph_, node)) {
      product_ = &node;
      return true;
    }
    const auto leadsThere = [&](const Node& operand) {
      return stepsLeft > 0 && isPrivate(operand) && findScores(operand, stepsLeft - 1);
    };
    if (regroupsBatch(graph_, node)) {
      return leadsThere(graph_.input(node));
    }
    if (castsHalf(graph_, node)) {
      const bool isFound = leadsThere(graph_.input(node));
      if (isFound && isHalfFloat(node.type.dtype)) {
        form_.steps.emplace_back(nameOf(node.type.dtype));
      }
      return isFound;
    }
    for (size_t place : placesOfScores(node)) {
      const Node& operand = graph_.input(node, place);
      if (operand.type == node.type && leadsThere(operand)) {
        addStep(node, place);
        return true;
      }
    }
    return false;
  }

  void addStep(const Node& node, size_t place) {
    if (const auto scaling = scalingOf(graph_, node); scaling && form_.steps.empty()) {
      form_.scale *= scaling->factor;
      return;
    }
    form_.steps.emplace_back(node.op != "Where" ? node.op : place == 1 ? kKeepStep : kDropStep);
    for (size_t position = 0; position < node.inputs.size(); ++position) {
      if (position == place) {
        continue;
      }
      masks_.push_back(node.inputs[position]);
      // A mask with batch dimensions decides how the operator groups them.
      if (graph_.input(node, position).type.rank() > 2) {
        masksAgree_ &= batch_.value_or(batchOf(node.type.shape)) == batchOf(node.type.shape);
        batch_ = batchOf(node.type.shape);
      }
    }
  }

  bool addOperand(const Node& product, size_t position) {
    const Node& operand = graph_.input(product, position);
    Shape shape = operand.type.shape;
    shape.insert(shape.begin(), product.type.shape.size() - shape.size(), 1);
    if (const Shape own = batchOf(product.type.shape); own != batch_) {
      if (batchOf(shape) != own) {
        return false;
      }
      shape.erase(shape.begin(), shape.end() - 2);
      shape.insert(shape.begin(), batch_->begin(), batch_->end());
    }
    operands_.push_back(traceView(graph_, operand.id, shape, &product == product_));
    return masksAgree_;
  }

  const Rewriter& graph_;
  AttentionForm form_;
  const Node* product_ = nullptr;
  std::optional<Shape> batch_;
  std::vector<NodeId> masks_;
  bool masksAgree_ = true;
  std::vector<TracedView> operands_;
};

Replacement attention(Rewriter& graph, const Node& node) {
  Match match(graph);
  if (!isMatrixProduct(graph, node) || !match.findFrom(node)) {
    return {};
  }
  return reshaped(graph, match.emit(graph), node.type.shape);
}

// The last dimension stays last, since the operator's vectors run along it.
Replacement transposedResult(Rewriter& graph, const Node& node) {
  if (node.op != "Transpose") {
    return {};
  }
  const Node* source = &graph.input(node);
  while (source->op == kReshapeOp && graph.useCount(source->id) == 1) {
    source = &graph.input(*source);
  }
  const Integers& order = integersOf(node.attributes, "perm");
  if (source->op != kAttentionOp || graph.useCount(source->id) != 1 || order.back() + 1 != node.type.rank()) {
    return {};
  }
  // Through a Reshape, the Transpose may be an order of the operator's own dimensions still.
  const TracedView traced = traceView(graph, node.id, node.type.shape, false);
  const auto isLong = [](const Expr& extent) { return extent != 1; };
  Integers from;
  for (int d = 0; d < source->type.rank(); ++d) {
    if (isLong(source->type.shape[d])) {
      from.push_back(d);
    }
  }
  Shape longOnes;
  std::ranges::copy_if(traced.sourceShape, std::back_inserter(longOnes), isLong);
  if (traced.source != source->id || longOnes != permuted(source->type.shape, from)) {
    return {};
  }
  Integers moved(source->type.rank());
  std::iota(moved.begin(), moved.end(), 0);
  auto place = from.begin();
  for (int64_t along : traced.view.dimensions) {
    if (along != OperandView::kNone) {
      moved[*place++] =
          from[std::count_if(traced.sourceShape.begin(), traced.sourceShape.begin() + along, isLong)];
    }
  }
  if (moved.back() + 1 != source->type.rank()) {
    return {};
  }
  AttentionForm form = AttentionForm::of(source->attributes);
  form.order = permuted(form.order, moved);
  return reshaped(graph, graph.emit(kAttentionOp, source->inputs, form.attributes()), node.type.shape);
}

}  // namespace

PassResult recognizeAttention(const Graph& graph) {
  return applyRules(graph, {{"attention", attention}, {"transpose-into-attention", transposedResult}});
}

}  // namespace hone
