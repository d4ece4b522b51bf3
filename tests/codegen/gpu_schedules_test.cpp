#include <QRegularExpression>
#include <QTest>
#include <algorithm>
#include <map>

#include "codegen/cpu/jit.h"
#include "kernel/evaluate.h"
#include "kernel/text.h"
#include "loops/interpret.h"
#include "loops/launches.h"
#include "loops/passes.h"
#include "schedule/gpu/legality.h"
#include "schedule/gpu/obstacle.h"
#include "schedule/state.h"
#include "tests/codegen/random_kernels.h"
#include "tests/common/gpu_targets.h"
#include "tests/schedule/rule_examples.h"

using namespace hone;

namespace {

constexpr double kTolerance = 2e-5;

// HONE_SEEDS="FIRST COUNT" runs more than the suite does.
std::vector<uint64_t> seeds(uint64_t count) {
  const QStringList asked = qEnvironmentVariable("HONE_SEEDS").split(' ');
  std::vector<uint64_t> numbers(asked.size() == 2 ? asked[1].toULongLong() : count);
  std::iota(numbers.begin(), numbers.end(), asked[0].toULongLong());
  return numbers;
}

// A kernel that is refused is not compared with anything, so only a few may be.
void requireMost(size_t run, size_t offered) {
  QVERIFY2(4 * run >= 3 * offered, qPrintable(QString("only %1 of %2 kernels ran").arg(run).arg(offered)));
}

// Unlike a sketch, it binds, orders and shares anything. A step stays if the schedule is still legal.
class RandomBinder {
 public:
  RandomBinder(Dice& dice, const Kernel& kernel, const Target& target)
      : dice_(dice), kernel_(kernel), target_(target), state_(kernel) {}

  Schedule write() {
    attempt({"bind", {kernel_.output().name, "block"}});
    for (auto stage = kernel_.stages.rbegin(); stage != kernel_.stages.rend(); ++stage) {
      const std::string& name = stage->name;
      if (stage->isReduction()) {
        attempt({"epilogue", {name}});
      } else if (!feedsFromReduction(*stage) && placeInReader(name)) {
        continue;
      }
      // One that is left plain may become an epilogue.
      if (!feedsFromReduction(*stage) || dice_.between(0, 3) == 0) {
        tile(name);
      }
    }
    return schedule_;
  }

 private:
  bool feedsFromReduction(const Stage& stage) const {
    return std::ranges::any_of(kernel_.stages,
                               [&](const Stage& other) { return epilogueOf(kernel_, other) == &stage; });
  }

  bool attempt(const Step& step) try {
    Schedule longer = schedule_;
    longer.steps.push_back(step);
    lower(kernel_, longer, target_);
    state_.apply(step);
    schedule_ = longer;
    return true;
  } catch (const UserError&) {
    return false;
  }

  std::string anyLoopOf(const std::string& stage) {
    const std::vector<Loop>& loops = state_.scheduleOf(stage).loops;
    return loops.empty() ? "" : dice_.oneOf(loops).name;
  }

  bool placeInReader(const std::string& stage) {
    const std::vector<const Stage*> readers = state_.kernel().readersOf(stage);
    if (readers.empty() || dice_.between(0, 5) == 0) {
      return !readers.empty() && attempt({"inline", {stage}});
    }
    const std::string host = readers[0]->name;
    for (int tries = 0; tries < 4; ++tries) {
      if (const std::string loop = anyLoopOf(host); attempt({"compute_at", {stage, host, loop}})) {
        attempt({"vectorize", {stage, anyLoopOf(stage)}});
        attempt({"double_buffer", {host, loop}});
        return true;
      }
    }
    return false;
  }

  void tile(const std::string& stage) {
    for (const Axis& axis : state_.stage(stage).allAxes()) {
      const int64_t inner = dice_.between(1, 4);
      if (dice_.between(0, 1) == 0) {
        attempt({"split",
                 {stage, axis.name, std::to_string(inner * dice_.between(1, 3)), std::to_string(inner)}});
      }
    }
    for (int swaps = 0; swaps < 12; ++swaps) {
      attempt({"reorder", {stage, anyLoopOf(stage), anyLoopOf(stage)}});
    }
    const std::vector<Loop> loops = state_.scheduleOf(stage).loops;
    for (size_t position = 0; position < loops.size(); ++position) {
      const std::string& loop = loops[position].name;
      const int64_t choice = dice_.between(0, 3);
      if (position + 1 == loops.size() && attempt({"vectorize", {stage, loop}})) {
        return;
      }
      if (position >= 2 || !attempt({"bind", {stage, "block", loop}})) {
        attempt(choice == 0 ? Step{"unroll", {stage, loop}}
                            : Step{"bind", {stage, choice == 1 ? "block" : "thread", loop}});
      }
    }
  }

