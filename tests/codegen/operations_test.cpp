#include <fmt/format.h>

#include <QTest>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

#include "codegen/cpu/jit.h"
#include "codegen/targets.h"
#include "kernel/evaluate.h"
#include "schedule/gpu/obstacle.h"
#include "sketch/sketch.h"
#include "support/error.h"
#include "tests/common/gpu_targets.h"

using namespace hone;

namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// The oldest CPU has no instructions for float16, for rounding or for a multiply-add.
std::vector<Target> targets() {
  const Target host = resolveTarget("host");
  return host.architecture == Architecture::X86_64 ? std::vector{host, resolveTarget("x86-64")}
                                                   : std::vector{host};
}

Tensor tensorOf(DType type, const std::vector<Scalar>& values) {
  const Tensor tensor({type, {values.size()}});
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    writeScalar(tensor.data(), type, i, values[i]);
  }
  return tensor;
}

std::vector<Scalar> edgeValues(DType type) {
  std::vector<Scalar> values{lowestOf(type), highestOf(type)};
  if (isFloat(type)) {
    // 1 + 2^-11 lies halfway between two float16s; a double can lie a hair above it, and a float cannot. So
    // does 1 + 2^-8 for bfloat16, which also makes 3.4e38 infinite.
    for (double value : {0.0,
                         1e-42,
                         6e-8,
                         1e-5,
                         0.3,
                         0.5,
                         1.0,
                         1 + 0x1p-11,
                         1 + 0x1p-11 + 0x1p-40,
                         1 + 0x1p-8,
                         1 + 0x1p-8 + 0x1p-40,
                         2.5,
                         7.0,
                         200.0,
                         65519.0,
                         65520.0,
                         3e9,
                         1e19,
                         2e19,
                         3e38,
                         3.4e38,
                         std::nan("")}) {
      values.insert(values.end(), {{.real = value}, {.real = -value}});
    }
    return values;
  }
  for (int64_t value :
       {0L, 1L, 3L, 7L, 8L, 16L, 31L, 32L, 63L, 64L, 2049L, 65520L, 0x1010001L, (1L << 62) + 1}) {
    values.insert(values.end(), {{.integer = value}, {.integer = -value}});
  }
  return values;
}

bool isDefinedOn(Op op, DType type) try {
  const Expr zero = constant(type, Scalar{});
  return static_cast<bool>(isUnary(op) ? unary(op, zero) : binary(op, zero, zero));
} catch (const InternalError&) {
  return false;
}

Expr element(const std::string& name, DType type) { return load(name, type, {variable("i")}); }

// Row r of its result is rows[r] at each element of its arguments "a" and "b".
Kernel tableOf(const std::vector<Expr>& rows, const std::vector<Tensor>& arguments) {
  Expr body = rows[0];
  for (size_t r = 1; r < rows.size(); ++r) {
    body = select(equal(variable("r"), r), rows[r], body);
  }
  Kernel kernel;
  for (const Tensor& argument : arguments) {
    kernel.parameters.push_back({kernel.parameters.empty() ? "a" : "b", argument.type()});
  }
  kernel.stages.push_back({"table", {{"r", rows.size()}, {"i", arguments[0].type().shape[0]}}, body});
  return kernel;
}

Tensor run(const Kernel& kernel, const Target& target, const std::vector<Tensor>& arguments) {
  return runKernel(kernel, defaultSchedule(kernel, target), target, arguments, ThreadPool(1));
}

// In units of the last place of `type`. What is not finite must match.
double errorOf(double actual, double exact, DType type) {
  const double rounded = convert({.real = exact}, DType::Float64, type).real;
  if (!std::isfinite(actual) || !std::isfinite(rounded)) {
    return actual == rounded || (std::isnan(actual) && std::isnan(rounded)) ? 0 : kInfinity;
  }
  const auto [digits, lowest] = type == DType::Float16    ? std::pair(10, -14)
                                : type == DType::BFloat16 ? std::pair(7, -126)
                                : type == DType::Float32  ? std::pair(23, -126)
                                                          : std::pair(52, -1022);
  return std::abs(actual - exact) / std::ldexp(1.0, std::max(std::ilogb(exact), lowest) - digits);
}

