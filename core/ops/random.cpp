// Each element follows from the operand, which is the key that a Draw gave, and from its own position. So no
// schedule or number of threads changes it. runtime/random.h describes the generator.

#include "runtime/random.h"

#include <cmath>
#include <numbers>

#include "ops/operator.h"

namespace hone {
namespace {

Expr word(uint64_t value) { return constant(DType::UInt64, Scalar{.integer = static_cast<int64_t>(value)}); }

Expr randomWord(const Expr& key, const Expr& n) {
  const auto folded = [](const Expr& bits, int shift) {
    return binary(Op::BitXor, bits, binary(Op::ShiftRight, bits, word(shift)));
  };
  Expr bits = cast(DType::UInt64, key) + cast(DType::UInt64, n) * word(kHoneRandomStep);
  bits = folded(bits, kHoneRandomShifts[0]) * word(kHoneRandomFactors[0]);
  bits = folded(bits, kHoneRandomShifts[1]) * word(kHoneRandomFactors[1]);
  return folded(bits, kHoneRandomShifts[2]);
}

class RandomTensor {
 public:
  explicit RandomTensor(const Call& call)
      : call_(call), type_(dtypeNamed(call.text("dtype")).value()), shape_(call.dimensions("shape")) {}

  Expr number(double value) const { return constant(type_, value); }
  double attribute(const std::string& name) const { return realOf(call_.attributes, name); }
  bool isDouble() const { return type_ == DType::Float64; }

  // One of the `count` numbers from 0 to below 1 that each element has, with every digit that its type holds.
  Expr fraction(int which, int count) const {
    const int digits = isDouble() ? std::numeric_limits<double>::digits : std::numeric_limits<float>::digits;
    const Expr position = flatIndex(indicesOf(plainAxes(shape_)), shape_);
    const Expr bits =
        binary(Op::ShiftRight, randomWord(call_.inputs[0]({}), position * count + which), word(64 - digits));
    return cast(type_, cast(isDouble() ? DType::Int64 : DType::Int32, bits)) * number(std::ldexp(1, -digits));
  }

  Operand add(const Expr& element) const { return call_.stages.add("random", plainAxes(shape_), element); }

 private:
  const Call& call_;
  DType type_;
  Shape shape_;
};

Operand defineUniform(const Call& call) {
  const RandomTensor random(call);
  const double low = random.attribute("low");
  const double high = random.attribute("high");
  const Expr value = random.fraction(0, 1) * random.number(high - low) + random.number(low);
  // Rounding must not reach `high`.
  const double last = random.isDouble() ? std::nextafter(high, low)
                                        : std::nextafter(static_cast<float>(high), static_cast<float>(low));
  return random.add(low < high ? min(value, random.number(last)) : value);
}

// By Box and Muller's transform.
Operand defineNormal(const Call& call) {
  const RandomTensor random(call);
  const Expr radius =
      unary(Op::Sqrt, random.number(-2) * unary(Op::Log, random.number(1) - random.fraction(0, 2)));
  const Expr normal = radius * unary(Op::Cos, random.fraction(1, 2) * random.number(2 * std::numbers::pi));
  return random.add(normal * random.number(random.attribute("scale")) +
                    random.number(random.attribute("mean")));
}

}  // namespace

std::vector<Operator> randomOperators() {
  return {{"RandomUniform", Fusion::Barrier, 1, 1, defineUniform},
          {"RandomNormal", Fusion::Barrier, 1, 1, defineNormal}};
}

}  // namespace hone
