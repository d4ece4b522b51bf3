#pragma once

#include <optional>
#include <string>

#include "kernel/kernel.h"

namespace hone {

// A sum of `i32(data[...]) * i32(weight)`, where the data are u8, and the weights i8 or i16 and constant.
struct IntegerProduct {
  const Stage* stage = nullptr;
  Expr data;    // A load.
  Expr weight;  // A load, perhaps clamped.
  bool fitsSevenBits =
      false;  // The clamp keeps it within 64 of zero, so that no pair of products passes an i16.
};

std::optional<IntegerProduct> matchIntegerProduct(const Kernel& kernel, const Stage& stage);

// Why the dot product cannot take its terms along that axis of the reduction; empty if it can. With no axis,
// each dot product has one term, which still beats multiplying i32.
std::string obstacleTo(const IntegerProduct& product, Op dot, const std::string& axis);

// The same sums by that dot product. The operands become the stages DATA_words and WEIGHT_words, whose
// elements each hold one product's terms, so that the rest of a schedule is as it would be for floats.
Kernel tensorized(const Kernel& kernel, const IntegerProduct& product, Op dot, const std::string& axis);

// Whether the stage only reads runs of neighbouring bytes as words, which costs nothing in place.
bool onlyJoinsBytes(const Stage& stage);

}  // namespace hone
