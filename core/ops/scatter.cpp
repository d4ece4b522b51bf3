// Operators that change a copy of their input in order, so that of two stores to one element the later wins.

#include "ops/indexing.h"

namespace hone {
namespace {

using UpdateOf = std::function<Update(const Operand& self)>;

Operand addUpdatedCopy(const Call& call, const UpdateOf& update) {
  const std::vector<Axis> axes = plainAxes(call.inputs[0].type.shape);
  return call.stages.addUpdated("scatter", axes, call.inputs[0](indicesOf(axes)), update);
}

Expr combined(const Call& call, const Expr& old, const Expr& value) {
  const std::string& reduction = call.text("reduction");
  if (reduction == "none") {
    return value;
  }
  const bool isBool = value->type == DType::Bool;
  if (reduction == "add" || reduction == "max") {
    return binary(isBool ? Op::Or : reduction == "add" ? Op::Add : Op::Max, old, value);
  }
  require(reduction == "mul" || reduction == "min", "the reduction '{}' is unknown", reduction);
  return binary(isBool ? Op::And : reduction == "mul" ? Op::Mul : Op::Min, old, value);
}

Operand defineScatterElements(const Call& call) {
  const int64_t axis = call.integer("axis");
  return addUpdatedCopy(call, [&](const Operand& self) {
    const std::vector<Axis> axes = plainAxes(call.inputs[1].type.shape);
    std::vector<Expr> indices = indicesOf(axes);
    indices[axis] = indexInto(call.inputs[1](indices), self.type.shape[axis]);
    return Update{axes, indices, combined(call, self(indices), call.inputs[2](indicesOf(axes)))};
  });
}

Operand defineScatterNd(const Call& call) {
  const Operand& positions = call.inputs[1];
  const size_t outer = positions.rank() - 1;
  const size_t depth = call.integer("depth");
  return addUpdatedCopy(call, [&](const Operand& self) {
    const std::vector<Axis> axes =
        plainAxes(joined(part(positions.type.shape, 0, outer), part(self.type.shape, depth)));
    const std::vector<Expr> own = indicesOf(axes);
    std::vector<Expr> indices;
    for (size_t entry = 0; entry < depth; ++entry) {
      indices.push_back(indexInto(positions(joined(part(own, 0, outer), {entry})), self.type.shape[entry]));
    }
    indices = joined(indices, part(own, outer));
    return Update{axes, indices, combined(call, self(indices), call.inputs[2](own))};
  });
}

// A cache, its new entries, and where they start in each sample of the batch.
Operand defineTensorScatter(const Call& call) {
  const int64_t axis = call.integer("axis");
  return addUpdatedCopy(call, [&](const Operand& self) {
    const std::vector<Axis> axes = plainAxes(call.inputs[1].type.shape);
    std::vector<Expr> indices = indicesOf(axes);
    const Expr length = self.type.shape[axis];
    const Expr start = cast(DType::Int64, call.inputs[2]({indices[0]}));
    const Expr place = call.integer("circular") != 0
                           ? floorMod(floorMod(start, length) + indices[axis], length)
                           : start + indices[axis];
    indices[axis] = clampInto(place, length);
    return Update{axes, indices, call.inputs[1](indicesOf(axes))};
  });
}

// Values, and their flat positions in the result, which is a vector of "length".
Operand defineUnpool(const Call& call) {
  const Operand& values = call.inputs[0];
  const std::vector<Axis> axes = plainAxes(values.type.shape);
  const Shape length = call.dimensions("length");
  return call.stages.addUpdated(
      "unpool", plainAxes(length), constant(values.dtype(), Scalar{}), [&](const Operand&) {
        return Update{axes, {clampInto(call.inputs[1](indicesOf(axes)), length[0])}, values(indicesOf(axes))};
      });
}

// Each element starts as its own term, and then takes in the total before it.
Operand addCumulative(const Call& call, double identity, Expr (*combine)(const Expr&, const Expr&)) {
  requireDomain(call.inputs, Domain::Number);
  const Operand& input = call.inputs[0];
  const int64_t axis = call.integer("axis");
  const bool isReversed = call.integer("reverse") != 0;
  const std::vector<Axis> axes = plainAxes(input.type.shape);
  const Expr step = axes[axis].index();
  const Expr length = axes[axis].extent;
  const auto at = [&](const Expr& position) {
    std::vector<Expr> indices = indicesOf(axes);
    indices[axis] = position;
    return indices;
  };
  const Expr term =
      call.integer("exclusive") == 0
          ? input(at(step))
          : select(isReversed ? less(step, length - 1) : less(0, step),
                   input(at(isReversed ? step + 1 : step - 1)), constant(input.dtype(), identity));
  return call.stages.addUpdated("cumulative", axes, term, [&](const Operand& self) {
    std::vector<Axis> steps = axes;
    steps[axis].extent = max(length - 1, 0);
    const std::vector<Expr> next = at(isReversed ? length - 2 - step : step + 1);
    const std::vector<Expr> done = at(isReversed ? length - 1 - step : step);
    return Update{steps, next, combine(self(done), self(next))};
  });
}

Operand defineCumSum(const Call& call) { return addCumulative(call, 0, operator+); }

Operand defineCumProd(const Call& call) { return addCumulative(call, 1, operator*); }

Operand defineLogCumSumExp(const Call& call) {
  requireDomain(call.inputs, Domain::Float);
  return addCumulative(call, -std::numeric_limits<double>::infinity(), [](const Expr& a, const Expr& b) {
    // Equal infinities have no difference.
    const Expr gap = select(equal(a, b), 0, unary(Op::Abs, a - b));
    return max(a, b) + unary(Op::Log1p, unary(Op::Exp, -gap));
  });
}

}  // namespace

std::vector<Operator> scatterOperators() {
  using enum Trait;
  return {
      {"ScatterElements", Fusion::Barrier, 3, 3, defineScatterElements, {MovesElements}},
      {"ScatterND", Fusion::Barrier, 3, 3, defineScatterNd, {MovesElements}},
      {"TensorScatter", Fusion::Barrier, 3, 3, defineTensorScatter, {MovesElements}},
      {"Unpool", Fusion::Barrier, 2, 2, defineUnpool},
      {"CumSum", Fusion::Barrier, 1, 1, defineCumSum},
      {"CumProd", Fusion::Barrier, 1, 1, defineCumProd},
      {"LogCumSumExp", Fusion::Barrier, 1, 1, defineLogCumSumExp},
  };
}

}  // namespace hone
