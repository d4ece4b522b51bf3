#include <fmt/format.h>

#include <QTest>
#include <algorithm>
#include <numeric>
#include <set>

#include "codegen/cpu/jit.h"
#include "expr/symbol.h"
#include "kernel/evaluate.h"
#include "kernel/symbols.h"
#include "kernel/text.h"
#include "loops/interpret.h"
#include "loops/passes.h"
#include "loops/traverse.h"
#include "support/error.h"
#include "tests/codegen/random_kernels.h"

using namespace hone;

namespace {

constexpr double kTolerance = 2e-5;
constexpr double kMostFlops = 4e5;

const char* const kProduct = R"(kernel 3
estimate $0: 128
estimate $1: 64
estimate $2: 128
input a: f32[$0, $1]
input b: f32[$1, $2]
product[i: $0, j: $2] = sum(k: $1) a[i, k] * b[k, j]
out[i: $0, j: $2] = max(product[i, j], 0.0))";

const char* const kConvolution = R"(kernel 3
estimate $0: 1
estimate $1: 12
estimate $2: 12
input a: f32[$0, $1, $2, 5]
weight w: f32[11, 5, 3, 3]
pad[n: $0, y: $1 + 2, x: $2 + 2, c: 5] = select(y >= 1 && y <= $1 && x >= 1 && x <= $2, a[n, y - 1, x - 1, c], 0.0)
conv[n: $0, y: $1, x: $2, k: 11] = sum(r: 3, s: 3, c: 5) pad[n, y + r, x + s, c] * w[k, c, r, s]
out[n: $0, y: $1, x: $2, k: 11] = max(conv[n, y, x, k], 0.0))";

// HONE_SEEDS="FIRST COUNT" searches further than the suite does.
std::vector<uint64_t> seeds(uint64_t usual) {
  const QStringList given = qEnvironmentVariable("HONE_SEEDS").split(' ');
  std::vector<uint64_t> all(given.size() == 2 ? given[1].toULongLong() : usual);
  std::iota(all.begin(), all.end(), given[0].toULongLong());
  return all;
}

Schedule steps(const std::string& text) { return parseSchedule("schedule 1\n" + text); }

// Empty if the schedule is illegal.
std::string loopsOf(const Kernel& kernel, const Schedule& schedule) try {
  return toText(lower(kernel, schedule).program);
} catch (const UserError&) {
  return {};
}

// Unrolling needs a loop of a known length, and prefetching a tensor with known strides.
bool needsFixedSizes(const Kernel& kernel, const Step& step) {
  if (step.verb() == "prefetch") {
    const auto tensor = std::ranges::find(kernel.parameters, step.operands()[1], &Parameter::name);
    return tensor != kernel.parameters.end() && hasSymbols(tensor->type.shape);
  }
  const auto stage = std::ranges::find(kernel.stages, step.operands()[0], &Stage::name);
  return step.verb() == "unroll" && stage != kernel.stages.end() &&
         std::ranges::any_of(stage->allAxes(), [&](const Axis& axis) {
           return hasSymbols(axis.extent) &&
                  (step.operands()[1] == axis.name || step.operands()[1] == axis.name + ".0");
         });
}

// The kinds of step that change the loops of the typical shape, but leave no trace in those of the open one.
// Results cannot show that, as they are right without any step.
std::vector<std::string> droppedVerbs(const Kernel& kernel, const Schedule& schedule) {
  const Kernel typical = bindSymbols(kernel);
  const std::string openLoops = loopsOf(kernel, schedule);
  const std::string typicalLoops = loopsOf(typical, schedule);
  std::set<std::string> seen;
  std::vector<std::string> dropped;
  for (const Step& step : schedule.steps) {
    Schedule without = schedule;
    std::erase_if(without.steps, [&](const Step& other) {
      return other.verb() == step.verb() && !needsFixedSizes(kernel, other);
    });
    if (seen.insert(step.verb()).second && loopsOf(kernel, without) == openLoops &&
        loopsOf(typical, without) != typicalLoops) {
      dropped.push_back(step.verb());
    }
  }
  return dropped;
}

}  // namespace

