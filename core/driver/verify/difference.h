#pragma once

#include <optional>
#include <string>

#include "kernel/rounding.h"
#include "kernel/tensor.h"

namespace hone {

// A float agrees with its reference if |actual - reference| <= absolute + relative * |reference|. Other types
// must be equal, and so must NaNs and infinities.
struct Tolerance {
  double relative = kFloatTolerance;
  // Unset, it is `relative` times the reference's root mean square, which suits tensors of any scale.
  std::optional<double> absolute;
};

struct Difference {
  int64_t elements = 0;
  int64_t mismatches = 0;
  double maxError = 0;  // Infinite for a NaN or an infinity that the other tensor lacks.
  // The element furthest outside the tolerance, if there are mismatches.
  std::vector<int64_t> index;
  double actual = 0;
  double expected = 0;

  bool agrees() const { return mismatches == 0; }
};

// The tensors have equally many elements, of any types. The index is in `actual`'s shape.
Difference differenceOf(const Tensor& actual, const Tensor& expected, const Tolerance& tolerance);

double rootMeanSquare(const Tensor& tensor);  // Of its finite elements.

std::string toText(const Difference& difference);

}  // namespace hone
