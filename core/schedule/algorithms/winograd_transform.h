#pragma once

#include <functional>
#include <vector>

#include "expr/expr.h"

namespace hone {

// Winograd's F(outputs, taps) along one axis, by Cook and Toom's construction. Each function picks a row of
// its matrix by `index`, so that only that row's arithmetic is left once the index's loop is unrolled.
class WinogradTransform {
 public:
  using Operand = std::function<Expr(int position)>;

  static constexpr int kMostPoints = 8;  // More are too inaccurate in float32.

  WinogradTransform(int outputs, int taps);  // F(1, 1) changes nothing.

  int points() const { return outputs_ + taps_ - 1; }
  Expr input(const Expr& index, const Operand& element) const;
  Expr weightFactor(const Expr& index, int tap) const;
  Expr output(const Expr& index, const Operand& product) const;

  // How many times larger than one of its terms in the direct sum an input can be among the terms that cancel
  // in an output, as a root of squares. Its rounding errors grow by as much.
  double gain() const;

 private:
  int firstPair() const { return static_cast<int>(finite_.size() % 2); }

  // The polynomial that vanishes at the finite points from the pair `first` on, but for `skipped`, applied to
  // the elements from `start` on.
  Expr vanishing(const Operand& element, int start, int first, int skipped) const;

  // The matrices' entries. The last point is infinity.
  std::vector<double> inputRow(int point) const;
  double weightEntry(int point, int tap) const;
  double outputEntry(int output, int point) const;

  int outputs_;
  int taps_;
  std::vector<double> finite_;  // 0 if their number is odd, and then pairs.
};

}  // namespace hone
