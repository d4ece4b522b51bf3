#include "ops/window.h"

#include <algorithm>

#include "expr/text.h"
#include "ops/padding.h"

namespace hone {
namespace {

// The names end alike, so that x and s are always the last dimension's.
std::string axisName(std::string_view names, size_t dimension, size_t count) {
  return std::string(names.substr(names.size() - count + dimension, 1));
}

Expr outputExtent(const WindowDimension& d, bool roundsUp) {
  const Expr room = d.before + d.input + d.after - d.span();
  if (!roundsUp) {
    return canonical(floorDiv(room, d.stride) + 1);
  }
  // A last window that would start past the input is dropped. So is no other: it is one of those that fit.
  const Expr last = divideUp(room, d.stride);
  return canonical(max(last, divideUp(d.before + d.input + min(d.after - d.span() + d.stride, 0), d.stride)));
}

}  // namespace

Window::Window(const Call& call, const Integers& sizes)
    : call_(call),
      channelsLast_(call.integer("channels_last") != 0),
      channels_(call.inputs[0].type.shape[channelsLast_ ? sizes.size() + 1 : 1]) {
  const bool roundsUp = call.attributes.contains("ceil_mode") && call.integer("ceil_mode") != 0;
  for (size_t d = 0; d < sizes.size(); ++d) {
    WindowDimension dimension{.input = call.inputs[0].type.shape[d + (channelsLast_ ? 1 : 2)],
                              .size = sizes[d],
                              .stride = call.integers("strides")[d],
                              .dilation = call.integers("dilations")[d],
                              .before = call.dimensions("before")[d],
                              .after = call.dimensions("after")[d]};
    dimension.output = outputExtent(dimension, roundsUp);
    dimensions.push_back(dimension);
  }
}

std::vector<Axis> Window::axes(const Shape& spatialExtents, Axis channel) const {
  std::vector<Axis> spatial;
  for (size_t d = 0; d < dimensions.size(); ++d) {
    spatial.push_back({axisName("zyx", d, dimensions.size()), spatialExtents[d]});
  }
  return arrange({"n", call_.inputs[0].type.shape[0]}, std::move(spatial), std::move(channel));
}

std::vector<Axis> Window::outputAxes(Axis channel) const {
  Shape extents;
  for (const WindowDimension& d : dimensions) {
    call_.stages.requireThat(less(0, d.output),
                             fmt::format("its window of {} does not fit an input of {} with {} of padding",
                                         d.span(), toText(d.input), toText(canonical(d.before + d.after))));
    extents.push_back(d.output);
  }
  return axes(extents, std::move(channel));
}

Expr Window::spatialIndex(size_t dimension) const {
  return variable(axisName("zyx", dimension, dimensions.size()));
}

std::vector<Axis> Window::tapAxes() const {
  std::vector<Axis> taps;
  for (size_t d = 0; d < dimensions.size(); ++d) {
    taps.push_back({axisName("qrs", d, dimensions.size()), dimensions[d].size});
  }
  return taps;
}

Operand Window::padded(const Expr& fill) const {
  Shape extents;
  Shape before;
  bool isNeeded = false;
  for (const WindowDimension& d : dimensions) {
    const Expr reach = (d.output - 1) * d.stride + d.span();
    const Expr whole = d.before + d.input + d.after;
    Expr extent = canonical(max(reach, d.before + d.input));
    // An open size has a plainer bound, at the price of a few elements that nothing reads.
    if (!extent.asInteger() && isProvable(lessEqual(extent, whole))) {
      extent = canonical(whole);
    }
    extents.push_back(extent);
    before.push_back(d.before);
    isNeeded = isNeeded || extent != d.input;
  }
  if (!isNeeded) {
    return call_.inputs[0];
  }
  return addPadding(call_.stages, call_.inputs[0], axes(extents, {"c", channels_}),
                    arrange<Expr>(0, before, 0), fill);
}

Expr Window::tap(const Operand& source, const Expr& channel) const {
  const std::vector<Axis> taps = tapAxes();
  std::vector<Expr> spatial;
  for (size_t d = 0; d < dimensions.size(); ++d) {
    spatial.push_back(spatialIndex(d) * dimensions[d].stride + taps[d].index() * dimensions[d].dilation);
  }
  return source(arrange(variable("n"), std::move(spatial), channel));
}

}  // namespace hone
