#pragma once

#include <span>
#include <string>
#include <vector>

#include "kernel/kernel.h"

namespace hone {

// How far one stage's accesses to one tensor spread as its axes run. It is an estimate in plain numbers,
// which costs far less than the exact windows of lowering.
class Reach {
 public:
  Reach(std::string tensor, size_t rank) : tensor_(std::move(tensor)), dimensions_(rank) {}

  // The stage's store, and then one for each tensor that it reads.
  static std::vector<Reach> of(const Stage& stage);

  const std::string& tensor() const { return tensor_; }
  int places() const { return places_; }  // Different lists of indices.

  // Of the indices in one dimension, while each axis takes this many neighbouring values.
  double span(size_t dimension, std::span<const double> axisExtents) const;
  // What the index gains when the axis gains `step`.
  double move(size_t dimension, size_t axis, double step) const;

 private:
  struct Term {
    size_t axis = 0;
    double slope = 1;
    double limit = 0;  // Where a remainder wraps round.
  };
  struct Index {
    std::vector<Term> terms;
    double low = 0;  // Of the constant, over all the places.
    double high = 0;
  };

  static Index indexOf(const Expr& expr, const std::vector<Axis>& axes);
  void add(const std::vector<Expr>& indices, const std::vector<Axis>& axes);

  std::string tensor_;
  std::vector<Index> dimensions_;
  int places_ = 0;
};

}  // namespace hone