  Dice& dice_;
  const Kernel& kernel_;
  const Target& target_;
  ScheduleState state_;
  Schedule schedule_;
};

}  // namespace

class GpuSchedulesTest : public QObject {
  Q_OBJECT

  const ThreadPool pool_{1};
  const Target cuda_ = cudaStandIn();
  const Target openCl_ = openCl();
  std::map<std::string, int> uses_;
  size_t checked_ = 0;  // Schedules that ran on the GPU and gave the right result.

  // PoCL takes a good part of a second for each launch that it compiles, so it gets only some.
  void check(const Kernel& kernel, const Schedule& schedule, bool usesOpenCl) {
    const std::string context = toText(kernel) + toText(schedule);
    const std::vector<Tensor> arguments = argumentsFor(kernel);
    const Tensor reference = evaluate(kernel, arguments);
    try {
      const LoweredKernel lowered = lower(kernel, schedule, cuda_);
      QVERIFY(runsOnGpu(lowered.program));
      if (!usesOpenCl && countFlops(kernel) < 1e5) {
        const Tensor result =
            interpret(optimizeLoops(lowered.program, cuda_), prepareArguments(lowered, arguments, pool_));
        QVERIFY2(relativeError(result.reshaped(reference.type().shape), reference) < kTolerance,
                 context.c_str());
      }
      for (const Target& target : usesOpenCl ? std::vector{cuda_, openCl_} : std::vector{cuda_}) {
        QVERIFY2(relativeError(runKernel(kernel, schedule, target, arguments, pool_), reference) < kTolerance,
                 (target.name() + "\n" + context).c_str());
      }
    } catch (const std::exception& error) {
      QFAIL((error.what() + ("\n" + context)).c_str());
    }
    ++checked_;
    std::ranges::for_each(schedule.steps, [&](const Step& step) { ++uses_[step.verb()]; });
  }

  void checkSketches(const Kernel& kernel, Dice& dice, bool guesses, bool usesOpenCl) {
    // Planned for as many multiprocessors as a real GPU has, whatever runs it.
    Target target = usesOpenCl ? openCl_ : cuda_;
    target.gpu.multiprocessors = dice.oneOf(std::array{1, 132});
    for (const Sketch& sketch : deriveSketches(kernel, target, {.keeps = SketchSet::All})) {
      const Schedule schedule = sketch.instantiate(guesses ? sketch.guess : randomDecisions(dice, sketch));
      try {
        lower(kernel, schedule, target);
      } catch (const UserError& error) {
        QVERIFY2(!guesses && QString(error.what()).contains(QRegularExpression("needs|unrolls")),
                 (error.what() + ("\n" + toText(kernel) + toText(schedule))).c_str());
        continue;
      }
      check(kernel, schedule, usesOpenCl);
    }
  }

 private slots:
  void initTestCase() { QCOMPARE(cuda_.name(), "cuda (Stand-in)"); }

  void init() {
    uses_.clear();
    checked_ = 0;
  }

  void sketchesGiveTheReferenceResult() {
    const std::vector<uint64_t> all = seeds(80);
    size_t kernelsRun = 0;
    for (const uint64_t seed : all) {
      Dice dice{std::mt19937_64(seed)};
      const Kernel kernel = seed % 2 == 0 ? randomKernel(dice) : randomReduction(dice);
      if (gpuObstacleOf(kernel) == GpuObstacle::None) {
        const size_t before = checked_;
        checkSketches(kernel, dice, seed % 3 == 0, seed % 7 == 0);
        kernelsRun += checked_ > before ? 1 : 0;
      }
    }
    requireMost(kernelsRun, all.size());
  }

  void randomStepsGiveTheReferenceResult() {
    const std::vector<uint64_t> all = seeds(60);
    for (const uint64_t seed : all) {
      Dice dice{std::mt19937_64(seed)};
      const Kernel kernel = seed % 3 == 0 ? randomReduction(dice) : randomKernel(dice);
      if (gpuObstacleOf(kernel) == GpuObstacle::None) {
        check(kernel, RandomBinder(dice, kernel, openCl_).write(), seed % 5 == 0);
      }
    }
    requireMost(checked_, all.size());
    for (const char* verb :
         {"bind", "split", "reorder", "compute_at", "epilogue", "double_buffer", "vectorize"}) {
      QVERIFY2(uses_[verb] >= 3, verb);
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
    for (const uint64_t seed : seeds(2)) {
      Dice dice{std::mt19937_64(seed)};
      checkSketches(kernel, dice, seed == 0,
                    seed % 8 == 1 && QString(QTest::currentDataTag()).startsWith("product"));
    }
    QVERIFY(checked_ > 0);
  }
};

QTEST_GUILESS_MAIN(GpuSchedulesTest)
#include "gpu_schedules_test.moc"
