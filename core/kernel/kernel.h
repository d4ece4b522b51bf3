#pragma once

#include <optional>
#include <string>
#include <vector>

#include "expr/bounds.h"
#include "kernel/precision.h"
#include "kernel/tensor.h"

namespace hone {

struct Axis {
  std::string name;
  Expr extent;

  Expr index() const { return variable(name); }
  bool operator==(const Axis& other) const = default;
};

enum class Reducer : uint8_t { None, Sum, Max, Min, Product };

// Lets the output stage iterate over something other than its elements, such as tiles. Each element must be
// written exactly once.
struct Scatter {
  Shape shape;
  std::vector<Expr> indices;  // Over the stage's axes.
  Expr guard;                 // Points where it is false are neither computed nor stored.
};

// What happens to a stage's values once they are all computed: for each point of `axes`, in row-major order,
// name[indices] = value. Both may load the stage itself, and see the earlier points' stores.
struct Update {
  std::vector<Axis> axes;
  std::vector<Expr> indices;
  Expr value;
};

// name[axes...] = reducer(reduceAxes...) body
struct Stage {
  std::string name;
  std::vector<Axis> axes;
  Expr body;  // Loads parameters and earlier stages, inside their bounds unless a select guards the load.
  Reducer reducer = Reducer::None;
  std::vector<Axis> reduceAxes;
  std::optional<Scatter> scatter;
  std::optional<Update> update;
  // What a schedule may round the two factors of a sum to. The stage's own meaning stays exact.
  Precision precision = Precision::Float32;

  TensorType type() const;
  std::vector<Axis> allAxes() const;  // `axes`, then `reduceAxes`.
  bool isReduction() const { return reducer != Reducer::None; }
  bool sumsFloatProducts() const {
    return reducer == Reducer::Sum && body->op == Op::Mul && body->type == DType::Float32;
  }
  Expr operator()(std::vector<Expr> indices) const { return load(name, body->type, std::move(indices)); }
};

struct Parameter {
  std::string name;
  TensorType type;
  bool isWeight = false;  // Known at compile time, so it may be packed or transformed then.

  Expr operator()(std::vector<Expr> indices) const { return load(name, type.dtype, std::move(indices)); }
};

// What is computed, with nothing of how. The last stage is the output. All names are C identifiers; tensors'
// are unique in the kernel and axes' in their stage. A kernel holds no user's names, so its text is the key
// of its tuning records.
struct Kernel {
  std::vector<Parameter> parameters;
  std::vector<Stage> stages;

  const Stage& output() const { return stages.back(); }
  const Stage* findStage(std::string_view name) const;
  const Parameter* findParameter(std::string_view name) const;
  TensorType typeOf(std::string_view tensor) const;
  std::vector<const Stage*> readersOf(std::string_view tensor) const;
  Precision precision() const;                           // The lowest of its stages'.
  std::string freshName(const std::string& stem) const;  // `stem`, numbered if a tensor has that name.
};

std::vector<Expr> indicesOf(const std::vector<Axis>& axes);
double pointCount(const std::vector<Axis>& axes);
std::vector<Expr> loadsOf(const Expr& expr);  // Every Load in it, in order.
Expr identityOf(Reducer reducer, DType type);
Op combinerOf(Reducer reducer);

// Each axis's range, for simplifying the stage's expressions.
VariableBounds axisBounds(const Stage& stage);
// Whether `reader` has the shape of `producer` and reads it only at its own indices.
bool readsElementwise(const Stage& reader, const Stage& producer);
void dropUnreadStages(Kernel& kernel, const std::string& kept = {});

// Floating-point operations of the stages as written; a multiply-add is two.
double countFlops(const Kernel& kernel);

// Throws UserError on a repeated or unknown name, or a load of the wrong rank or type.
void verify(const Kernel& kernel);

}  // namespace hone
