#pragma once

#include <string>
#include <vector>

#include "graph/attributes.h"
#include "kernel/kernel.h"

namespace hone {

constexpr int kMaxRank = 12;
constexpr int64_t kMaxElements = int64_t{1} << 31;

// Throws UserError on a negative extent, or past the limits above.
void checkExtents(const Integers& extents);

// A tensor that stages may read: a parameter or an earlier stage.
struct Operand {
  std::string name;
  TensorType type;

  DType dtype() const { return type.dtype; }
  int rank() const { return type.rank(); }
  int64_t extent(size_t dimension) const { return fixedExtent(type.shape[dimension]); }
  Expr operator()(std::vector<Expr> indices) const { return load(name, type.dtype, std::move(indices)); }
  // Its element at a point of a larger shape, by NumPy's broadcasting.
  Expr broadcastAt(const std::vector<Axis>& axes) const;
};

// The shape that both broadcast to. Throws UserError if there is none.
Shape broadcastShapes(const Shape& a, const Shape& b);

// Axes named i, j, k, ...
std::vector<Axis> plainAxes(const Shape& shape);

// Collects the stages of one operator, or of several that are fused.
class StageBuilder {
 public:
  Operand addParameter(TensorType type, bool isWeight);
  Operand add(const std::string& stem, std::vector<Axis> axes, Expr body);
  Operand addReduction(const std::string& stem, std::vector<Axis> axes, Reducer reducer,
                       std::vector<Axis> reduceAxes, Expr body);

  // The axes of the latest stage of this shape, so that a tail reads as its anchor does; else plain ones.
  std::vector<Axis> axesFor(const Shape& shape) const;

  // The kernel, without the stages and parameters that its last stage does not need.
  Kernel finish() &&;

 private:
  Operand append(Stage stage);

  Kernel kernel_;
  int inputCount_ = 0;
  int weightCount_ = 0;
};

}  // namespace hone
