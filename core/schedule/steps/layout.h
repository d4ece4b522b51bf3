#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kernel/kernel.h"

// The copies that `pack` and `cache_read` make.
namespace hone {

// The blocks of `step` along an axis, written "k/16", or "k" for a step of 1.
struct AxisLevel {
  std::string axis;
  int64_t step = 1;
};

AxisLevel levelIn(std::string_view word);  // Throws UserError.
std::string toText(const AxisLevel& level);

// Likewise along a tensor's dimension: "1/16".
struct DimensionLevel {
  size_t dimension = 0;
  int64_t step = 1;
};

// A tensor's elements in another order, with one dimension for each level.
class CopyLayout {
 public:
  // Throws UserError unless the steps suit the extents and each other.
  CopyLayout(Shape extents, std::vector<DimensionLevel> levels);

  bool reachesElements(size_t dimension) const;
  std::vector<Expr> indicesOf(const std::vector<Expr>& position) const;
  // Steps that do not divide a dimension leave a last block, which is padded with zeros.
  Stage stage(std::string name, const std::function<Expr(const std::vector<Expr>&)>& valueAt) const;

 private:
  Shape extents_;
  std::vector<DimensionLevel> levels_;
  Shape shape_;  // Of the copy.
};

}  // namespace hone
