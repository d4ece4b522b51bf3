#include <algorithm>
#include <numeric>

#include "expr/text.h"
#include "graph/storage.h"
#include "ops/operator.h"
#include "ops/padding.h"

namespace hone {
namespace {

// A stage that reads the first input, each dimension at `source(dimension, the result's index)`.
Operand addRemapping(const Call& call, const std::string& stem, const Shape& shape,
                     const std::function<Expr(size_t, const Expr&)>& source) {
  const std::vector<Axis> axes = plainAxes(shape);
  std::vector<Expr> indices;
  for (size_t d = 0; d < axes.size(); ++d) {
    indices.push_back(source(d, axes[d].index()));
  }
  return call.stages.add(stem, axes, call.inputs[0](indices));
}

Operand defineReshape(const Call& call) {
  const Operand& input = call.inputs[0];
  const Shape shape = call.dimensions("shape");
  const std::vector<Axis> axes = plainAxes(shape);
  call.stages.requireThat(equal(countOf(input.type.shape), countOf(shape)),
                          fmt::format("it cannot reshape {} to {}", toText(input.type.shape), toText(shape)));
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

// The importer has seen to it that the slice lies inside.
Operand defineSlice(const Call& call) {
  const Shape starts = call.dimensions("starts");
  const Shape steps = call.dimensions("steps");
  return addRemapping(call, "slice", call.dimensions("sizes"),
                      [&](size_t d, const Expr& index) { return index * steps[d] + starts[d]; });
}

// An open dimension of the input may turn out to be 1 as well as the wanted size.
Operand defineExpand(const Call& call) {
  const Operand& input = call.inputs[0];
  const Shape& own = input.type.shape;
  Shape shape = call.dimensions("shape");
  const std::string reason = fmt::format("the shapes {} and {} do not broadcast", toText(own), toText(shape));
  shape.insert(shape.begin(), own.size() - std::min(own.size(), shape.size()), 1);
  const size_t added = shape.size() - own.size();
  for (size_t d = 0; d < own.size(); ++d) {
    shape[added + d] = shape[added + d].asInteger() == 1 ? own[d] : shape[added + d];
  }
  const std::vector<Axis> axes = plainAxes(shape);
  std::vector<Expr> indices;
  for (size_t d = 0; d < own.size(); ++d) {
    const Axis& axis = axes[added + d];
    call.stages.requireThat(either(equal(own[d], axis.extent), equal(own[d], 1)), reason);
    if (own[d] == axis.extent) {
      indices.push_back(axis.index());
    } else {
      indices.push_back(own[d].asInteger() == 1 ? 0 : min(axis.index(), own[d] - 1));
    }
  }
  return call.stages.add("expand", axes, input(indices));
}

Operand defineTile(const Call& call) {
  const Operand& input = call.inputs[0];
  const Shape repeats = call.dimensions("repeats");
  require(std::ssize(repeats) == input.rank(), "it has {} repeats for {} dimensions", repeats.size(),
          input.rank());
  checkShape(repeats);
  Shape shape = input.type.shape;
  std::ranges::transform(shape, repeats, shape.begin(), std::multiplies());
  return addRemapping(call, "tile", shape, [&](size_t d, const Expr& index) {
    return repeats[d].asInteger() == 1 ? index : floorMod(index, input.type.shape[d]);
  });
}

// Where a Pad that repeats its input reads, for an index that may lie outside [0, extent).
Expr repeatedIndex(const std::string& mode, const Expr& index, const Expr& extent) {
  if (mode == "wrap") {
    return floorMod(index, extent);
  }
  if (mode == "edge" || extent.asInteger() == 1) {
    return clampIndex(index, extent);
  }
  const Expr period = canonical(max(2 * (extent - 1), 1));
  const Expr phase = floorMod(index, period);
  return clampIndex(min(phase, period - phase), extent);  // The clamp only tells bounds inference the range.
}

// A negative pad cuts, before any pad repeats.
Operand definePad(const Call& call) {
  const Operand& input = call.inputs[0];
  const Shape before = call.dimensions("before");
  const Shape after = call.dimensions("after");
  const std::string& mode = call.text("mode");
  Shape shape = input.type.shape;
  for (size_t d = 0; d < shape.size(); ++d) {
    shape[d] = shape[d] + before[d] + after[d];
  }
  if (mode == "constant") {
    return addPadding(call.stages, input, plainAxes(shape), before, call.element("value"));
  }
  require(mode == "edge" || mode == "reflect" || mode == "wrap", "the mode '{}' is unknown", mode);
  return addRemapping(call, "pad", shape, [&](size_t d, const Expr& index) {
    if (isProvable(both(lessEqual(before[d], 0), lessEqual(after[d], 0)))) {
      return index - before[d];
    }
    const Expr first = canonical(max(-before[d], 0));
    const Expr kept = canonical(input.type.shape[d] - first + min(after[d], 0));
    call.stages.requireThat(either(less(0, kept), equal(shape[d], 0)),
                            fmt::format("the mode '{}' cannot pad an empty dimension", mode));
    return repeatedIndex(mode, index - canonical(max(before[d], 0)), kept) + first;
  });
}

struct Piece {
  Expr offset;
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
  Shape common = call.inputs[0].type.shape;
  std::vector<Piece> pieces;
  Expr offset = 0;
  for (const Operand& input : call.inputs) {
    Shape shape = input.type.shape;
    if (shape.size() == common.size()) {
      shape[axis] = common[axis];
    }
    if (shape != common) {
      common = call.stages.requireEqual(
          common, shape,
          fmt::format("the shapes {} and {} may differ only on axis {}", toText(call.inputs[0].type.shape),
                      toText(input.type.shape), axis));
    }
    std::vector<Expr> indices = indicesOf(plainAxes(shape));
    indices[axis] = indices[axis] - offset;
    if (input.type.shape[axis].asInteger() != 0) {
      pieces.push_back({offset, input(indices)});
    }
    offset = canonical(offset + input.type.shape[axis]);
  }
  std::vector<Axis> axes = plainAxes(common);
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

Operand defineStack(const Call& call) {
  requireDomain(call.inputs, Domain::Any);
  std::vector<Axis> axes = plainAxes(call.inputs[0].type.shape);
  const std::vector<Expr> point = indicesOf(axes);
  const Axis part{"part", call.inputs.size()};
  Expr body = call.inputs.back()(point);
  for (size_t index = call.inputs.size() - 1; index-- > 0;) {
    require(call.inputs[index].type == call.inputs.back().type, "its inputs must have one shape");
    body = select(equal(part.index(), index), call.inputs[index](point), body);
  }
  axes.insert(axes.begin(), part);
  return call.stages.add("stack", axes, body);
}

Operand definePart(const Call& call) {
  const Operand& stack = call.inputs[0];
  const int64_t index = call.integer("index");
  require(stack.rank() > 0 && index >= 0 && index < stack.extent(0), "it has no part {}", index);
  const std::vector<Axis> axes = plainAxes({stack.type.shape.begin() + 1, stack.type.shape.end()});
  std::vector<Expr> point = indicesOf(axes);
  point.insert(point.begin(), index);
  return call.stages.add("part", axes, stack(point));
}

}  // namespace

std::vector<Operator> movementOperators() {
  using enum Trait;
  return {
      {kReshapeOp, Fusion::Barrier, 1, 1, defineReshape, {MovesElements, PicksElements, KeepsSign}},
      {kPartOp, Fusion::Barrier, 1, 1, definePart},
      {kStackOp, Fusion::Movement, 2, kAnyCount, defineStack, {ReadsEachOnce}},
      {"Gather", Fusion::Barrier, 2, 2, defineGather, {MovesElements}},
      {"Transpose", Fusion::Movement, 1, 1, defineTranspose, {MovesElements, PicksElements, KeepsSign}},
      {"Slice", Fusion::Movement, 1, 1, defineSlice, {ListsByDimension, MovesElements, PicksElements}},
      {"Expand", Fusion::Movement, 1, 1, defineExpand, {MovesElements, KeepsSign}},
      {"Tile", Fusion::Movement, 1, 1, defineTile, {ListsByDimension, MovesElements}},
      {"Pad", Fusion::Movement, 1, 1, definePad, {ListsByDimension, ReadsEachOnce}},
      {"Concat", Fusion::Movement, 1, kAnyCount, defineConcat, {ReadsEachOnce, MovesElements, PicksElements}},
  };
}

}  // namespace hone
