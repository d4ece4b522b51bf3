#include "sketch/sketch.h"

#include <QTest>
#include <future>
#include <random>
#include <set>

#include "kernel/text.h"
#include "loops/passes.h"
#include "lower/lower.h"
#include "sketch/cpu/register_tiles.h"
#include "tests/schedule/rule_examples.h"

using namespace hone;

namespace {

const Target kTarget{.vectorBytes = 32, .fusedMultiplyAdd = true};

Kernel example(std::string_view name) {
  return parseKernel(std::ranges::find(kRuleExamples, name, &RuleExample::name)->kernel);
}

std::vector<Schedule> randomSchedules(const Sketch& sketch, int count) {
  std::mt19937_64 random;
  std::vector<Schedule> schedules;
  for (int i = 0; i < count; ++i) {
    Decisions decisions;
    for (const Knob& knob : sketch.knobs) {
      decisions.push_back(knob.choices[random() % knob.choices.size()]);
    }
    schedules.push_back(sketch.instantiate(decisions));
  }
  return schedules;
}

QString defaultLoops(std::string_view name) {
  const Kernel kernel = example(name);
  return QString::fromStdString(
      toText(optimizeLoops(lower(kernel, defaultSchedule(kernel, kTarget)).program, kTarget)));
}

}  // namespace

class SketchTest : public QObject {
  Q_OBJECT

 private slots:
  void rulesApplyWhereTheyShould_data() {
    QTest::addColumn<QString>("sketches");
    for (const RuleExample& each : kRuleExamples) {
      QTest::newRow(each.name) << each.sketches;
    }
  }

  void rulesApplyWhereTheyShould() {
    QStringList names;
    for (const Sketch& sketch : deriveSketches(example(QTest::currentDataTag()), kTarget)) {
      names.push_back(QString::fromStdString(sketch.name));
    }
    std::sort(names.begin() + 1, names.end());
    QTEST(names.join(' '), "sketches");
  }

  void everyDecisionLowersTheSameOnAnyThread() {
    for (const RuleExample& each : kRuleExamples) {
      const Kernel kernel = parseKernel(each.kernel);
      for (const Sketch& sketch : deriveSketches(kernel, kTarget)) {
        const auto lowerAll = [&] {
          std::string loops;
          for (const Schedule& schedule : randomSchedules(sketch, 30)) {
            loops += toText(lower(kernel, schedule).program);
          }
          return loops;
        };
        std::future<std::string> other = std::async(std::launch::async, lowerAll);
        QVERIFY2(lowerAll() == other.get(), each.name);
      }
    }
  }

  void productsAndConvolutionsHaveThousandsOfSchedules() {
    for (const char* name : {"product", "product of inputs", "strided convolution", "Winograd"}) {
      for (const Sketch& sketch : deriveSketches(example(name), kTarget)) {
        std::set<std::string> distinct;
        for (const Schedule& schedule : randomSchedules(sketch, 3000)) {
          distinct.insert(toText(schedule));
        }
        QVERIFY2(distinct.size() > 2000, name);
      }
    }
  }

  void knobNamesAreUniqueAndDoNotDependOnTheStages() {
    const auto namesOf = [](const Kernel& kernel) {
      std::multiset<std::string> names;
      const std::vector<Sketch> sketches = deriveSketches(kernel, kTarget);
      for (const Knob& knob : std::ranges::find(sketches, "direct", &Sketch::name)->knobs) {
        names.insert(knob.name);
      }
      return names;
    };
    for (const char* name : {"product", "strided convolution", "softmax"}) {
      const std::multiset<std::string> names = namesOf(example(name));
      QCOMPARE(std::set(names.begin(), names.end()).size(), names.size());
      QVERIFY(names.contains("tile") && names.contains("rows") && names.contains("unroll"));
    }
  }

  void rowReductionsLoadWholeVectors() {
    for (const char* name : {"dot product", "matrix by vector", "mean of planes", "softmax"}) {
      const QStringList reads = defaultLoops(name).split(" a[").mid(1);
      QVERIFY2(!reads.empty(), name);
      for (const QString& read : reads) {
        QVERIFY2(read.startsWith("ramp(") == read.section(']', 0, 0).contains(", 1, "), qPrintable(read));
      }
      QVERIFY2(reads[0].section(']', 0, 0).endsWith(", 1, 8)"), qPrintable(reads[0]));
    }
  }

  void aLongDotProductIsSharedAmongThreads() {
    const Kernel kernel = parseKernel("kernel 1\ninput a: f32[1000000]\nout[] = sum(k: 1000000) a[k] * a[k]");
    QVERIFY(toText(defaultSchedule(kernel, kTarget)).find("parallel out_k k_block") != std::string::npos);
  }

  void aTileOfWideAccumulatorsFitsTheRegisters() {
    for (const DType type : {DType::Float32, DType::Int32, DType::Float64, DType::Int64}) {
      const Kernel kernel =
          parseKernel(fmt::format("kernel 1\ninput a: {0}[96, 64]\ninput b: {0}[64, 96]\nout[i: 96, j: 96] = "
                                  "sum(k: 64) a[i, k] * b[k, j]",
                                  nameOf(type)));
      const RegisterTile tile =
          rankRegisterTiles(kernel.output(), {.width = 0, .vector = 1}, kTarget).front();
      QCOMPARE(tile.width * tile.depth * byteSize(type), 12 * kTarget.vectorBytes);
    }
  }

  void aConstantMatrixLeavesNoSelect() { QVERIFY(!defaultLoops("constant matrix").contains("select")); }
};

QTEST_GUILESS_MAIN(SketchTest)
#include "sketch_test.moc"
