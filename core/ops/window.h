#pragma once

#include "ops/operator.h"

namespace hone {

// One spatial dimension of a sliding window.
struct WindowDimension {
  Expr input;
  int64_t size = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  Expr before;  // Padding.
  Expr after;
  Expr output;

  int64_t span() const { return (size - 1) * dilation + 1; }
};

// What convolutions and pools share: a batch, channels first or last, and one to three spatial dimensions.
// It reads the attributes strides, dilations, before, after, channels_last and, if present, ceil_mode.
class Window {
 public:
  Window(const Call& call, const Integers& sizes);

  std::vector<WindowDimension> dimensions;

  const Expr& channels() const { return channels_; }
  // Axes n, y, x and `channel` in the operator's layout.
  std::vector<Axis> axes(const Shape& spatialExtents, Axis channel) const;
  std::vector<Axis> outputAxes(Axis channel) const;
  Expr spatialIndex(size_t dimension) const;
  std::vector<Axis> tapAxes() const;  // r, s

  // The first input with `fill` wherever a window passes its border; the input itself if none does.
  Operand padded(const Expr& fill) const;
  // The element under the current tap, in a tensor that needs no more padding.
  Expr tap(const Operand& source, const Expr& channel) const;

  template <typename Item>
  std::vector<Item> arrange(Item batch, std::vector<Item> spatial, Item channel) const {
    spatial.insert(channelsLast_ ? spatial.end() : spatial.begin(), std::move(channel));
    spatial.insert(spatial.begin(), std::move(batch));
    return spatial;
  }

 private:
  const Call& call_;
  bool channelsLast_;
  Expr channels_;
};

}  // namespace hone
