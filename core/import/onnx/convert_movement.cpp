#include <algorithm>
#include <numeric>

#include "import/onnx/converter.h"
#include "support/arithmetic.h"

namespace hone::onnx_import {
namespace {

// The graph's Slice: a start, step and size for every dimension.
struct Slicing {
  explicit Slicing(Integers extents)
      : starts(extents.size(), 0), steps(extents.size(), 1), sizes(std::move(extents)) {}

  Attributes attributes() const { return {{"starts", starts}, {"steps", steps}, {"sizes", sizes}}; }

  Integers starts;
  Integers steps;
  Integers sizes;
};

void narrow(Slicing& slicing, int64_t axis, int64_t start, int64_t end, int64_t step) {
  require(step != 0, "a step is 0");
  const int64_t extent = slicing.sizes[axis];
  if (extent == 0) {
    return;
  }
  const int64_t highest = step > 0 ? extent : extent - 1;
  start = std::clamp<int64_t>(start < 0 ? start + extent : start, 0, highest);
  end = std::clamp<int64_t>(end < 0 ? end + extent : end, step > 0 ? 0 : -1, highest);
  step = std::clamp(step, -extent, extent);
  slicing.starts[axis] = start;
  slicing.steps[axis] = step;
  slicing.sizes[axis] = std::max<int64_t>(ceilDiv(end - start, step), 0);
}

Results convertSlice(NodeImport& in) {
  const Integers starts = required(in.attributeOrInput("starts", 1), "starts");
  const Integers ends = required(in.attributeOrInput("ends", 2), "ends");
  const Integers axes =
      normalizeAxes(in.attributeOrInput("axes", 3).value_or(allAxes(std::ssize(starts))), in.type().rank());
  const Integers steps = in.hasInput(4) ? in.integers(4, "steps") : Integers(starts.size(), 1);
  require(ends.size() == starts.size() && axes.size() == starts.size() && steps.size() == starts.size(),
          "its starts, ends, axes and steps differ in length");
  Slicing slicing(in.type().extents());
  for (size_t i = 0; i < axes.size(); ++i) {
    narrow(slicing, axes[i], starts[i], ends[i], steps[i]);
  }
  return {in.emit("Slice", slicing.attributes())};
}

Results convertSplit(NodeImport& in) {
  Slicing slicing(in.type().extents());
  const int64_t axis = normalizeAxis(in.integer("axis", 0), in.type().rank());
  const int64_t extent = slicing.sizes[axis];
  const auto parts = static_cast<int64_t>(in.outputCount());
  require(in.integer("num_outputs", parts) == parts, "num_outputs is not the number of its outputs");
  Integers sizes = in.attributeOrInput("split", 1).value_or(Integers{});
  if (sizes.empty()) {
    for (int64_t left = extent; std::ssize(sizes) < parts; left -= sizes.back()) {
      sizes.push_back(std::min(left, ceilDiv(extent, parts)));
    }
  }
  requireRange(sizes, 0, "split");
  require(std::ssize(sizes) == parts && std::reduce(sizes.begin(), sizes.end()) == extent,
          "the sizes {} do not split {} into {} outputs", toText(Attribute(sizes)), extent, parts);

  Results results;
  for (int64_t size : sizes) {
    slicing.sizes[axis] = size;
    results.push_back(in.emit("Slice", slicing.attributes()));
    slicing.starts[axis] += size;
  }
  return results;
}

Results convertTranspose(NodeImport& in) {
  const Integers axes = allAxes(in.type().rank());
  return {in.emit("Transpose",
                  {{"perm", in.find<Integers>("perm").value_or(Integers(axes.rbegin(), axes.rend()))}})};
}

Results convertConcat(NodeImport& in) {
  const int64_t axis = normalizeAxis(required(in.find<int64_t>("axis"), "axis"), in.type().rank());
  return {in.emit("Concat", {{"axis", axis}})};
}

Results convertGather(NodeImport& in) {
  const int64_t axis = normalizeAxis(in.integer("axis", 0), in.type().rank());
  const int64_t extent = fixedExtent(in.type().shape[axis]);
  for (int64_t index : in.integers(1, "indices")) {
    require(index >= -extent && index < extent, "the index {} is out of range for a dimension of {}", index,
            extent);
  }
  return {in.emit("Gather", {{"axis", axis}})};
}

Results convertPad(NodeImport& in) {
  const int rank = in.type().rank();
  const Integers pads = required(in.attributeOrInput("pads", 1), "pads");
  const Integers axes = in.hasInput(3) ? normalizeAxes(in.integers(3, "axes"), rank) : allAxes(rank);
  require(pads.size() == 2 * axes.size(), "it has {} pads for {} axes", pads.size(), axes.size());
  requireRange(pads, -kMaxElements, "pads");
  Integers before(rank);
  Integers after(rank);
  for (size_t i = 0; i < axes.size(); ++i) {
    before[axes[i]] = pads[i];
    after[axes[i]] = pads[axes.size() + i];
  }
  const Attribute value = in.hasInput(2) ? in.scalar(2, "constant_value") : in.real("value", 0);
  return {in.emit(
      "Pad",
      {{"before", before}, {"after", after}, {"mode", in.text("mode", "constant")}, {"value", value}})};
}

}  // namespace

std::vector<Converter> movementConverters() {
  return {
      {"Slice", 5, convertSlice},
      {"Split", 2, convertSplit},
      {"Transpose", 1, convertTranspose},
      {"Concat", kAnyCount, convertConcat},
      {"Gather", 2, convertGather},
      {"Pad", 4, convertPad},
      {"Expand", 2,
       [](NodeImport& in) { return Results{in.emit("Expand", {{"shape", in.integers(1, "shape")}})}; }},
      {"Tile", 2,
       [](NodeImport& in) { return Results{in.emit("Tile", {{"repeats", in.integers(1, "repeats")}})}; }},
  };
}

}  // namespace hone::onnx_import
