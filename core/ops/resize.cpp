// Each scale is a ratio of integers, so source positions are exact and ties fall where the rule says.

#include <numeric>

#include "ops/operator.h"
#include "ops/padding.h"
#include "support/arithmetic.h"

namespace hone {
namespace {

// The result's index i lies at (slope * i + offset) / divisor in the input.
struct Position {
  int64_t slope = 0;
  int64_t offset = 0;
  int64_t divisor = 1;

  Position shifted(int64_t amount) const { return {slope, offset + amount, divisor}; }
};

Position sourcePosition(const Call& call, size_t d) {
  const std::string& mode = call.text("coordinates");
  const int64_t size = call.integers("sizes")[d];
  const int64_t up = call.integers("scale_numerators")[d];
  const int64_t down = call.integers("scale_denominators")[d];
  if (mode == "asymmetric") {
    return {down, 0, up};
  }
  if (mode == "align_corners") {
    return size > 1 ? Position{call.inputs[0].extent(d) - 1, 0, size - 1} : Position{};
  }
  if (mode == "tf_half_pixel_for_nn") {
    return {2 * down, down, 2 * up};
  }
  require(mode == "half_pixel" || mode == "pytorch_half_pixel",
          "the coordinate_transformation_mode '{}' is not supported", mode);
  return mode == "half_pixel" || size > 1 ? Position{2 * down, down - up, 2 * up} : Position{};
}

// A position whose floor is the nearest pixel.
Position rounded(const Position& position, const std::string& rounding) {
  const bool shrinks = position.slope > position.divisor;
  if (rounding == "floor" || (rounding == "ceil_if_shrinking" && !shrinks)) {
    return position;
  }
  if (rounding == "ceil" || rounding == "ceil_if_shrinking") {
    return position.shifted(position.divisor - 1);
  }
  if (rounding == "round_prefer_ceil") {
    return position.shifted(position.divisor / 2);
  }
  require(rounding == "round_prefer_floor", "the nearest_mode '{}' is unknown", rounding);
  return position.shifted((position.divisor - 1) / 2);
}

// The floor of `position`, kept inside the input. A whole factor comes out as one division.
Expr pixelAt(const Position& position, const Axis& axis, int64_t inputExtent) {
  const int64_t common = std::gcd(position.slope, position.divisor);
  const int64_t slope = position.slope / common;
  const int64_t offset = floorDiv(position.offset, common);
  const int64_t divisor = position.divisor / common;
  const Expr pixel = floorDiv(axis.index() * slope + offset, divisor);
  const int64_t last = floorDiv((fixedExtent(axis.extent) - 1) * slope + offset, divisor);
  return offset >= 0 && last < inputExtent ? pixel : clampIndex(pixel, inputExtent);
}

bool isResized(const Call& call, size_t d) {
  return call.integers("scale_numerators")[d] != call.integers("scale_denominators")[d];
}

Operand nearest(const Call& call) {
  const Operand& input = call.inputs[0];
  const std::vector<Axis> axes = plainAxes(shapeOf(call.integers("sizes")));
  std::vector<Expr> indices = indicesOf(axes);
  for (size_t d = 0; d < axes.size(); ++d) {
    if (isResized(call, d)) {
      indices[d] = pixelAt(rounded(sourcePosition(call, d), call.text("rounding")), axes[d], input.extent(d));
    }
  }
  return call.stages.add("resize", axes, input(indices));
}

Operand interpolateAlong(const Call& call, const Operand& input, size_t d) {
  Shape shape = input.type.shape;
  shape[d] = call.integers("sizes")[d];
  const std::vector<Axis> axes = plainAxes(shape);
  const Position position = sourcePosition(call, d);
  const auto elementAt = [&](const Position& where) {
    std::vector<Expr> indices = indicesOf(axes);
    indices[d] = pixelAt(where, axes[d], input.extent(d));
    return input(indices);
  };
  const Expr remainder = floorMod(axes[d].index() * position.slope + position.offset, position.divisor);
  const Expr share = cast(input.dtype(), remainder) / position.divisor;
  return call.stages.add(
      "resize", axes,
      elementAt(position) * (1 - share) + elementAt(position.shifted(position.divisor)) * share);
}

Operand defineResize(const Call& call) {
  const std::string& mode = call.text("mode");
  require(mode == "nearest" || mode == "linear", "the mode '{}' is not supported, only nearest and linear",
          mode);
  const size_t rank = call.inputs[0].type.shape.size();
  if (mode == "nearest" || call.integers("scale_numerators") == call.integers("scale_denominators")) {
    return nearest(call);
  }
  requireDomain(call.inputs, Domain::Float);
  Operand result = call.inputs[0];
  for (size_t d = 0; d < rank; ++d) {
    if (isResized(call, d)) {
      result = interpolateAlong(call, result, d);
    }
  }
  return result;
}

}  // namespace

std::vector<Operator> resizeOperators() { return {{"Resize", Fusion::Movement, 1, 1, defineResize}}; }

}  // namespace hone
