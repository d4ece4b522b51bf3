#include <algorithm>
#include <numeric>

#include "expr/text.h"
#include "ops/operator.h"
#include "ops/padding.h"
#include "support/arithmetic.h"

namespace hone {
namespace {

// A stage that reads the first input, each dimension at `source(dimension, the result's index)`.
Operand addRemapping(const Call& call, const std::string& stem, const Integers& extents,
                     const std::function<Expr(size_t, const Expr&)>& source) {
  const std::vector<Axis> axes = plainAxes(shapeOf(extents));
  std::vector<Expr> indices;
  for (size_t d = 0; d < axes.size(); ++d) {
    indices.push_back(source(d, axes[d].index()));
  }
  return call.stages.add(stem, axes, call.inputs[0](indices));
}

Operand defineReshape(const Call& call) {
  const Operand& input = call.inputs[0];
  const Shape shape = shapeOf(call.integers("shape"));
  const std::vector<Axis> axes = plainAxes(shape);
  require(product(call.integers("shape")) == input.type.elementCount(), "it cannot reshape {} to {}",
          toText(input.type.shape), toText(shape));
  Expr rest = flatIndex(indicesOf(axes), shape);
  std::vector<Expr> indices(input.rank());
  for (size_t d = indices.size(); d-- > 0;) {
    indices[d] = floorMod(rest, input.type.shape[d]);
    rest = floorDiv(rest, input.type.shape[d]);
  }
  return call.stages.add("reshape", axes, input(indices));
}

Operand defineTranspose(const Call& call) {
  const Operand& input = call.inputs[0];
  const Integers& order = call.integers("perm");
  Integers dimensions(input.rank());
  std::iota(dimensions.begin(), dimensions.end(), 0);
  require(std::ranges::is_permutation(order, dimensions), "perm {} is not an order of {} dimensions",
          toText(Attribute(order)), input.rank());
  Shape shape;
  for (int64_t d : order) {
    shape.push_back(input.type.shape[d]);
  }
  const std::vector<Axis> axes = plainAxes(shape);
  std::vector<Expr> indices(order.size());
  for (size_t d = 0; d < order.size(); ++d) {
    indices[order[d]] = axes[d].index();
  }
  return call.stages.add("transpose", axes, input(indices));
}

Operand defineSlice(const Call& call) {
  return addRemapping(call, "slice", call.integers("sizes"), [&](size_t d, const Expr& index) {
    return index * call.integers("steps")[d] + call.integers("starts")[d];
  });
}

Operand defineExpand(const Call& call) {
  const Operand& input = call.inputs[0];
  const std::vector<Axis> axes =
      plainAxes(broadcastShapes(input.type.shape, shapeOf(call.integers("shape"))));
  return call.stages.add("expand", axes, input.broadcastAt(axes));
}

Operand defineTile(const Call& call) {
  const Operand& input = call.inputs[0];
  const Integers& repeats = call.integers("repeats");
  require(std::ssize(repeats) == input.rank(), "it has {} repeats for {} dimensions", repeats.size(),
          input.rank());
  checkExtents(repeats);
  Integers extents = input.type.extents();
  std::ranges::transform(extents, repeats, extents.begin(), std::multiplies());
  return addRemapping(call, "tile", extents, [&](size_t d, const Expr& index) {
    return repeats[d] == 1 ? index : floorMod(index, input.type.shape[d]);
  });
}

// Where a Pad that repeats its input reads, for an index that may lie outside [0, extent).
Expr repeatedIndex(const std::string& mode, const Expr& index, int64_t extent) {
  if (mode == "wrap") {
    return floorMod(index, extent);
  }
  if (mode == "edge" || extent == 1) {
    return clampIndex(index, extent);
  }
  const int64_t period = 2 * (extent - 1);
  const Expr phase = floorMod(index, period);
  return clampIndex(min(phase, period - phase), extent);  // The clamp only tells bounds inference the range.
}

Operand definePad(const Call& call) {
  const Operand& input = call.inputs[0];
  const Integers& before = call.integers("before");
  const Integers& after = call.integers("after");
  const std::string& mode = call.text("mode");
  Integers extents = input.type.extents();
  for (size_t d = 0; d < extents.size(); ++d) {
    extents[d] += before[d] + after[d];
  }
  if (mode == "constant") {
    return addPadding(call.stages, input, plainAxes(shapeOf(extents)), before, call.element("value"));
  }
  require(mode == "edge" || mode == "reflect" || mode == "wrap", "the mode '{}' is unknown", mode);
  return addRemapping(call, "pad", extents, [&](size_t d, const Expr& index) {
    if (before[d] == 0 && after[d] == 0) {
      return index;
    }
    require(before[d] >= 0 && after[d] >= 0, "negative pads are supported only in the mode 'constant'");
    require(input.extent(d) > 0, "the mode '{}' cannot pad an empty dimension", mode);
    return repeatedIndex(mode, index - before[d], input.extent(d));
  });
}

struct Piece {
  int64_t offset = 0;
  Expr element;
};

Expr selectPiece(std::span<const Piece> pieces, const Expr& index) {
  if (pieces.size() == 1) {
    return pieces[0].element;
  }
  const size_t half = pieces.size() / 2;
  return select(less(index, pieces[half].offset), selectPiece(pieces.first(half), index),
                selectPiece(pieces.subspan(half), index));
}

Operand defineConcat(const Call& call) {
  requireDomain(call.inputs, Domain::Any);
  const int64_t axis = call.integer("axis");
  const Shape& first = call.inputs[0].type.shape;
  std::vector<Axis> axes = plainAxes(first);
  std::vector<Piece> pieces;
  int64_t offset = 0;
  for (const Operand& input : call.inputs) {
    Shape shape = input.type.shape;
    if (shape.size() == first.size()) {
      shape[axis] = first[axis];
    }
    require(shape == first, "the shapes {} and {} may differ only on axis {}", toText(first),
            toText(input.type.shape), axis);
    std::vector<Expr> indices = indicesOf(axes);
    indices[axis] = indices[axis] - offset;
    if (input.extent(axis) > 0) {
      pieces.push_back({offset, input(indices)});
    }
    offset += input.extent(axis);
  }
  axes[axis].extent = offset;
  return call.stages.add(
      "concat", axes,
      pieces.empty() ? call.inputs[0](indicesOf(axes)) : selectPiece(pieces, axes[axis].index()));
}

// The importer has checked the indices, which are known at compile time.
Operand defineGather(const Call& call) {
  const Operand& data = call.inputs[0];
  const Operand& positions = call.inputs[1];
  const int64_t axis = call.integer("axis");
  Shape shape = data.type.shape;
  shape.insert(shape.erase(shape.begin() + axis), positions.type.shape.begin(), positions.type.shape.end());
  const std::vector<Axis> axes = plainAxes(shape);

  std::vector<Expr> indices = indicesOf(axes);
  const auto first = indices.begin() + axis;
  const auto last = first + positions.rank();
  const Expr position = cast(DType::Int64, positions({first, last}));
  indices.insert(indices.erase(first, last), floorMod(position, data.type.shape[axis]));
  return call.stages.add("gather", axes, data(indices));
}

}  // namespace

std::vector<Operator> movementOperators() {
  return {
      {kReshapeOp, Fusion::Barrier, 1, 1, defineReshape},
      {"Gather", Fusion::Barrier, 2, 2, defineGather},
      {"Transpose", Fusion::Movement, 1, 1, defineTranspose},
      {"Slice", Fusion::Movement, 1, 1, defineSlice},
      {"Expand", Fusion::Movement, 1, 1, defineExpand},
      {"Tile", Fusion::Movement, 1, 1, defineTile},
      {"Pad", Fusion::Movement, 1, 1, definePad},
      {"Concat", Fusion::Movement, 1, kAnyCount, defineConcat},
  };
}

}  // namespace hone
