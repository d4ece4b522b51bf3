// An attention reads a slice of its operand at no cost, so only there does a merged product need no copies.

#include <algorithm>

#include "ops/operator.h"
#include "passes/rearrange.h"
#include "passes/recognize_passes.h"
#include "passes/recognize_views.h"
#include "passes/site.h"

namespace hone {
namespace {

// An attention's operand that is a reshaped `data @ weights + bias`.
struct Projection {
  size_t position = 0;
  const Node* product = nullptr;
  Tensor weights;
  Tensor bias;           // May be missing.
  size_t dimension = 0;  // Of the operand: the first that the product's columns are split into.
  int64_t step = 1;      // Columns from one index of that to the next.

  int64_t columns() const { return fixedExtent(product->type.shape.back()); }
  bool isTransposed() const { return product->op == "Gemm" && integerOf(product->attributes, "transB") != 0; }
};

bool isBiasOf(const Node& bias, const Node& product) {
  return bias.op == kConstantOp && bias.type.rank() > 0 && bias.type.rank() <= product.type.rank() &&
         bias.type.shape.back() == product.type.shape.back() &&
         bias.type.shape.back() == bias.type.elementCount();
}

std::optional<Projection> projectionAt(const Rewriter& graph, const Node& attention, size_t position) {
  const Node* node = &graph.input(attention, position);
  const Shape& shape = node->type.shape;
  const auto isPrivate = [&] { return graph.useCount(node->id) == 1; };
  Projection found{position};
  if (node->op == kReshapeOp && isPrivate()) {
    node = &graph.input(*node);
  }
  if (node->op == "Add" && isPrivate()) {
    const size_t side = graph.input(*node, 0).op == kConstantOp ? 1 : 0;
    if (isBiasOf(graph.input(*node, 1 - side), graph.input(*node, side))) {
      found.bias = graph.input(*node, 1 - side).value();
      node = &graph.input(*node, side);
    }
  }
  if (!hasTrait(*node, Trait::MatrixProduct) || !isPrivate() || graph.input(*node, 1).op != kConstantOp ||
      graph.input(*node, 1).type.rank() != 2) {
    return std::nullopt;
  }
  if (node->inputs.size() > 2) {
    if (found.bias || !isBiasOf(graph.input(*node, 2), *node) || realOf(node->attributes, "beta") != 1) {
      return std::nullopt;
    }
    found.bias = graph.input(*node, 2).value();
  }
  found.product = node;
  found.weights = graph.input(*node, 1).value();
  for (size_t d = shape.size(); d-- > 0 && shape[d].asInteger(); found.step *= fixedExtent(shape[d])) {
    if (found.step * fixedExtent(shape[d]) == found.columns()) {
      found.dimension = d;
      return found;
    }
  }
  return std::nullopt;
}

// The weights side by side, and likewise the biases, with zeros for those that are missing.
std::pair<Tensor, Tensor> joinedConstants(const std::vector<Projection>& group, int64_t columns) {
  const bool isTransposed = group[0].isTransposed();
  TensorType type = group[0].weights.type();
  type.shape[isTransposed ? 0 : 1] = columns;
  const Tensor weights(type);
  const int64_t rows = isTransposed ? 1 : fixedExtent(type.shape[0]);
  std::byte* next = weights.data();
  for (int64_t row = 0; row < rows; ++row) {
    for (const Projection& projection : group) {
      const int64_t bytes = projection.weights.type().byteCount() / rows;
      next = std::copy_n(projection.weights.data() + row * bytes, bytes, next);
    }
  }
  const Tensor bias({type.dtype, {columns}});
  next = bias.data();
  for (const Projection& projection : group) {
    const int64_t bytes = projection.columns() * byteSize(type.dtype);
    next = projection.bias ? std::copy_n(projection.bias.data(), bytes, next)
                           : std::fill_n(next, bytes, std::byte{});
  }
  return {weights, bias};
}

NodeId emitMerged(Rewriter& graph, const Node& attention, const std::vector<Projection>& group,
                  int64_t columns) {
  const auto [weights, bias] = joinedConstants(group, columns);
  const Node& first = *group[0].product;
  NodeId merged = graph.emit(first.op, {first.inputs[0], graph.emitConstant(weights)}, first.attributes);
  if (std::ranges::any_of(group, [](const Projection& p) { return static_cast<bool>(p.bias); })) {
    merged = graph.emit("Add", {merged, graph.emitConstant(bias)});
  }
  AttentionForm form = AttentionForm::of(attention.attributes);
  std::vector<NodeId> inputs = attention.inputs;
  std::vector<NodeId> views;
  int64_t offset = 0;
  for (const Projection& projection : group) {
    const size_t d = projection.dimension;
    Shape shape = graph.input(attention, projection.position).type.shape;
    OperandView& view = form.views.at(projection.position);
    view.sizes[d] = view.sizes[d] == OperandView::kNone ? fixedExtent(shape[d]) : view.sizes[d];
    view.starts[d] += offset / projection.step;
    shape[d] = columns / projection.step;
    const auto same =
        std::ranges::find_if(views, [&](NodeId id) { return graph.node(id).type.shape == shape; });
    inputs[projection.position] =
        same != views.end() ? *same : views.emplace_back(reshaped(graph, merged, shape));
    offset += projection.columns();
  }
  return graph.emit(kAttentionOp, inputs, form.attributes());
}

Replacement mergeProjections(PassContext& context, Rewriter& graph, const Node& node) {
  if (node.op != kAttentionOp) {
    return {};
  }
  std::vector<Projection> all;
  for (size_t position = 0; position < AttentionForm::kViews; ++position) {
    if (const std::optional<Projection> projection = projectionAt(graph, node, position)) {
      all.push_back(*projection);
    }
  }
  for (const Projection& first : all) {
    std::vector<Projection> group;
    int64_t columns = 0;
    for (const Projection& other : all) {
      if (other.product->op == first.product->op && other.product->inputs[0] == first.product->inputs[0] &&
          other.product->attributes == first.product->attributes && columns % other.step == 0) {
        group.push_back(other);
        columns += other.columns();
      }
    }
    if (group.size() > 1 &&
        std::ranges::all_of(group, [&](const Projection& p) { return columns % p.step == 0; })) {
      std::vector<NodeId> products;
      std::ranges::transform(group, std::back_inserter(products),
                             [](const Projection& p) { return p.product->id; });
      return context.choosesFirst(siteOf("products", products, graph.lookup()), "merged", "separate", true)
                 ? emitMerged(graph, node, group, columns)
                 : Replacement();
    }
  }
  return {};
}

}  // namespace

PassResult mergeProducts(const Graph& graph, PassContext& context) {
  return applyRules(graph, {{"merge-projections", std::bind_front(mergeProjections, std::ref(context))}});
}

}  // namespace hone
