#pragma once

#include "ops/operator.h"

namespace hone {

// A stage whose elements are `formula` of the elements of `input`.
Operand addMap(StageBuilder& stages, const std::string& stem, const Operand& input,
               const std::function<Expr(const Expr&)>& formula);

struct Moments {
  Operand mean;
  Operand variance;
};

// Reductions over some of the dimensions of a shape.
class Reduction {
 public:
  Reduction(StageBuilder& stages, const Shape& shape, const Integers& dimensions, bool keepsDimensions);

  // The element of `operand`, which has the whole shape or broadcasts to it, at the point being reduced.
  Expr at(const Operand& operand) const { return operand.broadcastAt(point_); }
  // The element of an earlier result that belongs to the point being reduced.
  Expr own(const Operand& result) const { return result(indicesOf(axes_)); }
  // The row-major position of that point among those that are reduced together.
  Expr position() const { return flatIndex(indicesOf(reduceAxes_), reducedShape_); }
  Expr count() const { return countOf(reducedShape_); }  // Of those points.

  Operand add(const std::string& stem, Reducer reducer, Expr body) const;
  Operand addEach(const std::string& stem, Expr body) const;  // Of the results' shape, reducing nothing.
  Operand addMean(const std::string& stem, Expr body) const;
  // For a mean that is subtracted from the data, where a division by the deviation may magnify its last bit.
  // It sums the differences from a typical element, so that it is exact on flat data. A sum that
  // `dividesFirst` cannot overflow, and is 0 with no terms.
  Operand addCentre(const Expr& body, bool dividesFirst = false) const;
  // The mean is as addCentre's, and the variance does not cancel however far the data lie from 0.
  Moments addMoments(const Expr& body) const;

 private:
  bool outgrowsCache() const;

  StageBuilder& stages_;
  std::vector<Axis> axes_;
  std::vector<Axis> reduceAxes_;
  std::vector<Axis> point_;  // One of the above for each dimension.
  Shape reducedShape_;
};

// Where the first, or last, of the largest or smallest values lies. A NaN beats every number.
Operand addPositionOfExtreme(const Reduction& reduction, Reducer reducer, const Expr& value,
                             bool prefersLast);

}  // namespace hone