class SymbolicKernelsTest : public QObject {
  Q_OBJECT

  const ThreadPool pool_{3};

  // One compilation at several sizes: all 1, one of them 0, and others around the typical ones.
  void check(const Kernel& kernel, const Schedule& schedule, uint64_t seed, int sizeCount = 5) {
    const std::string context = fmt::format("seed {}\n{}{}", seed, toText(kernel), toText(schedule));
    const LoweredKernel lowered = lower(kernel, schedule);
    const std::vector<std::string> dropped = droppedVerbs(kernel, schedule);
    QVERIFY2(dropped.empty(), fmt::format("dropped {}, {}", fmt::join(dropped, " and "), context).c_str());
    const Target target = targetFor(seed);
    const LoopProgram optimized = optimizeLoops(lowered.program, target);
    JitKernel code(lowered.program, target);
    Dice dice{std::mt19937_64(seed)};
    std::vector<Tensor> weights;
    for (int trial = 0; trial < sizeCount; ++trial) {
      std::vector<int64_t> values;
      for (const Expr& symbol : lowered.program.symbols) {
        values.push_back(trial == 0 ? 1
                                    : dice.between(1, std::min<int64_t>(typicalExtent(symbol) * 2 + 3, 45)));
      }
      if (trial == 1 && !values.empty()) {
        values[dice.between(0, std::ssize(values) - 1)] = 0;
      }
      SymbolValues sizes;
      Kernel actual;
      for (bool isQuick = false; !isQuick;) {
        for (size_t i = 0; i < values.size(); ++i) {
          sizes[lowered.program.symbols[i]->name] = values[i];
        }
        actual = bindSymbols(kernel, sizes);
        isQuick = countFlops(actual) < kMostFlops || values.empty() || std::ranges::max(values) <= 3;
        if (!isQuick) {
          *std::ranges::max_element(values) /= 2;
        }
      }
      const std::vector<Tensor> arguments = argumentsFor(actual);
      std::vector<Tensor> prepared;
      std::vector<void*> buffers;
      for (const ArgumentSource& source : lowered.arguments) {
        prepared.push_back(trial > 0 && source.preparation ? weights[prepared.size()]
                                                           : prepareArgument(source, arguments, pool_));
        buffers.push_back(prepared.back().data());
      }
      weights = prepared;
      const Tensor reference = evaluate(actual, arguments);
      const std::string where = fmt::format("sizes {}, {}", fmt::join(values, " "), context);
      // The interpreter also catches stray and uninitialised reads, which machine code might survive.
      if (trial < 3) {
        try {
          const Tensor result = interpret(seed % 2 == 0 ? optimized : lowered.program, prepared, sizes);
          QVERIFY2(relativeError(result.reshaped(reference.type().shape), reference) < kTolerance,
                   where.c_str());
        } catch (const std::exception& error) {
          QFAIL((error.what() + where).c_str());
        }
      }
      const Tensor output = Tensor::random(reference.type(), seed);
      buffers.insert(buffers.end(), {output.data(), values.data()});
      code.run(buffers, pool_);
      QVERIFY2(relativeError(output, reference) < kTolerance, where.c_str());
    }
  }

  void checkSketches(const Kernel& kernel, Dice& dice, uint64_t seed) {
    const Sketch sketch = dice.oneOf(deriveSketches(bindSymbols(kernel), targetFor(seed)));
    check(kernel, sketch.instantiate(seed % 4 == 0 ? sketch.guess : randomDecisions(dice, sketch)), seed);
  }

 private slots:
  void aShortAxisDoesNotRunThroughAWholeBlock() {
    const Kernel kernel =
        parseKernel("kernel 3\nestimate $0: 800000\ninput a: f32[$0]\nout[] = max(k: $0) a[k]");
    QVERIFY(loopsOf(kernel, steps("rfactor out k 80000 8")).find("min(($0 + 7) // 8, 10000)") !=
            std::string::npos);
  }

