#pragma once

#include <map>
#include <string>
#include <vector>

#include "kernel/kernel.h"

// Takes a sum of float products by a dot product of narrow numbers. A *row* is all that one result reads of
// the data, or of the weights. For the integers, each row is divided by a step of its own and then rounded,
// so no row disturbs another and nothing needs calibrating.
namespace hone {

// The stages that round the data. Their first axes are those of the sum that the data follow. Only `words` is
// read by others, and the stages that a dot product has no need of are not named. An attention's values have
// only `largest`.
struct RoundedRows {
  Expr source;  // As the sum had it.
  Op dot = Op::DotShorts;
  size_t rowAxes = 0;
  std::string largest;  // The bits of a row's largest magnitude.
  std::string unit;     // The power of two that brings that near 1, where squares are safe.
  std::string squares;
  std::string factor;
  std::string scale;
  // Of n terms in all, the word w holds w, w + n / 2, or w, w + n / 4 and so on, which takes no shuffles.
  // With a scale, one more word holds that. A row that is not finite has the scale NaN.
  std::string words;
  // The sums that read them, each with what one step of its weights is worth, if it has weights.
  std::map<std::string, Expr> products;
};

// What `narrow` has done to a kernel.
struct Narrowing {
  std::vector<RoundedRows> rows;
  // The stages that hold the bits of largest magnitudes, and so show an infinity, each with the sum that it
  // serves.
  std::map<std::string, std::string> watched;

  bool isEmpty() const { return rows.empty(); }
};

Precision precisionOfDot(Op dot);
bool multipliesWeights(const Kernel& kernel, const Stage& stage);

// Empty if `dot` can take the stage's sum, and else the reason.
std::string obstacleToNarrowing(const Kernel& kernel, const Stage& stage, Op dot);

// The stage keeps its name and sums words. For the integers, its readers then read STAGE_scaled. Rows that
// `done` holds already are shared, and others are added to it.
Kernel narrowed(const Kernel& kernel, const Stage& stage, Op dot, Narrowing& done);

// `original` with its sums reading the integer weights that `scheduled` has for them, wherever it has those
// whole. What computes it then needs no other copy of them.
Kernel withRoundedWeights(Kernel original, const Kernel& scheduled, const std::vector<RoundedRows>& rounded);

}  // namespace hone
