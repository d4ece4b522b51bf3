// Operators that read where their operands say. The importer has checked ranks, types and shapes, since with
// symbols some of those checks become Require nodes.

#include "ops/indexing.h"

namespace hone {
namespace {

Operand addLookup(const Call& call, const std::vector<Axis>& axes, const std::vector<Expr>& indices) {
  const Operand& data = call.inputs[0];
  return call.stages.add("gather", axes,
                         hasNoElements(data.type.shape) ? constant(data.dtype(), Scalar{}) : data(indices));
}

// Whether every index lies from "low" to before "high". Several limits are for the last dimension's entries.
Operand defineIndicesFit(const Call& call) {
  const Operand& indices = call.inputs[0];
  const Shape low = call.dimensions("low");
  const Shape high = call.dimensions("high");
  std::vector<Axis> axes = numberedAxes("r", indices.type.shape);
  const bool perEntry = low.size() != 1;
  axes.resize(axes.size() - (perEntry ? 1 : 0));
  Expr fits = boolean(true);
  for (size_t entry = 0; entry < low.size(); ++entry) {
    const Expr index =
        cast(DType::Int64, indices(joined(indicesOf(axes), perEntry ? Shape{entry} : Shape{})));
    fits = both(fits, both(lessEqual(low[entry], index), less(index, high[entry])));
  }
  const Operand all = call.stages.addReduction("all", {}, Reducer::Min, axes, cast(DType::Int32, fits));
  return call.stages.add("fits", {}, less(0, all({})));
}

Operand defineTake(const Call& call) {
  const Shape& shape = call.inputs[0].type.shape;
  const Operand& positions = call.inputs[1];
  const size_t axis = call.integer("axis");
  const size_t after = axis + positions.rank();
  const std::vector<Axis> axes =
      plainAxes(joined(joined(part(shape, 0, axis), positions.type.shape), part(shape, axis + 1)));
  const std::vector<Expr> own = indicesOf(axes);
  const Expr position = indexInto(positions(part(own, axis, after)), shape[axis]);
  return addLookup(call, axes, joined(joined(part(own, 0, axis), {position}), part(own, after)));
}

// A run of "size" along "axis". Its second input is the start, an i64 scalar, which with "by_size" counts
// whole runs.
Operand defineSliceFrom(const Call& call) {
  const Operand& input = call.inputs[0];
  const int64_t axis = call.integer("axis");
  Shape shape = input.type.shape;
  shape[axis] = call.dimensions("size")[0];
  const std::vector<Axis> axes = plainAxes(shape);
  std::vector<Expr> indices = indicesOf(axes);
  const Expr start = call.inputs[1]({}) * (call.attributes.contains("by_size") ? shape[axis] : 1);
  indices[axis] = indices[axis] + clampInto(start, input.type.shape[axis] - shape[axis] + 1);
  return addLookup(call, axes, indices);
}

Operand defineGatherElements(const Call& call) {
  const int64_t axis = call.integer("axis");
  const std::vector<Axis> axes = plainAxes(call.inputs[1].type.shape);
  std::vector<Expr> indices = indicesOf(axes);
  indices[axis] = indexInto(call.inputs[1](indices), call.inputs[0].type.shape[axis]);
  return addLookup(call, axes, indices);
}

Operand defineGatherNd(const Call& call) {
  const Shape& shape = call.inputs[0].type.shape;
  const Operand& positions = call.inputs[1];
  const size_t batch = call.integer("batch_dims");
  const size_t outer = positions.rank() - 1;
  const size_t depth = call.integer("depth");
  const std::vector<Axis> axes =
      plainAxes(joined(part(positions.type.shape, 0, outer), part(shape, batch + depth)));
  const std::vector<Expr> own = indicesOf(axes);
  std::vector<Expr> indices = part(own, 0, batch);
  for (size_t entry = 0; entry < depth; ++entry) {
    indices.push_back(indexInto(positions(joined(part(own, 0, outer), {entry})), shape[batch + entry]));
  }
  return addLookup(call, axes, joined(indices, part(own, outer)));
}

// Indices, and the values for off and on. An index out of range marks nothing.
Operand defineOneHot(const Call& call) {
  const Operand& positions = call.inputs[0];
  const int64_t axis = call.integer("axis");
  const Expr depth = call.dimensions("depth")[0];
  Shape shape = positions.type.shape;
  shape.insert(shape.begin() + axis, depth);
  const std::vector<Axis> axes = plainAxes(shape);
  std::vector<Expr> indices = indicesOf(axes);
  indices.erase(indices.begin() + axis);
  const Expr position = cast(DType::Int64, positions(indices));
  const Expr countsBack = both(boolean(call.integer("counts_back") != 0), less(position, 0));
  const Expr isHot = equal(select(countsBack, position + depth, position), axes[axis].index());
  return call.stages.add("one_hot", axes, select(isHot, call.inputs[1]({1}), call.inputs[1]({0})));
}

// Its second input is the diagonal, an i64 scalar.
Operand defineTrilu(const Call& call) {
  const Operand& input = call.inputs[0];
  const std::vector<Axis> axes = plainAxes(input.type.shape);
  const Expr own = axes.back().index() - axes[axes.size() - 2].index();
  const Expr diagonal = call.inputs[1]({});
  const Expr isKept = call.integer("upper") != 0 ? lessEqual(diagonal, own) : lessEqual(own, diagonal);
  return call.stages.add("triangle", axes, select(isKept, input(indicesOf(axes)), 0));
}

Operand defineEye(const Call& call) {
  const std::vector<Axis> axes = plainAxes(call.dimensions("shape"));
  const Expr isDiagonal = equal(axes[1].index() - axes[0].index(), call.integer("diagonal"));
  return call.stages.add("eye", axes, cast(dtypeNamed(call.text("dtype")).value(), isDiagonal));
}

// Time and batch are the first two dimensions, in either order.
Operand defineReverseSequence(const Call& call) {
  const int64_t time = call.integer("time_axis");
  const std::vector<Axis> axes = plainAxes(call.inputs[0].type.shape);
  std::vector<Expr> indices = indicesOf(axes);
  const Expr length = cast(DType::Int64, call.inputs[1]({indices[1 - time]}));
  const Expr step = indices[time];
  indices[time] = clampInto(select(less(step, length), length - 1 - step, step), axes[time].extent);
  return addLookup(call, axes, indices);
}

// Flat positions in "shape" as coordinates, which run along the dimension "axis" of a matrix.
Operand defineUnravel(const Call& call) {
  const Shape shape = call.dimensions("shape");
  const int64_t axis = call.integer("axis");
  Shape result = call.inputs[0].type.shape;
  result.insert(result.begin() + axis, Expr(shape.size()));
  const std::vector<Axis> axes = plainAxes(result);
  const std::vector<Expr> coordinates = unravel(call.inputs[0]({axes[1 - axis].index()}), shape);
  Expr chosen = coordinates.empty() ? 0 : coordinates.back();
  for (int64_t d = std::ssize(coordinates) - 2; d >= 0; --d) {
    chosen = select(less(axes[axis].index(), d + 1), coordinates[d], chosen);
  }
  return call.stages.add("coordinates", axes, chosen);
}

}  // namespace

Expr indexInto(const Expr& given, const Expr& extent) {
  const Expr index = cast(DType::Int64, given);
  return clampInto(select(less(index, 0), index + extent, index), extent);
}

std::vector<Axis> numberedAxes(const std::string& stem, const Shape& shape) {
  std::vector<Axis> axes;
  for (const Expr& extent : shape) {
    axes.push_back({stem + std::to_string(axes.size()), extent});
  }
  return axes;
}

std::vector<Expr> unravel(Expr flat, const Shape& shape) {
  std::vector<Expr> indices(shape.size());
  for (size_t d = shape.size(); d-- > 0;) {
    indices[d] = d == 0 ? flat : floorMod(flat, shape[d]);
    flat = floorDiv(flat, shape[d]);
  }
  return indices;
}

std::vector<Operator> indexingOperators() {
  using enum Trait;
  return joined(scatterOperators(),
                {
                    {"IndicesFit", Fusion::Barrier, 1, 1, defineIndicesFit},
                    {"Take", Fusion::Movement, 2, 2, defineTake, {MovesElements}},
                    {"SliceFrom", Fusion::Movement, 2, 2, defineSliceFrom, {MovesElements}},
                    {"GatherElements", Fusion::Movement, 2, 2, defineGatherElements, {MovesElements}},
                    {"GatherND", Fusion::Movement, 2, 2, defineGatherNd, {MovesElements}},
                    {"OneHot", Fusion::Movement, 2, 2, defineOneHot},
                    {"Trilu", Fusion::Movement, 2, 2, defineTrilu, {MovesElements}},
                    {"Eye", Fusion::Movement, 0, 0, defineEye},
                    {"ReverseSequence", Fusion::Barrier, 2, 2, defineReverseSequence, {MovesElements}},
                    {"Unravel", Fusion::Movement, 1, 1, defineUnravel},
                });
}

}  // namespace hone
