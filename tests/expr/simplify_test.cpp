#include "expr/simplify.h"

#include <QTest>
#include <array>
#include <random>

#include "expr/parser.h"
#include "expr/text.h"
#include "expr/traverse.h"

using namespace hone;

namespace {

constexpr Interval kX{0, 7};
constexpr Interval kY{-3, 4};

Expr parse(const std::string& text) { return Parser(text, {}).expression(); }

VariableBounds boundsOfXY() {
  VariableBounds bounds;
  bounds.bind("x", kX);
  bounds.bind("y", kY);
  return bounds;
}

Expr randomIndex(std::mt19937& random, int depth) {
  const auto small = [&] { return Expr(static_cast<int64_t>(random() % 21) - 4); };
  if (depth == 0) {
    return random() % 4 == 0 ? small() : variable(random() % 2 == 0 ? "x" : "y");
  }
  constexpr std::array kOps{Op::Add, Op::Add,      Op::Sub,      Op::Min, Op::Max, Op::Mul,
                            Op::Mul, Op::FloorDiv, Op::FloorMod, Op::Div, Op::Rem};
  const size_t choice = random() % kOps.size();
  const Expr left = randomIndex(random, depth - 1);
  return binary(kOps.at(choice), left,
                choice > 4 && random() % 8 != 0 ? small() : randomIndex(random, depth - 1));
}

}  // namespace

class SimplifyTest : public QObject {
  Q_OBJECT

 private slots:
  void anIndexThatWrapsIsLeftAlone() {
    const Expr hash = parse("(x * 1000000007 + 1) * 998244353 * 1664525");
    QVERIFY(simplify(hash, boundsOfXY()) == hash);
  }

  void boundsRemoveDivisionsAndTests() {
    const auto simplified = [](const char* text) {
      return QString::fromStdString(toText(simplify(parse(text), boundsOfXY())));
    };
    QCOMPARE(simplified("(y * 8 + x) // 8"), "y");
    QCOMPARE(simplified("(y * 8 + x) % 8"), "x");
    QCOMPARE(simplified("(y * 8 + x) // 16"), "y // 2");
    QCOMPARE(simplified("x + y < 12"), "true");
    QCOMPARE(simplified("9 - x * 2 < 0"), "5 <= x");
  }

  void randomExpressionsKeepTheirValuesBoundsAndText() {
    const VariableBounds bounds = boundsOfXY();
    for (unsigned seed = 0; seed < 3000; ++seed) {
      std::mt19937 random(seed);
      const Expr index = randomIndex(random, 4);
      const Expr test =
          binary(std::array{Op::Lt, Op::Le, Op::Eq}.at(seed % 3), index, randomIndex(random, 1));
      QVERIFY(parse(toText(test)) == test);
      const Interval range = boundsOf(index, bounds);
      const Expr simpleIndex = simplify(index, bounds);
      const Expr simpleTest = simplify(test, bounds);
      for (int64_t x = kX.low; x <= kX.high; ++x) {
        for (int64_t y = kY.low; y <= kY.high; ++y) {
          const Substitution point{{"x", x}, {"y", y}};
          const int64_t value = fixedExtent(substitute(index, point));
          if (value < range.low || value > range.high || substitute(simpleIndex, point) != value ||
              substitute(simpleTest, point) != substitute(test, point)) {
            QFAIL(toText(test).c_str());
          }
        }
      }
    }
  }
};

QTEST_GUILESS_MAIN(SimplifyTest)
#include "simplify_test.moc"
