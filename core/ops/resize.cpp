// Each scale is a ratio of integers, so source positions are exact and ties fall where the rule says.

#include <algorithm>
#include <numeric>

#include "expr/simplify.h"
#include "ops/indexing.h"

namespace hone {
namespace {

// The result's index i lies at (slope * i + offset) / divisor in the input.
struct Position {
  Expr slope = 0;
  Expr offset = 0;
  Expr divisor = 1;

  Position shifted(const Expr& amount) const { return {slope, offset + amount, divisor}; }
};

// A scale of 0 stands for the size over the input's extent, where symbols keep that from being a constant.
Position sourcePosition(const Call& call, size_t d) {
  const std::string& mode = call.text("coordinates");
  const Expr extent = call.inputs[0].type.shape[d];
  const Expr size = call.dimensions("sizes")[d];
  const bool isGiven = call.integers("scale_numerators")[d] != 0;
  const Expr up = isGiven ? call.integers("scale_numerators")[d] : max(size, 1);
  const Expr down = isGiven ? call.integers("scale_denominators")[d] : extent;
  if (mode == "asymmetric") {
    return {down, 0, up};
  }
  if (size == 1 && (mode == "align_corners" || mode == "pytorch_half_pixel")) {
    return {};
  }
  if (mode == "align_corners") {
    return {extent - 1, 0, max(size - 1, 1)};
  }
  if (mode == "tf_half_pixel_for_nn") {
    return {2 * down, down, 2 * up};
  }
  if (mode == "half_pixel_symmetric") {
    return {2 * down, down * (1 - size) + up * (extent - 1), 2 * up};
  }
  require(mode == "half_pixel" || mode == "pytorch_half_pixel",
          "the coordinate_transformation_mode '{}' is unknown", mode);
  return {2 * down, (down - up) * (mode == "half_pixel" ? 1 : min(max(size - 1, 0), 1)), 2 * up};
}

// A position whose floor is the nearest pixel.
Position rounded(const Position& position, const std::string& rounding) {
  if (rounding == "floor") {
    return position;
  }
  if (rounding == "ceil") {
    return position.shifted(position.divisor - 1);
  }
  if (rounding == "ceil_if_shrinking") {
    return position.shifted((position.divisor - 1) * min(max(position.slope - position.divisor, 0), 1));
  }
  if (rounding == "round_prefer_ceil") {
    return position.shifted(floorDiv(position.divisor, 2));
  }
  require(rounding == "round_prefer_floor", "the nearest_mode '{}' is unknown", rounding);
  return position.shifted(floorDiv(position.divisor - 1, 2));
}

// The floor of `position`, kept inside the input. A whole factor comes out as one division.
Expr pixelAt(const Position& position, const Axis& axis, const Expr& inputExtent) {
  const int64_t common =
      std::gcd(position.slope.asInteger().value_or(1), position.divisor.asInteger().value_or(1));
  const auto pixelOf = [&](const Expr& index) {
    return floorDiv(index * floorDiv(position.slope, common) + floorDiv(position.offset, common),
                    floorDiv(position.divisor, common));
  };
  const Expr staysInside = both(lessEqual(0, position.offset), less(pixelOf(axis.extent - 1), inputExtent));
  const Expr pixel = pixelOf(axis.index());
  return simplify(staysInside).asInteger() == 1 ? pixel : min(max(pixel, 0), inputExtent - 1);
}

bool isResized(const Call& call, size_t d) {
  return call.integers("scale_numerators")[d] != call.integers("scale_denominators")[d];
}

Operand nearest(const Call& call) {
  const Operand& input = call.inputs[0];
  const std::vector<Axis> axes = plainAxes(call.dimensions("sizes"));
  std::vector<Expr> indices = indicesOf(axes);
  for (size_t d = 0; d < axes.size(); ++d) {
    if (isResized(call, d)) {
      indices[d] =
          pixelAt(rounded(sourcePosition(call, d), call.text("rounding")), axes[d], input.type.shape[d]);
    }
  }
  return call.stages.add("resize", axes, input(indices));
}

Operand interpolateAlong(const Call& call, const Operand& input, size_t d) {
  Shape shape = input.type.shape;
  shape[d] = call.dimensions("sizes")[d];
  const std::vector<Axis> axes = plainAxes(shape);
  const Position position = sourcePosition(call, d);
  const auto elementAt = [&](const Position& where) {
    std::vector<Expr> indices = indicesOf(axes);
    indices[d] = pixelAt(where, axes[d], input.type.shape[d]);
    return input(indices);
  };
  const Expr remainder = floorMod(axes[d].index() * position.slope + position.offset, position.divisor);
  const Expr share = cast(input.dtype(), remainder) / cast(input.dtype(), position.divisor);
  return call.stages.add(
      "resize", axes,
      elementAt(position) * (1 - share) + elementAt(position.shifted(position.divisor)) * share);
}

Operand defineResize(const Call& call) {
  const std::string& mode = call.text("mode");
  require(mode == "nearest" || mode == "linear", "the mode '{}' is unknown", mode);
  const size_t rank = call.inputs[0].type.shape.size();
  if (mode == "nearest" || call.integers("scale_numerators") == call.integers("scale_denominators")) {
    return nearest(call);
  }
  requireDomain(call.inputs, Domain::Float);
  // The last dimension is gathered, so its turn comes while there are fewest elements.
  std::vector<size_t> order(rank);
  std::iota(order.begin(), order.end(), 0);
  if (typicalCount(call.dimensions("sizes")) > typicalCount(call.inputs[0].type.shape)) {
    std::ranges::reverse(order);
  }
  Operand result = call.inputs[0];
  for (const size_t d : order) {
    if (isResized(call, d)) {
      result = interpolateAlong(call, result, d);
    }
  }
  return result;
}

}  // namespace

std::vector<Operator> resizeOperators() {
  using enum Trait;
  return {{"Resize", Fusion::Movement, 1, 1, defineResize, {ListsByDimension, PicksElements}},
          {"Resample", Fusion::Barrier, 3, 3, defineResample}};
}

}  // namespace hone
