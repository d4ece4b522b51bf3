#include <QTest>
#include <algorithm>
#include <map>
#include <random>

#include "codegen/cpu/jit.h"
#include "kernel/evaluate.h"
#include "kernel/text.h"
#include "loops/interpret.h"
#include "loops/passes.h"
#include "sketch/sketch.h"
#include "tests/codegen/random_kernels.h"
#include "tests/schedule/rule_examples.h"

using namespace hone;

namespace {

constexpr double kTolerance = 2e-5;

}  // namespace

class RandomSchedulesTest : public QObject {
  Q_OBJECT

  const ThreadPool pool_{3};
  std::string evaluated_;  // The kernel that `reference_` is the result of.
  Tensor reference_;

  void check(const Kernel& kernel, const Schedule& schedule, const Target& target, bool interprets) {
    const std::string context = toText(kernel) + toText(schedule);
    QCOMPARE(toText(parseKernel(toText(kernel))), toText(kernel));
    QVERIFY(parseSchedule(toText(schedule)) == schedule);
    const std::vector<Tensor> arguments = argumentsFor(kernel);
    if (std::exchange(evaluated_, toText(kernel)) != toText(kernel)) {
      reference_ = evaluate(kernel, arguments);
    }
    const Tensor& reference = reference_;
    if (interprets) {
      // The interpreter also catches stray and uninitialised reads, which machine code might survive.
      const LoweredKernel lowered = lower(kernel, schedule);
      const std::vector<Tensor> prepared = prepareArguments(lowered, arguments, pool_);
      for (const LoopProgram& program : {lowered.program, optimizeLoops(lowered.program, target)}) {
        const Tensor result = interpret(program, prepared).reshaped(reference.type().shape);
        QVERIFY2(relativeError(result, reference) < kTolerance, context.c_str());
      }
    }
    QVERIFY2(relativeError(runKernel(kernel, schedule, target, arguments, pool_), reference) < kTolerance,
             context.c_str());
  }

 private slots:
  void randomStepsGiveTheReferenceResult() {
    std::map<std::string, int> uses;
    for (uint64_t seed = 0; seed < 120; ++seed) {
      Dice dice{std::mt19937_64(seed)};
      const Kernel kernel = randomKernel(dice);
      const Schedule schedule = randomSchedule(dice, kernel);
      std::ranges::for_each(schedule.steps, [&](const Step& step) { ++uses[step.verb()]; });
      check(kernel, schedule, targetFor(seed), seed % 4 == 0);
    }
    for (const char* verb :
         {"split", "reorder", "compute_at", "inline", "cache_write", "cache_read", "fuse", "rfactor",
          "unroll", "vectorize", "parallel", "pack", "prefetch", "fold_storage"}) {
      QVERIFY2(uses[verb] >= 3, verb);
    }
  }

  void sketchesGiveTheReferenceResult() {
    for (uint64_t seed = 1000; seed < 1050; ++seed) {
      Dice dice{std::mt19937_64(seed)};
      const Kernel kernel = randomKernel(dice);
      for (const Sketch& sketch : deriveSketches(kernel, targetFor(seed))) {
        check(kernel, sketch.instantiate(seed % 5 == 0 ? sketch.guess : randomDecisions(dice, sketch)),
              targetFor(seed), seed % 4 == 0);
      }
    }
  }

  void reductionsOverAnyAxesGiveTheReferenceResult() {
    for (uint64_t seed = 0; seed < 120; ++seed) {
      Dice dice{std::mt19937_64(seed)};
      const Kernel kernel = randomReduction(dice);
      for (const Sketch& sketch : deriveSketches(kernel, targetFor(seed))) {
        check(kernel, sketch.instantiate(seed % 2 == 0 ? sketch.guess : randomDecisions(dice, sketch)),
              targetFor(seed), seed % 4 < 2);
      }
    }
  }

  void eachRuleGivesTheReferenceResult_data() {
    QTest::addColumn<QString>("text");
    for (const RuleExample& example : kRuleExamples) {
      QTest::newRow(example.name) << example.kernel;
    }
  }

  void eachRuleGivesTheReferenceResult() {
    QFETCH(QString, text);
    const Kernel kernel = parseKernel(text.toStdString());
    Dice dice{std::mt19937_64(1)};
    for (const Sketch& sketch : deriveSketches(kernel, targetFor(0))) {
      for (int trial = 0; trial < 3; ++trial) {
        check(kernel, sketch.instantiate(trial == 0 ? sketch.guess : randomDecisions(dice, sketch)),
              targetFor(0), trial == 1);
      }
    }
  }

  void winogradGivesTheDirectResult() {
    const Kernel kernel = parseKernel(R"(kernel 1
input a: f32[2, 9, 7, 5]
input skip: f32[2, 7, 5, 11]
weight w: f32[11, 5, 3, 3]
conv[n: 2, y: 7, x: 5, k: 11] = sum(r: 3, s: 3, c: 5) a[n, y + r, x + s, c] * w[k, c, r, s]
out[n: 2, y: 7, x: 5, k: 11] = conv[n, y, x, k] + skip[n, y, x, k])");
    for (const char* size : {"2", "4", "6"}) {
      check(kernel, {{{"algorithm", {"conv", "winograd", size}}}}, targetFor(0), true);
    }
  }

  void operationsAgreeWithTheReferenceAtTheEdges() {
    const std::string values =
        "kernel 1\nv[i: 9] = select(i == 0, nan, select(i == 1, inf, select(i == 2, -inf, f32(i - 5) * "
        "43.5)))\n"
        "z[i: 9] = i32(i - 4)\nout[i: 9, j: 9] = ";
    for (const char* body :
         {"max(v[i], v[j])", "min(v[i], v[j])", "max(v[j], 0.0)", "i8(v[j])", "u32(v[j])", "bool(v[j])",
          "select(v[j] > 0.0 && v[j] < 88.0, exp(v[j]) / exp(v[j] - 1.0), exp(v[j]))", "round(v[j])",
          "select(v[j] > 0.0, v[j], 0.0)", "select(v[j] < 0.0, v[j] * 0.1, v[i])", "z[i] / z[j]",
          "z[i] // z[j]", "z[i] % z[j]", "rem(z[i], z[j])", "i32(v[i]) / z[j]"}) {
      check(parseKernel(values + body), parseSchedule("schedule 1\nvectorize out j"), targetFor(0), true);
    }
  }
};

QTEST_GUILESS_MAIN(RandomSchedulesTest)
#include "random_schedules_test.moc"
