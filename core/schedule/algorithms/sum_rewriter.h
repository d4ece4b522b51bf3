#pragma once

#include <string_view>
#include <vector>

#include "kernel/kernel.h"

namespace hone {

// What the ways of narrowing a sum share.
class SumRewriter {
 protected:
  SumRewriter(Kernel kernel, Stage sum) : kernel_(std::move(kernel)), sum_(std::move(sum)) {}

  static Expr real(double value) { return constant(DType::Float32, value); }
  // They are in the order of the magnitudes, with infinity and then NaN last.
  static Expr magnitudeBits(const Expr& value);
  // Of the nearest whole number plus `zero`, in two's complement. It must be under 2^22.
  static Expr roundedBits(const Expr& value, DType part, int zero = 0);

  std::vector<Stage>::iterator placeOfSum();
  std::vector<Axis> axesOf(const Expr& factor) const;  // Those of the sum's results that it follows.
  // Adds a stage before the sum, and returns its element. With no `over`, a reduction has the sum's own axes.
  Expr add(std::string_view part, const std::vector<Axis>& axes, Expr body, Reducer reducer = Reducer::None,
           const std::vector<Axis>& over = {});
  void addScaled(const Expr& value);  // The sum's readers then read this in its place.

  Kernel kernel_;
  Stage sum_;  // As it was.
};

}  // namespace hone
