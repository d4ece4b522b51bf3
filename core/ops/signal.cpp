// A DFT is a product with a matrix, and the importer makes a long transform of several short ones. The last
// dimension of a signal holds its real part and, if it has two elements, its imaginary part.

#include <numbers>

#include "ops/operator.h"

namespace hone {
namespace {

Expr real(double value) { return constant(DType::Float64, value); }
Expr real(const Expr& value) { return cast(DType::Float64, value); }

// What the part `from` of a sample adds to the part `to` of a result, at the angle of `step` in "length".
Expr basisValue(const Call& call, const Expr& step, const Expr& from, const Expr& to) {
  const Expr length = call.dimensions("length")[0];
  const bool isInverse = call.integer("inverse") != 0;
  const Expr angle = real(step) * real((isInverse ? 2 : -2) * std::numbers::pi) / real(length);
  // The first and middle results of a real signal are real, but rounding leaves them an imaginary trace. Its
  // sign decides whether a phase is pi or -pi. With this one the first's is pi, as in PyTorch and ONNX
  // Runtime.
  const Expr isTrace = both(less(from, to), equal(floorMod(step * 2, length), 0));
  const Expr value = unary(Op::Cos, angle + real(from - to) * real(std::numbers::pi / 2)) *
                     select(isTrace, real(-1.0), real(1.0));
  return call.integer("divides") != 0 ? value / real(length) : value;
}

// The matrix, as [sample, its part, the result's part, frequency] of the size "shape".
Operand defineFourierBasis(const Call& call) {
  const std::vector<Axis> axes = plainAxes(call.dimensions("shape"));
  const std::vector<Expr> at = indicesOf(axes);
  const Expr step = floorMod(at[0] * at[3], call.dimensions("length")[0]);
  return call.stages.add("basis", axes,
                         cast(dtypeNamed(call.text("dtype")).value(), basisValue(call, step, at[1], at[2])));
}

// The inputs are the signal and the basis. The frequencies take the place of "axis".
Operand defineFourier(const Call& call) {
  requireDomain(call.inputs, Domain::Float);
  const Operand& signal = call.inputs[0];
  const Operand& basis = call.inputs[1];
  const int64_t axis = call.integer("axis");
  Shape shape = signal.type.shape;
  shape[axis] = basis.type.shape[3];
  shape.back() = basis.type.shape[2];
  const std::vector<Axis> axes = plainAxes(shape);

  const Axis sample{"r", signal.type.shape[axis]};
  const Axis part{"s", signal.type.shape.back()};
  std::vector<Expr> indices = indicesOf(axes);
  indices[axis] = sample.index();
  indices.back() = part.index();
  const Expr weight = basis({sample.index(), part.index(), axes.back().index(), axes[axis].index()});

  // Vectors run along the frequencies, since there are only two parts.
  std::vector<Axis> sumAxes = axes;
  sumAxes.erase(sumAxes.begin() + axis);
  sumAxes.push_back(axes[axis]);
  const Operand sums =
      call.stages.addReduction("fourier", sumAxes, Reducer::Sum, {sample, part}, signal(indices) * weight);
  return call.stages.add("spectrum", axes, sums(indicesOf(sumAxes)));
}

// Each sample along "axis", between the first and the middle one of "length", stands for its conjugate too.
Operand defineWithConjugates(const Call& call) {
  const Operand& signal = call.inputs[0];
  const std::vector<Axis> axes = plainAxes(signal.type.shape);
  const Expr twice = axes[call.integer("axis")].index() * 2;
  const Expr copies = select(both(less(0, twice), less(twice, call.dimensions("length")[0])), 2, 1);
  return call.stages.add("doubled", axes, signal(indicesOf(axes)) * cast(signal.dtype(), copies));
}

// Swaps the rows and the columns of [outer, row, column, inner, part], and turns each by the basis's angle.
Operand defineTwiddle(const Call& call) {
  requireDomain(call.inputs, Domain::Float);
  Shape shape = call.inputs[0].type.shape;
  std::swap(shape[1], shape[2]);
  const std::vector<Axis> axes = plainAxes(shape);
  const std::vector<Expr> at = indicesOf(axes);
  const auto from = [&](int part) {
    return call.inputs[0]({at[0], at[2], at[1], at[3], part}) * call.inputs[1]({at[1], part, at[4], at[2]});
  };
  return call.stages.add("twiddle", axes, from(0) + from(1));
}

// [batch, samples, parts] becomes [batch, frames, "length", parts].
Operand defineFrames(const Call& call) {
  const Shape& shape = call.inputs[0].type.shape;
  const Expr length = call.dimensions("length")[0];
  const Expr step = call.integer("step");
  call.stages.requireThat(lessEqual(length, shape[1]), "its signal is shorter than a frame");
  const std::vector<Axis> axes =
      plainAxes({shape[0], floorDiv(shape[1] - length, step) + 1, length, shape[2]});
  const std::vector<Expr> at = indicesOf(axes);
  return call.stages.add("frames", axes, call.inputs[0]({at[0], at[1] * step + at[2], at[3]}));
}

// The inputs are the sample rate and the lowest and highest frequency. Each column is a triangle over the
// spectrum's bins, with its corners evenly spaced on the mel scale.
Operand defineMelWeightMatrix(const Call& call) {
  const Expr bands = call.dimensions("bands")[0];
  const Expr length = call.dimensions("length")[0];
  constexpr double kKnee = 700;  // In hertz. The scale is proportional to log(1 + frequency / knee).
  const auto mel = [&](size_t position) {
    return unary(Op::Log1p, real(call.inputs[position]({})) / real(kKnee));
  };
  const Axis corner{"j", bands + 2};
  const Expr hertz =
      real(kKnee) * unary(Op::Expm1, mel(1) + real(corner.index()) * (mel(2) - mel(1)) / real(corner.extent));
  const Operand corners = call.stages.add(
      "corners", {corner}, unary(Op::Floor, real(length + 1) * hertz / real(call.inputs[0]({}))));

  const std::vector<Axis> axes = plainAxes({floorDiv(length, 2) + 1, bands});
  const Expr bin = real(axes[0].index());
  const Expr peak = corners({axes[1].index() + 1});
  const Expr foot = select(less(bin, peak), corners({axes[1].index()}), corners({axes[1].index() + 2}));
  const Expr height = select(equal(peak, foot), real(equal(bin, peak)), max((bin - foot) / (peak - foot), 0));
  return call.stages.add("mel_weights", axes, cast(dtypeNamed(call.text("dtype")).value(), height));
}

}  // namespace

std::vector<Operator> signalOperators() {
  return {
      {"FourierBasis", Fusion::Barrier, 0, 0, defineFourierBasis},
      {"DFT", Fusion::Anchor, 2, 2, defineFourier},
      {"WithConjugates", Fusion::Movement, 1, 1, defineWithConjugates},
      {"Twiddle", Fusion::Movement, 2, 2, defineTwiddle},
      {"Frames", Fusion::Movement, 1, 1, defineFrames},
      {"MelWeightMatrix", Fusion::Barrier, 3, 3, defineMelWeightMatrix},
  };
}

}  // namespace hone