// Each row is evaluated and compiled; `allowed` gives its largest error.
void checkRows(const std::vector<Expr>& rows, const std::vector<Tensor>& arguments,
               const std::function<double(size_t)>& allowed,
               const std::function<std::string(size_t)>& label) {
  const int64_t count = arguments[0].type().elementCount();
  std::vector<Target> all = targets();
  all.insert(all.end(), {cudaStandIn(), openCl()});
  for (const Target& target : all) {
    // A row that a GPU lacks would keep the others from it.
    std::vector<size_t> numbers;
    std::vector<Expr> kept;
    for (size_t row = 0; row < rows.size(); ++row) {
      if (!target.hasGpu() || gpuObstacleOf(tableOf({rows[row]}, arguments)) == GpuObstacle::None) {
        numbers.push_back(row);
        kept.push_back(rows[row]);
      }
    }
    if (kept.empty()) {
      continue;
    }
    const Kernel kernel = tableOf(kept, arguments);
    const Tensor wanted = evaluate(kernel, arguments);
    const DType type = wanted.type().dtype;
    const Tensor got = run(kernel, target, arguments);
    for (int64_t i = 0; i < wanted.type().elementCount(); ++i) {
      const size_t row = numbers[i / count];
      if (isFloat(type) ? errorOf(got.realAt(i), wanted.realAt(i), type) > allowed(row)
                        : got.at(i).integer != wanted.at(i).integer) {
        QFAIL(fmt::format("{} of {} {} and {} on {} is {}, not {}", label(row),
                          nameOf(arguments[0].type().dtype), arguments[0].realAt(i % count),
                          arguments.back().realAt(i % count), target.name(), got.realAt(i), wanted.realAt(i))
                  .c_str());
      }
    }
  }
}

}  // namespace

class OperationsTest : public QObject {
  Q_OBJECT

 private slots:
  void everyOperationMatchesItsDefinition() {
    for (const TypeFacts& facts : allTypes()) {
      const DType type = facts.type;
      std::vector<Scalar> left;
      std::vector<Scalar> right;
      for (Scalar a : edgeValues(type)) {
        for (Scalar b : edgeValues(type)) {
          left.push_back(convert(a, isFloat(type) ? DType::Float64 : DType::Int64, type));
          right.push_back(convert(b, isFloat(type) ? DType::Float64 : DType::Int64, type));
        }
      }
      std::vector<Op> ops;
      std::vector<Expr> rows;
      for (auto op = Op::Add; op <= Op::Round; op = static_cast<Op>(static_cast<int>(op) + 1)) {
        if (op != Op::ToBits && op != Op::FromBits && isDefinedOn(op, type)) {
          const Expr a = element("a", type);
          rows.push_back(cast(type, isUnary(op) ? unary(op, a) : binary(op, a, element("b", type))));
          ops.push_back(op);
        }
      }
      checkRows(
          rows, {tensorOf(type, left), tensorOf(type, right)},
          [&](size_t row) { return !isTranscendental(ops[row]) ? 0
                                   : type == DType::Float32    ? 6
                                                               : 1; },
          [&](size_t row) { return std::string(spellingOf(ops[row])); });
    }
  }

  void everyConversionMatchesItsDefinition() {
    for (const TypeFacts& facts : allTypes()) {
      const DType from = facts.type;
      std::vector<Expr> rows;
      for (const TypeFacts& wanted : allTypes()) {
        const DType to = wanted.type;
        const Expr value = cast(to, element("a", from));
        rows.push_back(cast(DType::UInt64,
                            isFloat(to) ? unary(Op::ToBits, select(equal(value, value), value, 0)) : value));
      }
      std::vector<Scalar> values = edgeValues(from);
      for (Scalar& value : values) {
        value = convert(value, isFloat(from) ? DType::Float64 : DType::Int64, from);
      }
      checkRows(rows, {tensorOf(from, values)}, {},
                [](size_t row) { return std::string(allTypes()[row].name); });
    }
  }

  void everyFloat16RoundsToEven() {
    // Each float16, and the floats at, just below and just above the point halfway to the next.
    std::vector<Scalar> halves;
    std::vector<Scalar> floats;
    for (int64_t bits = 0; bits < 0x10000; ++bits) {
      halves.push_back(applyOp(Op::FromBits, DType::UInt16, {.integer = bits}));
      const auto middle = static_cast<float>(
          (halves.back().real + applyOp(Op::FromBits, DType::UInt16, {.integer = (bits + 1) & 0xffff}).real) /
          2);
      floats.insert(floats.end(), {{.real = middle},
                                   {.real = std::nextafter(middle, 0.0F)},
                                   {.real = std::nextafter(middle, 2 * middle)}});
    }
    const auto exactly = [](size_t) { return 0; };
    const auto label = [](size_t) { return "a cast"; };
    checkRows({cast(DType::Float32, element("a", DType::Float16))}, {tensorOf(DType::Float16, halves)},
              exactly, label);
    checkRows({cast(DType::Float16, element("a", DType::Float32))}, {tensorOf(DType::Float32, floats)},
              exactly, label);
  }