  void randomStepsAreRightAtEverySize() {
    for (uint64_t seed : seeds(40)) {
      Dice dice{std::mt19937_64(seed)};
      const Kernel kernel = randomKernel(dice, true);
      Schedule schedule = randomSchedule(dice, bindSymbols(kernel));
      // A copy in blocks of an open axis guards its read, so it cannot be copied in turn.
      const auto copiesACopy = [](const Step& step) {
        return step.verb() == "cache_read" && step.operands()[0].ends_with("_cached");
      };
      schedule.steps.erase(std::ranges::find_if(schedule.steps, copiesACopy), schedule.steps.end());
      check(kernel, schedule, seed);
    }
  }

  void sketchesAreRightAtEverySize() {
    for (uint64_t seed : seeds(12)) {
      Dice dice{std::mt19937_64(seed + 1000)};
      checkSketches(randomKernel(dice, true), dice, seed);
    }
  }

  void reductionsAreRightAtEverySize() {
    for (uint64_t seed : seeds(40)) {
      Dice dice{std::mt19937_64(seed)};
      checkSketches(randomReduction(dice, true), dice, seed);
    }
  }

  void everyTileOfAProductHasItsAccumulatorsInRegisters() {
    const Kernel kernel = parseKernel(kProduct);
    const Schedule schedule = defaultSchedule(bindSymbols(kernel), targetFor(0));
    check(kernel, schedule, 0, 16);
    int updates = 0;
    int inRegisters = 0;
    forEachStatement(optimizeLoops(lower(kernel, schedule).program, targetFor(0)).body, [&](const Stmt& s) {
      if (s->kind == StmtKind::Store && s->stage == "product") {
        ++updates;
        inRegisters += s->indices[0]->op == Op::Ramp && s->indices[0][0].asInteger() ? 1 : 0;
      }
    });
    QVERIFY(updates > 0);
    QCOMPARE(inRegisters, updates);
  }

  void anOpenProductThatIsTypicallyShortIsNotUnrolledByWholeBlocks() {
    const Kernel kernel = parseKernel(R"(kernel 3
estimate $0: 1
input a: f32[$0]
input b: f32[$0, 8]
out[j: 8] = sum(k: $0) a[k] * b[k, j])");
    QVERIFY(codeSize(lower(kernel, steps("reorder out k j\nunroll out k\nvectorize out j")).program.body) <
            100);
  }

  void winogradTakesAnyBatchAndImage() {
    const Kernel kernel = parseKernel(kConvolution);
    for (const Sketch& sketch : deriveSketches(bindSymbols(kernel), targetFor(0))) {
      check(kernel, sketch.instantiate(sketch.guess), 0, 4);
    }
    check(kernel, steps("algorithm conv winograd 2"), 1);
  }

  void foldedRowsCarryOverFromTaskToTask() {
    const Schedule schedule = steps(R"(split out y 2
parallel out n y.0
compute_at conv out y.0
fold_storage conv y
compute_at pad conv y
fold_storage pad y)");
    const Kernel kernel = parseKernel(kConvolution);
    QVERIFY(toText(lower(kernel, schedule).program).find("allocate pad: f32[4, ") != std::string::npos);
    check(kernel, schedule, 0);
    check(bindSymbols(kernel), schedule, 0, 2);
  }

  void rowsThatDataChoosesAreCopiedAsVectors() {
    const Kernel kernel = parseKernel(R"(kernel 3
estimate $0: 4
estimate $1: 9
estimate $2: 24
input ids: i64[$0]
input table: f32[$1 + 1, $2]
out[i: $0, k: $2] = table[max(min(ids[i], $1), 0), k])");
    const Schedule schedule = steps("vectorize out k");
    check(kernel, schedule, 0);
    forEachStatement(optimizeLoops(lower(kernel, schedule).program, targetFor(0)).body, [&](const Stmt& s) {
      QVERIFY(s->kind != StmtKind::Store || (s->value[0]->op == Op::Ramp && s->value[0][1] == 1));
    });
    check(kernel, steps("reorder out k i\nvectorize out i"), 0);
  }
};

QTEST_GUILESS_MAIN(SymbolicKernelsTest)
#include "symbolic_kernels_test.moc"
