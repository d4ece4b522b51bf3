#pragma once

#include <functional>
#include <string>
#include <vector>

#include "expr/dimensions.h"
#include "graph/attributes.h"
#include "kernel/kernel.h"

namespace hone {

constexpr int kMaxRank = 12;
constexpr int64_t kMaxElements = int64_t{1} << 31;  // Along a dimension, and in a tensor that is stored.

// Throws UserError on a negative extent, or past the limits above.
void checkExtents(const Integers& extents);
void checkStoredShape(const Shape& shape);  // The same, as far as it is constant.
// For a result that fusion may keep from being stored, which may have far more elements.
void checkShape(const Shape& shape);

// A tensor that stages may read: a parameter or an earlier stage.
struct Operand {
  std::string name;
  TensorType type;

  DType dtype() const { return type.dtype; }
  int rank() const { return type.rank(); }
  // Only for a dimension that cannot be left open: throws UserError if it is.
  int64_t extent(size_t dimension) const { return constantExtent(type.shape[dimension], "a dimension"); }
  Expr operator()(std::vector<Expr> indices) const { return load(name, type.dtype, std::move(indices)); }
  // Its element at a point of a larger shape, by NumPy's broadcasting.
  Expr broadcastAt(const std::vector<Axis>& axes) const;
};

// The shape that both broadcast to. Throws UserError if there is none, or if only the run can tell.
Shape broadcastShapes(const Shape& a, const Shape& b);

// Axes named i, j, k, ...
std::vector<Axis> plainAxes(const Shape& shape);

// What an operator assumes of open dimensions. The importer has it checked at run time.
struct ShapeCondition {
  Expr holds;
  std::string reason;  // For when it does not.
  Shape equated;       // From requireEqual: the dimension that is given up, and the one in its place.
};

// Collects the stages of one operator, or of several that are fused.
class StageBuilder {
 public:
  Operand addParameter(TensorType type, bool isWeight);
  Operand add(const std::string& stem, std::vector<Axis> axes, Expr body);
  Operand addReduction(const std::string& stem, std::vector<Axis> axes, Reducer reducer,
                       std::vector<Axis> reduceAxes, Expr body);
  // A stage that starts as `body` and is then updated in place. `update` gets the stage, to load it.
  Operand addUpdated(const std::string& stem, std::vector<Axis> axes, Expr body,
                     const std::function<Update(const Operand& self)>& update);

  // Of the sums of products that are added from now on.
  void setPrecision(Precision precision) { precision_ = precision; }

  // These throw UserError if the condition is false at compile time, and note it if only the run can tell.
  void requireThat(const Expr& holds, std::string_view reason);
  // Returns the one to use. The importer gives it to each operand that has the other.
  Expr requireEqual(const Expr& a, const Expr& b, std::string_view reason);
  Shape requireEqual(const Shape& a, const Shape& b, std::string_view reason);
  // As broadcastShapes, but open dimensions that differ must turn out equal.
  Shape broadcast(const Shape& a, const Shape& b);
  const std::vector<ShapeCondition>& conditions() const { return conditions_; }

  // The axes of the latest stage of this shape, so that a tail reads as its anchor does; else plain ones.
  std::vector<Axis> axesFor(const Shape& shape) const;

  // The kernel, without the stages and parameters that its last stage does not need.
  Kernel finish() &&;

 private:
  Operand append(Stage stage);

  Kernel kernel_;
  std::vector<ShapeCondition> conditions_;
  Precision precision_ = Precision::Float32;
  int inputCount_ = 0;
  int weightCount_ = 0;
};

}  // namespace hone
