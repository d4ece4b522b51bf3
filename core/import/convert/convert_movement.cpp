#include <algorithm>
#include <numeric>

#include "expr/text.h"
#include "import/convert/convert_indexing.h"

namespace hone::onnx_import {
namespace {

// Arithmetic on a sum of more open sizes is slow, and soon passes the limit on terms.
constexpr size_t kMostJoinedSymbols = 32;

// The graph's Slice: a start, step and size for every dimension.
struct Slicing {
  explicit Slicing(Shape shape) : starts(shape.size(), 0), steps(shape.size(), 1), sizes(std::move(shape)) {}

  Attributes attributes() const {
    return {{"starts", dimensionsAttribute(starts)},
            {"steps", dimensionsAttribute(steps)},
            {"sizes", dimensionsAttribute(sizes)}};
  }

  Shape starts;
  Shape steps;
  Shape sizes;
};

// Where a start or an end lies, between `lowest` and `highest`.
Expr placeOf(const Expr& given, const Expr& extent, int64_t lowest, const Expr& highest) {
  // Exporters write "to the end" as the largest i32 or i64.
  const int64_t far = extent.asInteger() ? 2 * kMaxElements : kMaxDimension;
  if (const auto value = given.asInteger(); value && (*value >= far || *value <= -far)) {
    return *value > 0 ? highest : canonical(min(lowest, highest));
  }
  return canonical(min(select(less(given, 0), max(given + extent, lowest), given), highest));
}

void narrow(NodeImport& in, Slicing& slicing, int64_t axis, const Expr& start, const Expr& end, Expr step) {
  in.requireThat(unary(Op::Not, equal(step, 0)), "a step is 0");
  const Expr extent = slicing.sizes[axis];
  if (step.asInteger()) {
    const int64_t longest = std::max<int64_t>(extent.asInteger().value_or(kMaxDimension), 1);
    step = std::clamp(*step.asInteger(), -longest, longest);
  }
  const Expr stride = in.graph().shortened(max(unary(Op::Abs, step), 1), 1);
  const auto walk = [&](bool isForward) {
    const Expr highest = isForward ? extent : extent - 1;
    const Expr first = placeOf(start, extent, 0, highest);
    const Expr last = placeOf(end, extent, isForward ? 0 : -1, highest);
    const Expr length =
        in.graph().shortened(max(isForward ? last - first : first - last, 0), typicalExtent(extent));
    return std::pair(first, divideUp(length, stride));
  };
  const Expr isForward = canonical(less(0, step));
  auto [first, size] = walk(isForward.asInteger() != 0);
  if (!isForward.asInteger()) {
    const auto [firstBackward, sizeBackward] = walk(false);
    first = max(select(isForward, first, firstBackward), 0);
    size = select(isForward, size, sizeBackward);
  }
  slicing.sizes[axis] = in.graph().shortened(size, typicalExtent(extent));
  slicing.starts[axis] = isProvable(lessEqual(0, first)) ? in.graph().shortened(first, 0) : canonical(first);
  slicing.steps[axis] = canonical(step);
}

// What older opsets give as an attribute and newer ones as an input.
Shape offsetsOf(NodeImport& in, const std::string& name, size_t position, const Integers& typical) {
  return in.hasInput(position) ? in.offsets(position, name, typical)
                               : shapeOf(required(in.find<Integers>(name), name));
}

Results convertSlice(NodeImport& in) {
  const Shape starts = offsetsOf(in, "starts", 1, Integers(kMaxRank, 0));
  const Shape ends = offsetsOf(in, "ends", 2, {});
  const Integers axes =
      normalizeAxes(in.attributeOrInput("axes", 3).value_or(allAxes(std::ssize(starts))), in.type().rank());
  const Shape steps =
      in.hasInput(4) ? in.offsets(4, "steps", Integers(kMaxRank, 1)) : Shape(starts.size(), 1);
  require(ends.size() == starts.size() && axes.size() == starts.size() && steps.size() == starts.size(),
          "its starts, ends, axes and steps differ in length");
  Slicing slicing(in.type().shape);
  for (size_t i = 0; i < axes.size(); ++i) {
    narrow(in, slicing, axes[i], starts[i], ends[i], steps[i]);
  }
  return {in.emit("Slice", slicing.attributes())};
}

// The last parts may be smaller, which ONNX allows from opset 18 on.
Shape equalParts(NodeImport& in, const Expr& extent, int64_t parts) {
  if (!extent.asInteger() && in.opset() < 18) {
    return Shape(parts, canonical(floorDiv(extent, parts)));
  }
  const Expr whole = divideUp(extent, parts);
  Shape sizes;
  for (Expr left = extent; std::ssize(sizes) < parts; left = canonical(left - sizes.back())) {
    const bool isLast = std::ssize(sizes) == parts - 1;
    sizes.push_back(isLast ? left : extent.asInteger() ? min(left, whole) : whole);
  }
  return sizes;
}

Results convertSplit(NodeImport& in) {
  Slicing slicing(in.type().shape);
  const int64_t axis = normalizeAxis(in.integer("axis", 0), in.type().rank());
  const Expr extent = slicing.sizes[axis];
  const auto parts = static_cast<int64_t>(in.outputCount());
  require(in.integer("num_outputs", parts) == parts, "num_outputs is not the number of its outputs");
  Shape sizes =
      in.hasInput(1)
          ? in.sizes(1, "split", Integers(parts, std::max<int64_t>(typicalExtent(extent) / parts, 1)))
          : shapeOf(in.find<Integers>("split").value_or(Integers{}));
  if (sizes.empty()) {
    sizes = equalParts(in, extent, parts);
  }
  for (const Expr& size : sizes) {
    requireRange({size.asInteger().value_or(0)}, 0, "split");
  }
  in.requireThat(
      both(boolean(std::ssize(sizes) == parts),
           equal(std::accumulate(sizes.begin(), sizes.end(), Expr(0)), extent)),
      fmt::format("the sizes {} do not split {} into {} outputs", toText(sizes), toText(extent), parts));

  Results results;
  for (const Expr& size : sizes) {
    slicing.sizes[axis] = size;
    results.push_back(in.emit("Slice", slicing.attributes()));
    slicing.starts[axis] = canonical(slicing.starts[axis] + size);
  }
  return results;
}

Results convertTranspose(NodeImport& in) {
  const Integers axes = allAxes(in.type().rank());
  return {in.emit("Transpose",
                  {{"perm", in.find<Integers>("perm").value_or(Integers(axes.rbegin(), axes.rend()))}})};
}

// Runs of the parts, whose sizes along the axis have few symbols.
std::vector<Results> groupsOf(NodeImport& in, const Results& parts, int64_t axis) {
  std::vector<Results> groups(1);
  std::vector<Expr> symbols;
  for (const NodeId part : parts) {
    const Shape& shape = in.typeOf(part).shape;
    const Expr size = axis < std::ssize(shape) ? shape[axis] : Expr(0);
    collectSymbols(size, symbols);
    if (symbols.size() > kMostJoinedSymbols && !groups.back().empty()) {
      groups.emplace_back();
      symbols.clear();
      collectSymbols(size, symbols);
    }
    groups.back().push_back(part);
  }
  return groups;
}

Results convertConcat(NodeImport& in) {
  const int64_t axis = normalizeAxis(required(in.find<int64_t>("axis"), "axis"), in.type().rank());
  Results parts;
  for (size_t position = 0; position < in.inputCount(); ++position) {
    if (in.hasInput(position)) {
      parts.push_back(in.input(position));
    }
  }
  for (auto groups = groupsOf(in, parts, axis); groups.size() > 1; groups = groupsOf(in, parts, axis)) {
    parts.clear();
    for (const Results& group : groups) {
      const NodeId joined = group.size() == 1 ? group[0] : in.emit("Concat", group, {{"axis", axis}});
      Shape shape = in.typeOf(joined).shape;
      require(axis < std::ssize(shape), "its inputs differ in rank");
      shape[axis] = in.graph().named(shape[axis]);
      parts.push_back(in.emitReshape(joined, shape));
    }
  }
  return {in.emit("Concat", parts, {{"axis", axis}})};
}

Results convertGather(NodeImport& in) {
  const int64_t axis = normalizeAxis(in.integer("axis", 0), in.type().rank());
  const Expr& extent = in.type().shape[axis];
  const auto requireInside = [&](const Expr& index) {
    if (const Expr isInside = both(lessEqual(-extent, index), less(index, extent));
        isInside.asInteger() != 1) {
      in.requireThat(isInside, fmt::format("the index {} is out of range for a dimension of {}",
                                           toText(index), toText(extent)));
    }
  };
  if (extent.asInteger() && in.isKnown(1)) {
    std::ranges::for_each(in.integers(1, "indices"), requireInside);
    return {in.emit("Gather", {{"axis", axis}})};
  }
  if (const auto indices = in.graph().symbolicValue(in.input(1)); indices && indices->size() == 1) {
    const Expr index = in.offsets(1, "indices")[0];
    requireInside(index);
    Shape shape = in.type().shape;
    shape.insert(shape.erase(shape.begin() + axis), in.type(1).rank(), 1);
    return {in.emitReshape(in.emitSlice(in.input(0), axis, select(less(index, 0), index + extent, index), 1),
                           shape)};
  }
  return {emitCheckedGather(in, axis)};
}

Results convertPad(NodeImport& in) {
  const TensorType input = in.type();
  const Shape pads = offsetsOf(in, "pads", 1, Integers(2 * input.shape.size(), 1));
  const Integers axes =
      in.hasInput(3) ? normalizeAxes(in.integers(3, "axes"), input.rank()) : allAxes(input.rank());
  require(pads.size() == 2 * axes.size(), "it has {} pads for {} axes", pads.size(), axes.size());
  for (const Expr& pad : pads) {
    requireRange({pad.asInteger().value_or(0)}, -kMaxElements, "pads");
  }
  Shape before(input.rank(), 0);
  Shape after(input.rank(), 0);
  for (size_t i = 0; i < axes.size(); ++i) {
    const Expr& extent = input.shape[axes[i]];
    const Expr padded = canonical(extent + pads[i] + pads[axes.size() + i]);
    in.requireThat(lessEqual(0, padded), "its pads cut off more than a dimension holds");
    before[axes[i]] = pads[i];
    after[axes[i]] = canonical(in.graph().shortened(padded, typicalExtent(extent)) - extent - pads[i]);
  }
  const std::string mode = in.text("mode", "constant");
  Attributes attributes{{"before", dimensionsAttribute(before)},
                        {"after", dimensionsAttribute(after)},
                        {"mode", mode},
                        {"value", in.real("value", 0)}};
  const bool hasFill = mode == "constant" && in.hasInput(2);
  if (!hasFill || in.isKnown(2)) {
    if (hasFill) {
      attributes["value"] = in.scalar(2, "constant_value");
    }
    return {in.emit("Pad", attributes)};
  }
  const NodeId isInside = in.emit("Pad", {in.emitFill(input.shape, DType::Bool, 1)}, attributes);
  return {in.emit("Where", {isInside, in.emit("Pad", attributes), in.emitReshape(in.input(2), {})}, {})};
}

Results convertExpand(NodeImport& in) {
  const Shape& own = in.type().shape;
  Shape shape = in.sizes(1, "shape");
  const std::string reason = fmt::format("the shapes {} and {} do not broadcast", toText(own), toText(shape));
  for (size_t back = 1; back <= std::min(own.size(), shape.size()); ++back) {
    Expr& size = shape[shape.size() - back];
    size = size.asInteger() == 1 ? size : in.graph().broadcastDimension(own[own.size() - back], size, reason);
  }
  return {in.emit("Expand", {{"shape", dimensionsAttribute(shape)}})};
}

Results convertTile(NodeImport& in) {
  return {in.emit("Tile", {{"repeats", dimensionsAttribute(in.sizes(1, "repeats", Integers(kMaxRank, 2)))}})};
}

}  // namespace

std::vector<Converter> movementConverters() {
  return {
      {"Slice", 5, convertSlice},           {"Split", 2, convertSplit},   {"Transpose", 1, convertTranspose},
      {"Concat", kAnyCount, convertConcat}, {"Gather", 2, convertGather}, {"Pad", 4, convertPad},
      {"Expand", 2, convertExpand},         {"Tile", 2, convertTile},
  };
}

}  // namespace hone::onnx_import
