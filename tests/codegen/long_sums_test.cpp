// Flat data is the worst case for a running sum: every addition rounds the same way.

#include <fmt/format.h>

#include <QTest>
#include <algorithm>
#include <cmath>

#include "codegen/cpu/jit.h"
#include "codegen/listing.h"
#include "kernel/evaluate.h"
#include "kernel/symbols.h"
#include "kernel/text.h"
#include "loops/interpret.h"
#include "loops/passes.h"
#include "sketch/loop_sketch.h"
#include "support/error.h"
#include "tests/codegen/random_kernels.h"
#include "tests/common/gpu_targets.h"

using namespace hone;

namespace {

constexpr float kFlat = 0.7F;
// A plain running sum of 50,000 such terms is off by over 1e-4, and one of a million by 1e-2.
constexpr double kOfPlainSums = 2e-6;
constexpr double kOfProducts = 1e-4;

std::vector<Tensor> flatArguments(const Kernel& kernel) {
  std::vector<Tensor> arguments;
  for (const Parameter& parameter : kernel.parameters) {
    std::ranges::fill(arguments.emplace_back(parameter.type).values<float>(), kFlat);
  }
  return arguments;
}

double worstError(const Tensor& actual, double expected) {
  double worst = 0;
  for (const float value : actual.values<float>()) {
    worst = std::max(worst, std::isfinite(value) ? std::abs(value / expected - 1) : 1);
  }
  return worst;
}

Schedule steps(const std::string& text) { return parseSchedule("schedule 1\n" + text); }

}  // namespace

class LongSumsTest : public QObject {
  Q_OBJECT

  const ThreadPool pool_{2};

  // The guess of each sketch, and a few legal random points.
  static std::vector<Schedule> schedulesOf(const Kernel& kernel, const Target& target) {
    std::vector<Sketch> sketches = deriveSketches(kernel, target, {.keeps = SketchSet::All});
    if (!target.hasGpu()) {
      sketches.push_back(loopSketch(kernel, target));
    }
    std::vector<Schedule> schedules;
    Dice dice{std::mt19937_64(1)};
    for (const Sketch& sketch : sketches) {
      schedules.push_back(sketch.instantiate(sketch.guess));
      for (int draw = 0; draw < 2; ++draw) {
        try {
          const Schedule schedule = sketch.instantiate(randomDecisions(dice, sketch));
          loopsToEstimate(kernel, schedule, target);
          schedules.push_back(schedule);
        } catch (const UserError&) {
          continue;
        }
      }
    }
    return schedules;
  }

  // Each result is the sum of `terms` equal ones.
  void checkFlat(const Kernel& kernel, const Target& target, const SymbolValues& sizes = {}) {
    const Kernel fixed = bindSymbols(kernel, sizes);
    const bool isProduct = fixed.parameters.size() == 2;
    const double expected = pointCount(fixed.output().reduceAxes) * (isProduct ? kFlat * kFlat : kFlat);
    const std::vector<Tensor> arguments = flatArguments(fixed);
    for (const Schedule& schedule : schedulesOf(bindSymbols(kernel), target)) {
      const double error = worstError(runKernel(kernel, schedule, target, arguments, pool_, sizes), expected);
      QVERIFY2(error < (isProduct ? kOfProducts : kOfPlainSums),
               fmt::format("{}\n{}", error, toText(schedule)).c_str());
    }
  }

 private slots:
  void everySketchKeepsItsAccuracy_data() {
    QTest::addColumn<QString>("text");
    QTest::newRow("everything") << "input a: f32[10000019]\nout[] = sum(k: 10000019) a[k]";
    QTest::newRow("rows") << "input a: f32[5, 1000003]\nout[i: 5] = sum(k: 1000003) a[i, k]";
    QTest::newRow("columns") << "input a: f32[1000003, 3]\nout[j: 3] = sum(k: 1000003) a[k, j]";
    QTest::newRow("image") << "input a: f32[541, 960, 19]\nout[c: 19] = sum(y: 541, x: 960) a[y, x, c]";
    QTest::newRow("short rows") << "input a: f32[300000, 4, 3]\nout[c: 4] = sum(y: 300000, x: 3) a[y, c, x]";
    QTest::newRow("product") << "input a: f32[7, 300007]\nweight b: f32[300007, 17]\n"
                                "out[i: 7, j: 17] = sum(k: 300007) a[i, k] * b[k, j]";
  }

  void everySketchKeepsItsAccuracy() {
    QFETCH(QString, text);
    checkFlat(parseKernel("kernel 1\n" + text.toStdString()), targetFor(0));
  }