  void sinesReachOneAndNeverPassIt() {
    std::vector<Scalar> angles;
    for (int i = -4000; i <= 4000; ++i) {
      angles.insert(angles.end(), {{.real = i * 1e-7}, {.real = std::numbers::pi / 2 + i * 1e-7}});
    }
    const Tensor x = tensorOf(DType::Float32, angles);
    const Expr a = element("a", DType::Float32);
    for (const Target& target : targets()) {
      const Tensor y = run(tableOf({unary(Op::Cos, a), unary(Op::Sin, a)}, {x}), target, {x});
      QVERIFY(std::ranges::max(y.values<float>()) == 1);
      QVERIFY(y.realAt(8000) == 1 && y.realAt(std::ssize(angles) + 8001) == 1);
    }
  }

  void powersAndRemaindersAreRoundedOnce() {
    std::vector<Scalar> left;
    std::vector<Scalar> right;
    for (int i = -200; i <= 200; ++i) {
      for (const double y : {-31.0, -2.0, -0.37, 0.5, 1.0, 3.0, 4.7, 16.0, 1e4}) {
        left.insert(left.end(), {{.real = i * 0.25}, {.real = std::pow(1.5, i)}, {.real = 1 + i * 1e-5}});
        right.insert(right.end(), 3, {.real = y});
      }
    }
    const std::vector arguments{tensorOf(DType::Float32, left), tensorOf(DType::Float32, right)};
    for (const Op op : {Op::Pow, Op::Rem}) {
      const Kernel kernel =
          tableOf({binary(op, element("a", DType::Float32), element("b", DType::Float32))}, arguments);
      const Tensor actual = run(kernel, targets().back(), arguments);
      for (int64_t i = 0; i < std::ssize(left); ++i) {
        const Scalar exact = applyOp(op, DType::Float64, arguments[0].at(i), arguments[1].at(i));
        QVERIFY(errorOf(actual.realAt(i), exact.real, DType::Float32) <= 0.501);
      }
    }
  }

  void inlineFunctionsAreAccurateOverAllFloats() {
    constexpr uint64_t kStride = 4099;
    const Tensor x({DType::Float32, {(uint64_t{1} << 32) / kStride}});
    const std::span<float> points = x.values<float>();
    for (size_t i = 0; i < points.size(); ++i) {
      points[i] = std::bit_cast<float>(static_cast<uint32_t>(i * kStride));
    }
    for (const auto& [op, allowed] :
         {std::pair(Op::Exp, 3), std::pair(Op::Log, 2), std::pair(Op::Log1p, 4), std::pair(Op::Tanh, 6),
          std::pair(Op::Erf, 6), std::pair(Op::Expm1, 6), std::pair(Op::Sin, 3), std::pair(Op::Cos, 3),
          std::pair(Op::Tan, 6), std::pair(Op::Asin, 6), std::pair(Op::Acos, 6), std::pair(Op::Atan, 3),
          std::pair(Op::Sinh, 6), std::pair(Op::Cosh, 6), std::pair(Op::Asinh, 6), std::pair(Op::Acosh, 6),
          std::pair(Op::Atanh, 6)}) {
      for (const Target& target : targets()) {
        const Tensor y = run(tableOf({unary(op, element("a", DType::Float32))}, {x}), target, {x});
        const std::span<float> results = y.values<float>();
        double worst = 0;
        for (size_t i = 0; i < points.size(); ++i) {
          worst = std::max(worst, errorOf(results[i], applyOp(op, DType::Float64, {.real = points[i]}).real,
                                          DType::Float32));
        }
        QVERIFY2(worst <= allowed,
                 fmt::format("{} on {} is off by {} ulp", spellingOf(op), target.cpu, worst).c_str());
      }
    }
  }
};

QTEST_GUILESS_MAIN(OperationsTest)
#include "operations_test.moc"
