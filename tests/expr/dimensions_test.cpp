#include "expr/dimensions.h"

#include <QTest>
#include <array>
#include <random>

#include "expr/simplify.h"
#include "expr/text.h"

namespace hone::testing {
namespace {

const Expr kA = symbol(0, 1);
const Expr kB = symbol(1, 128);

#define COMPARE_DIMENSIONS(actual, expected) \
  QCOMPARE(toText(canonical(actual)).c_str(), toText(expected).c_str())

class RandomSizes {
 public:
  Expr size(int depth) {
    if (depth == 0) {
      return std::array<Expr, 4>{kA, kB, kB, below(9) - 3}[below(4)];
    }
    const Expr x = size(depth - 1);
    const Expr y = size(below(depth));
    switch (below(10)) {
      case 0:
        return x * (below(7) - 3);
      case 1:
        return binary(std::array{Op::FloorDiv, Op::FloorMod, Op::Div, Op::Rem}[below(4)], x, 1 + below(6));
      case 2:
        return floorDiv(x, below(2) == 0 ? Expr(-1 - below(3)) : kA + 1);
      case 3:
        return select(condition(depth - 1), x, y);
      case 4:
        return cast(DType::Int64, cast(DType::Int32, x) + cast(DType::Int32, y));
      case 5: {
        const Expr factor = constant(DType::Float32, std::array{0.5, 3.0, 0.75, 0.7, -2.0}[below(5)]);
        const Expr scaled = binary(below(2) == 0 ? Op::Mul : Op::Div, cast(DType::Float32, x), factor);
        return cast(DType::Int64, unary(std::array{Op::Floor, Op::Ceil, Op::Neg}[below(3)], scaled));
      }
      default:
        return binary(std::array{Op::Add, Op::Sub, Op::Mul, Op::Min, Op::Max}[below(5)], x, y);
    }
  }

  Expr condition(int depth) {
    const Expr x = size(depth);
    return binary(std::array{Op::Eq, Op::Lt, Op::Le}[below(3)], x, size(below(depth + 1)));
  }

  int below(int count) { return static_cast<int>(random_() % count); }

 private:
  std::mt19937 random_{1};
};

}  // namespace

class DimensionsTest : public QObject {
  Q_OBJECT

 private slots:
  void equalSizesAreSpelledAlike() {
    QCOMPARE(canonical((kA + 1) * (kB - 2)), canonical(kB - 2 * kA + kB * kA - 2));
    COMPARE_DIMENSIONS(floorDiv(kA * kB * 384, kB * kA * 32), Expr(12));
    COMPARE_DIMENSIONS(floorDiv((kA + 3) * kB, kA + 3), kB);
    COMPARE_DIMENSIONS(floorDiv(floorDiv(kB - 1, 2) + 1 - 1, 2) + 1, floorDiv(kB + 3, 4));
    COMPARE_DIMENSIONS(max(max(kB - 1, 0) - 1, 0), max(kB - 2, 0));
    COMPARE_DIMENSIONS(min(floorDiv(kB + 1, 2), kB), floorDiv(kB + 1, 2));
    COMPARE_DIMENSIONS(select(equal(kB, -1), 1, kB), kB);
  }

  void exactFloatsBecomeIntegers() {
    const Expr real = cast(DType::Float32, cast(DType::Int32, kB));
    COMPARE_DIMENSIONS(cast(DType::Int64, real), kB);
    COMPARE_DIMENSIONS(cast(DType::Int64, unary(Op::Floor, real * constant(DType::Float32, 0.5))),
                       floorDiv(kB, 2));
    COMPARE_DIMENSIONS(cast(DType::Int64, unary(Op::Ceil, real / 7)), floorDiv(kB + 6, 7));
    QVERIFY(!canonical(cast(DType::Int64, real * constant(DType::Float32, 0.7)))->isIndex);
  }

  void provesOnlyWhatAlwaysHolds() {
    QVERIFY(isProvable(lessEqual(kB - max(kB - 1, 0), 1)));
    QVERIFY(isProvable(less(floorMod(kB, 5), 5)));
    // A pool's windows end within its input.
    for (const int stride : {1, 2, 32}) {
      QVERIFY(isProvable(
          lessEqual(floorDiv(kB + stride - 1, stride * 2) * 2, floorDiv(kB + stride - 1, stride))));
    }
    QVERIFY(!isProvable(less(0, kB)));
    QVERIFY(!isProvable(equal(floorDiv(kB, 2) * 2, kB)));
  }

  void canonicalFormsKeepTheirValuesAndStayAsTheyAre() {
    RandomSizes random;
    for (int i = 0; i < 1500; ++i) {
      const Expr original = i % 3 == 0 ? random.condition(2) : random.size(3);
      const Expr simplified = canonical(original);
      const std::string texts = toText(original) + " became " + toText(simplified);
      QVERIFY2(canonical(simplified) == simplified,
               (texts + ", then " + toText(canonical(simplified))).c_str());
      // Loops see a dimension through simplify(), which must find nothing to change.
      QVERIFY2(!simplified->isIndex || simplify(simplified) == simplified,
               (texts + ", but as an index " + toText(simplify(simplified))).c_str());
      for (int trial = 0; trial < 8; ++trial) {
        const SymbolValues values{{kA->name, random.below(5)}, {kB->name, random.below(4 + trial * 3)}};
        QVERIFY2(bindSymbols(original, values) == bindSymbols(simplified, values), texts.c_str());
      }
    }
  }
};

}  // namespace hone::testing

QTEST_GUILESS_MAIN(hone::testing::DimensionsTest)
#include "dimensions_test.moc"