  void aLengthThatWasNotPlannedForKeepsItToo() {
    const Kernel image =
        parseKernel("kernel 2\ninput a: f32[$0@7, $1@7, 10]\nout[c: 10] = sum(y: $0@7, x: $1@7) a[y, x, c]");
    for (const auto& [height, width] : {std::pair(700, 900), std::pair(400000, 1), std::pair(3, 2)}) {
      checkFlat(image, targetFor(0), {{"$0", height}, {"$1", width}});
    }
    checkFlat(parseKernel("kernel 2\ninput a: f32[4, $0@128]\ninput b: f32[$0@128, 16]\n"
                          "out[i: 4, j: 16] = sum(k: $0@128) a[i, k] * b[k, j]"),
              targetFor(0), {{"$0", 500009}});
  }

  void aGpuKeepsItToo() {
    for (const char* text : {"input a: f32[200003]\nout[] = sum(k: 200003) a[k]",
                             "input a: f32[60001, 3]\nout[j: 3] = sum(k: 60001) a[k, j]"}) {
      checkFlat(parseKernel(std::string("kernel 1\n") + text), cudaStandIn());
    }
    const Kernel product = parseKernel(
        "kernel 1\ninput a: f32[16, 300007]\ninput b: f32[300007, 16]\n"
        "out[i: 16, j: 16] = sum(k: 300007) a[i, k] * b[k, j]");
    const Schedule oneThreadEach = steps("bind out block i\nbind out thread j");
    for (const Schedule& schedule : {defaultSchedule(product, openCl()), oneThreadEach}) {
      QVERIFY(worstError(runKernel(product, schedule, openCl(), flatArguments(product), pool_),
                         300007 * double{kFlat * kFlat}) < kOfProducts);
    }
  }

  void aCarryLeavesTheAccumulatorsInRegisters() {
    const Kernel kernel = parseKernel(
        "kernel 1\ninput a: f32[20000]\nweight b: f32[20000, 64]\nout[j: 64] = sum(k: 20000) a[k] * b[k, j]");
    const Target target = resolveTarget("x86-64-v3");
    const LoopProgram program = lower(kernel, defaultSchedule(kernel, target)).program;
    QVERIFY(toText(program).find("out.total") != std::string::npos);
    QVERIFY(listCode(program, target).llvmIr.find("alloca") == std::string::npos);
  }

  void sumsThatShareTheirLoopsKeepItToo() {
    const Kernel kernel = parseKernel(R"(kernel 1
input a: f32[2, 100003]
first[i: 2] = sum(k: 100003) a[i, k]
second[i: 2] = sum(k: 100003) a[i, k] + 0.0
out[i: 2] = first[i] + second[i])");
    for (const char* text : {"fuse_loops first second i", "fuse_loops first second k",
                             "reorder first k i\nreorder second k i\nfuse_loops first second i",
                             "split first k 500\nsplit second k 500\nfuse_loops first second k.0"}) {
      const Tensor result = runKernel(kernel, steps(text), targetFor(0), flatArguments(kernel), pool_);
      QVERIFY2(worstError(result, 2.0 * 100003 * kFlat) < kOfPlainSums, text);
    }
  }

  // The interpreter also catches a total that is read before it is cleared, or outside its tile.
  void anyStepsTakeEachTermOnceAndKeepInfinities() {
    const Kernel kernel =
        parseKernel("kernel 1\ninput a: f32[5, 9, 37, 3]\nout[i: 5, j: 3] = sum(y: 9, x: 37) a[i, y, x, j]");
    const std::vector<Tensor> arguments = argumentsFor(kernel);
    const std::span<float> values = arguments[0].values<float>();
    values[0] = values[1] = INFINITY;
    values[601] = values[1500] = -INFINITY;
    values[3000] = NAN;
    const Tensor reference = evaluate(kernel, arguments);
    for (uint64_t seed = 0; seed < 40; ++seed) {
      Dice dice{std::mt19937_64(seed)};
      const Schedule schedule = randomSchedule(dice, kernel);
      const LoopProgram program = optimizeLoops(lower(kernel, schedule).program, targetFor(seed));
      for (const Tensor& result : {interpret(program, arguments).reshaped(reference.type().shape),
                                   runKernel(kernel, schedule, targetFor(seed), arguments, pool_)}) {
        QVERIFY2(relativeError(result, reference) < kOfPlainSums, toText(schedule).c_str());
      }
    }
  }
};

QTEST_GUILESS_MAIN(LongSumsTest)
#include "long_sums_test.moc"
