#include <QTest>
#include <array>
#include <random>

#include "expr/parser.h"
#include "expr/prove.h"
#include "expr/simplify.h"
#include "expr/symbol.h"
#include "expr/text.h"
#include "expr/traverse.h"

using namespace hone;

namespace {

const Expr kH = symbol(0, 7);
const Expr kW = symbol(1, 9);

Expr parse(const char* text) { return substitute(Parser(text, {}).expression(), {{"h", kH}, {"w", kW}}); }

// y and x run over an image, and t over its merged axes.
VariableBounds imageBounds() {
  VariableBounds bounds;
  bounds.bindRange("t", 0, kH * kW);
  bounds.bindRange("y", 0, kH);
  bounds.bindRange("x", 0, kW);
  return bounds;
}

Expr randomIndex(std::mt19937& random, int depth) {
  const auto pick = [&](const std::vector<Expr>& choices) { return choices[random() % choices.size()]; };
  if (depth == 0) {
    return pick({variable("t"), variable("y"), variable("x"), kH, kW, static_cast<int>(random() % 9) - 3});
  }
  constexpr std::array kOps{Op::Add, Op::Add,      Op::Sub,      Op::Min,      Op::Max, Op::Mul,
                            Op::Mul, Op::FloorDiv, Op::FloorDiv, Op::FloorMod, Op::Div, Op::Rem};
  const size_t choice = random() % kOps.size();
  const Expr left = randomIndex(random, depth - 1);
  return binary(kOps.at(choice), left,
                choice > 4 ? pick({2, 3, 4, -2, kW, kH * kW, kW * 2, kW + 1})
                           : randomIndex(random, static_cast<int>(random() % depth)));
}

}  // namespace

class SymbolicAlgebraTest : public QObject {
  Q_OBJECT

 private slots:
  void equalSizesHaveOneForm() {
    for (const auto& [a, b] :
         std::vector<std::pair<const char*, const char*>>{{"(h + 1) * (w + 2)", "2 + w + h * 2 + w * h"},
                                                          {"h * w * 384 // (w * 384)", "h"},
                                                          {"h * w * 6 / (w * 2)", "h + 2 * h"},
                                                          {"h * w * 4 // (w * 8)", "h // 2"},
                                                          {"h * (w - 2) // (w - 2)", "h"},
                                                          {"h * w % w", "0"},
                                                          {"((h - 1) // 2 + 1 - 1) // 2 + 1", "(h + 3) // 4"},
                                                          {"-(-h // 3)", "(h + 2) // 3"},
                                                          {"max(h, w)", "max(w, h)"},
                                                          {"min(h, h + w)", "max(h, 0)"},
                                                          {"h // 2 <= h", "true"}}) {
      QVERIFY2(simplify(parse(a)) == simplify(parse(b)), a);
    }
  }

  void rangesRemoveDivisionsAndTests() {
    const VariableBounds bounds = imageBounds();
    for (const auto& [a, b] : std::vector<std::pair<const char*, const char*>>{
             {"(y * w + x) // w", "y"},
             {"(y * w + x) % w", "x"},
             {"(y * w + x) // (w * 3)", "y // 3"},
             {"(t // w * w + t % w) * 8", "t * 8"},
             {"(t // w * w + t % w) * h", "t * h"},
             {"t // w % h", "t // w"},
             {"t // w < h && t % w < w && y * w + x < h * w", "true"},
             {"min(x // 16, (w + 15) // 16 - 1)", "x // 16"}}) {
      QVERIFY2(simplify(parse(a), bounds) == simplify(parse(b), bounds), a);
    }
    QVERIFY(!provesAtMost(parse("x + 2"), kW, bounds));
  }

  void randomExpressionsKeepTheirValuesAndBounds() {
    const VariableBounds bounds = imageBounds();
    for (unsigned seed = 0; seed < 1500; ++seed) {
      std::mt19937 random(seed);
      const Expr index = randomIndex(random, 3);
      const Expr test =
          binary(std::array{Op::Lt, Op::Le, Op::Eq}.at(seed % 3), index, randomIndex(random, 1));
      const Interval range = boundsOf(index, bounds);
      const Expr simpleIndex = simplify(index, bounds);
      const Expr simpleTest = simplify(test, bounds);
      for (int trial = 0; trial < 24; ++trial) {
        const auto h = static_cast<int64_t>(1 + random() % 5);
        const auto w = static_cast<int64_t>(1 + random() % 7);
        const Substitution point{{kH->name, h},
                                 {kW->name, w},
                                 {"t", random() % (h * w)},
                                 {"y", random() % h},
                                 {"x", random() % w}};
        const int64_t value = fixedExtent(substitute(index, point));
        QVERIFY2(value >= range.low && value <= range.high && substitute(simpleIndex, point) == value &&
                     substitute(simpleTest, point) == substitute(test, point),
                 toText(test).c_str());
      }
    }
  }
};

QTEST_GUILESS_MAIN(SymbolicAlgebraTest)
#include "symbolic_algebra_test.moc"
