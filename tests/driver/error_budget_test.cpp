#include <QTest>

#include "driver/precision/budget.h"

namespace hone::testing {
namespace {

PrecisionLayer layerOf(const std::string& name, double narrowSeconds, double effect) {
  return {.name = name, .costs = {{Precision::Float32, {1, 0}}, {Precision::Int16, {narrowSeconds, effect}}}};
}

}  // namespace

class ErrorBudgetTest : public QObject {
  Q_OBJECT

 private slots:
  void goesToTheLayersThatSaveMostForTheirEffect() {
    const std::vector layers{layerOf("dear", 0.5, 0.9), layerOf("cheap", 0.5, 0.3), layerOf("fair", 0.6, 0.4),
                             layerOf("slower", 1.1, 0)};
    const LayerPrecisions chosen = shareOutError(layers, {}, 1);
    QVERIFY(chosen == (LayerPrecisions{{"cheap", Precision::Int16}, {"fair", Precision::Int16}}));
    QCOMPARE(estimateError(layers, chosen), 0.5);
    QCOMPARE(estimateSeconds(layers, chosen), 3.1);
  }

  void keepsMoreMarginForWhatInt8Adds() {
    std::vector layers{layerOf("first", 0.5, 1), layerOf("second", 0.5, 1)};
    layers[1].costs[Precision::Int8] = {0.3, 1};
    QCOMPARE(marginForInt8(layers, {}), 1.0);
    QCOMPARE(marginForInt8(layers, {{"second", Precision::Int16}}), 1.0);
    QCOMPARE(marginForInt8(layers, {{"second", Precision::Int8}}), 1.5);
    QCOMPARE(marginForInt8(layers, {{"first", Precision::Int16}, {"second", Precision::Int8}}), 1.25);
  }

  void expectsMoreOfErrorsThatScatterAndOfFewSamples() {
    QCOMPARE(rareErrorOf({1e-3, 1e-3, 1e-3}), 1e-3);
    // Their logarithms have a mean of 0 and a deviation of 0.74, and Student's t for eight is 3.00.
    QVERIFY(std::abs(rareErrorOf({0.5, 2, 0.5, 2, 0.5, 2, 0.5, 2}) / 10.5 - 1) < 0.15);
    QVERIFY(rareErrorOf({0.5, 2}) > rareErrorOf({0.5, 2, 0.5, 2}));
    QCOMPARE(rareErrorOf({0, 0, 1e-3}), 0.0);
  }
};

}  // namespace hone::testing

QTEST_GUILESS_MAIN(hone::testing::ErrorBudgetTest)
#include "error_budget_test.moc"
