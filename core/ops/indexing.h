#pragma once

#include <algorithm>

#include "ops/operator.h"

// What the operators that read or write at computed places share.
namespace hone {

// Inside any dimension that is not empty. A Require node ahead of the kernel reports what this would hide.
inline Expr clampInto(const Expr& index, const Expr& extent) { return max(min(index, extent - 1), 0); }
// The same for an index of any integer type, which counts from the end if it is negative.
Expr indexInto(const Expr& given, const Expr& extent);

std::vector<Axis> numberedAxes(const std::string& stem, const Shape& shape);  // r0, r1, ...
// The indices of the element at the row-major position `flat`.
std::vector<Expr> unravel(Expr flat, const Shape& shape);

// The weight of a pixel at `distance` from a sample, in pixels.
Expr linearWeight(const Expr& distance);
Expr cubicWeight(const Expr& distance, double sharpness);

template <typename Item>
std::vector<Item> joined(std::vector<Item> first, const std::vector<Item>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

template <typename Item>
std::vector<Item> part(const std::vector<Item>& items, size_t begin, size_t end = kAnyCount) {
  return {items.data() + begin, items.data() + std::min(end, items.size())};
}

std::vector<Operator> scatterOperators();
Operand defineResample(const Call& call);

}  // namespace hone
