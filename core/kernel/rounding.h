#pragma once

#include <algorithm>

#include "expr/traverse.h"
#include "kernel/kernel.h"

namespace hone {

// How far a right result may be from another, relative to its own magnitude plus the tensor's typical one.
// The first lies between the error of Winograd's transforms, near 1e-5, and that of one term missing from a
// sum of ten thousand, near 1e-2. The others are a few of their type's steps, which the last bit of a sum can
// tip.
inline constexpr double kFloatTolerance = 1e-3;
inline constexpr double kFloat16Tolerance = 5e-3;
inline constexpr double kBFloat16Tolerance = 4e-2;

// Likewise, by Precision. The integers' steps grow with the root of a sum's depth, and with a row's outliers.
inline constexpr std::array kToleranceOfPrecision{kFloatTolerance, 2e-2, kBFloat16Tolerance, 0.2};

inline double toleranceOf(const Kernel& kernel) {
  const auto roundsTo = [&](DType type) {
    return std::ranges::any_of(kernel.stages, [&](const Stage& stage) {
      return anyNode(stage.body,
                     [&](const Expr& node) { return node->type == type && node->op != Op::Load; });
    });
  };
  const double ofTypes = roundsTo(DType::BFloat16)  ? kBFloat16Tolerance
                         : roundsTo(DType::Float16) ? kFloat16Tolerance
                                                    : kFloatTolerance;
  return std::max(ofTypes, kToleranceOfPrecision.at(static_cast<size_t>(kernel.precision())));
}

// Whether it rounds floats to whole steps, as quantising does.
inline bool roundsToSteps(const Kernel& kernel) {
  return std::ranges::any_of(kernel.stages, [](const Stage& stage) {
    return anyNode(stage.body, [](const Expr& node) { return node->op == Op::Round; });
  });
}

// A fused multiply-add could tip such a rounding the other way.
inline bool roundsExactValue(const Expr& value) {
  return anyNode(value, [](const Expr& node) { return node->op == Op::Round; }) &&
         !anyNode(value, [](const Expr& node) { return isTranscendental(node->op); });
}

// Whether it rounds floats that are not exactly defined, so that a right result may be a step off.
inline bool mayRoundEitherWay(const Kernel& kernel) {
  return roundsToSteps(kernel) && std::ranges::any_of(kernel.stages, [](const Stage& stage) {
           return (stage.reducer == Reducer::Sum && isFloat(stage.body->type)) ||
                  anyNode(stage.body, [](const Expr& node) { return isTranscendental(node->op); });
         });
}

}  // namespace hone
