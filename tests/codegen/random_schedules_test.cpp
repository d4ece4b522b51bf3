#include <fmt/format.h>

#include <QTest>
#include <algorithm>
#include <array>
#include <random>

#include "codegen/jit.h"
#include "codegen/targets.h"
#include "kernel/evaluate.h"
#include "kernel/text.h"
#include "loops/interpret.h"
#include "loops/passes.h"
#include "schedule/sketch.h"
#include "schedule/state.h"
#include "support/error.h"
#include "tests/schedule/rule_examples.h"

using namespace hone;

namespace {

constexpr double kTolerance = 2e-5;

struct Dice {
  std::mt19937_64 engine;
  int64_t between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(engine() % (high - low + 1));
  }
  template <typename Items>
  auto oneOf(const Items& items) {
    return items[between(0, std::ssize(items) - 1)];
  }
};

// A chain of padded convolutions, pools, products, reorderings and element-wise stages on odd sizes.
Kernel randomKernel(Dice& dice) {
  int64_t h = dice.between(1, 9);
  int64_t w = dice.between(1, 11);
  int64_t c = dice.between(1, 19);
  std::string text = fmt::format("kernel 1\ninput s0: f32[2, {}, {}, {}]\n", h, w, c);
  for (int64_t i = 1, count = dice.between(1, 3); i <= count; ++i) {
    const auto add = [&](const std::string& body) {
      text += fmt::format("s{}[n: 2, y: {}, x: {}, k: {}] = {}\n", i, h, w, c, body);
    };
    const std::string in = fmt::format("s{}", i - 1);
    const int64_t kind = dice.between(0, 8);
    const char* const role = dice.between(0, 2) == 0 ? "input" : "weight";
    const int64_t stride = kind == 0 ? 1 : dice.between(1, 2);
    if (kind <= 2) {
      text += fmt::format(
          "p{0}[n: 2, y: {1}, x: {2}, k: {3}] = select(y >= 1 && y < {1} - 1 && x >= 1 && x < {2} - 1, "
          "{4}[n, y - 1, x - 1, k], 0.0)\n",
          i, h + 2, w + 2, c, in);
      h = (h - 1) / stride + 1;
      w = (w - 1) / stride + 1;
    }
    const std::string window = fmt::format("p{0}[n, y * {1} + r, x * {1} + s", i, stride);
    const int64_t oldC = c;
    if (kind <= 1) {
      c = dice.between(1, 35);
      text += fmt::format("{} w{}: f32[{}, {}, 3, 3]\n", role, i, c, oldC);
      add(fmt::format("sum(r: 3, s: 3, c: {}) {}, c] * w{}[k, c, r, s]", oldC, window, i));
    } else if (kind == 2) {
      add(fmt::format("max(r: 3, s: 3) {}, k]", window));
    } else if (kind == 3) {
      c = dice.between(1, 35);
      text += fmt::format("{} w{}: f32[{}, {}]\n", role, i, oldC, c);
      add(fmt::format("sum(c: {}) {}[n, y, x, c] * w{}[c, k]", oldC, in, i));
    } else if (kind == 4) {
      std::swap(w, c);
      add(fmt::format("{}[n, y, k, x]", in));
    } else if (kind == 5) {
      h *= 2;
      c *= 2;
      add(fmt::format("select(k < {1}, {0}[n, y // 2, x, k], {0}[n, y // 2, {2} - x, k % {1}])", in, oldC,
                      w - 1));
    } else if (kind == 6) {
      text += fmt::format("m{}[n: 2, y: {}, x: {}] = {}(c: {}) {}[n, y, x, c]\n", i, h, w,
                          dice.oneOf(std::array{"sum", "max", "min"}), c, in);
      add(fmt::format("{}[n, y, x, k] - m{}[n, y, x] * 0.5", in, i));
    } else {
      text += fmt::format("weight w{}: f32[{}]\n", i, c);
      add(fmt::format("max({0}[n, y, x, k] + w{1}[k], -0.5) / (1.0 + exp(-{0}[n, y, x, k]))", in, i));
    }
  }
  return parseKernel(text);
}

// Any axes of a tensor reduced away, perhaps against a second operand, and perhaps broadcast back.
Kernel randomReduction(Dice& dice) {
  std::array<std::vector<std::string>, 2> axes;  // Kept, and reduced.
  std::vector<std::string> all;
  std::vector<std::string> indices;
  std::vector<std::string> kept;
  std::vector<int64_t> shape;
  for (int64_t axis = 0, rank = dice.between(1, 4); axis < rank; ++axis) {
    shape.push_back(dice.oneOf(axis + 1 == rank ? std::array{1, 3, 8, 21, 70} : std::array{1, 1, 2, 5, 9}));
    indices.push_back(fmt::format("d{}", axis));
    all.push_back(fmt::format("d{}: {}", axis, shape.back()));
    const bool isReduced = dice.between(0, 1) == 0 || (axis + 1 == rank && axes[1].empty());
    axes.at(isReduced ? 1 : 0).push_back(all.back());
    if (!isReduced) {
      kept.push_back(indices.back());
    }
  }
  const auto list = [](const auto& items) { return fmt::format("{}", fmt::join(items, ", ")); };
  const char* const type = dice.oneOf(std::array{"f32", "f32", "f64", "i32", "u8"});
  const char* const reducer = dice.oneOf(std::array{"sum", "sum", "max", "min"});
  const std::string other = dice.between(0, 1) == 0 ? "" : fmt::format(" * b[{}]", indices.back());
  std::string text =
      fmt::format("kernel 1\ninput a: {0}[{1}]\ninput b: {0}[{2}]\n", type, list(shape), shape.back());
  text +=
      fmt::format("r[{}] = {}({}) a[{}]{}\n", list(axes[0]), reducer, list(axes[1]), list(indices), other);
  if (dice.between(0, 1) == 0) {
    text += fmt::format("out[{}] = a[{}] - r[{}]\n", list(all), list(indices), list(kept));
  }
  return parseKernel(text);
}

Step randomStep(Dice& dice, const ScheduleState& state) {
  const Stage stage = dice.oneOf(state.kernel().stages);
  const std::vector<Loop> loops = state.scheduleOf(stage.name).loops;
  const std::string loop = dice.oneOf(loops).name;
  const Stage other = dice.oneOf(state.kernel().stages);
  const std::string weight = dice.oneOf(state.kernel().parameters).name;
  const auto number = [&](int64_t low, int64_t high) { return std::to_string(dice.between(low, high)); };
  const std::vector<Axis> axes = stage.allAxes();
  const int64_t axis = dice.between(0, std::ssize(axes) - 1);
  Step copy{"cache_read",
            {stage.name, dice.oneOf(loadsOf(stage.body))->name, axes[axis].name + "/" + number(2, 5)}};
  std::ranges::for_each(axes, [&](const Axis& each) { copy.operands.push_back(each.name); });
  std::swap(copy.operands.back(), copy.operands[3 + axis]);
  return dice.oneOf(std::vector<Step>{
      copy,
      {"fuse", {stage.name, axes[axis].name, axes[(axis + 1) % axes.size()].name}},
      {"rfactor", {stage.name, axes[axis].name, number(1, 9)}},
      {"rfactor", {stage.name, axes.back().name, number(2, 9), number(1, 4)}},
      {"prefetch", {stage.name, weight, number(1, 9)}},
      {"split", {stage.name, loop, number(2, 9)}},
      {"split", {stage.name, loop, number(5, 17), number(1, 5)}},
      {"reorder", {stage.name, loop, dice.oneOf(loops).name}},
      {"reorder", {stage.name, loop, dice.oneOf(loops).name, dice.oneOf(loops).name}},
      {"compute_at", {other.name, stage.name, loop}},
      {"compute_at", {stage.name, other.name, dice.oneOf(state.scheduleOf(other.name).loops).name}},
      {"inline", {stage.name}},
      {"cache_write", {stage.name, loop}},
      {"unroll", {stage.name, loop}},
      {"vectorize", {stage.name, loops.back().name}},
      {"parallel", {stage.name, loops[0].name, loops[1].name}},
      {"pack", {weight, "1/" + number(2, 9), "0", "1"}},
      {"pack", {weight, "0/" + number(2, 9), "2", "3", "1", "0"}},
      {"prefetch", {stage.name, weight}},
  });
}

// Keeps each random step that leaves the schedule legal and its code small.
Schedule randomSchedule(Dice& dice, const Kernel& kernel) {
  Schedule schedule;
  ScheduleState state(kernel);
  int unrolled = 0;
  for (int attempt = 0; attempt < 36; ++attempt) {
    schedule.steps.push_back(randomStep(dice, state));
    try {
      if (schedule.steps.back().verb == "unroll" && ++unrolled > 1) {
        throw UserError("too much code for a quick test");
      }
      lower(kernel, schedule);
      ScheduleState next = state;
      next.apply(schedule.steps.back());
      if (std::ranges::any_of(next.kernel().stages,
                              [](const Stage& s) { return pointCount(s.axes) > 5e4; })) {
        throw UserError("too much work for a quick test");
      }
      state = std::move(next);
    } catch (const UserError&) {
      schedule.steps.pop_back();
    }
  }
  return schedule;
}

Decisions randomDecisions(Dice& dice, const Sketch& sketch) {
  Decisions decisions(sketch.knobs.size());
  std::ranges::transform(sketch.knobs, decisions.begin(),
                         [&](const Knob& knob) { return dice.oneOf(knob.choices); });
  return decisions;
}

std::vector<Tensor> argumentsFor(const Kernel& kernel) {
  std::vector<Tensor> arguments;
  arguments.reserve(kernel.parameters.size());
  for (const Parameter& parameter : kernel.parameters) {
    arguments.push_back(Tensor::random(parameter.type, arguments.size()));
  }
  return arguments;
}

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

  // The host, its baseline, and the host with the tiles of a machine with wider and more registers.
  static Target targetFor(uint64_t seed) {
    Target target = resolveTarget(
        seed % 3 == 1 && resolveTarget("").architecture == Architecture::X86_64 ? "x86-64" : "host");
    if (seed % 3 == 2) {
      target.vectorBytes = target.vectorBytes == 64 ? 64 : 32;
      target.vectorRegisters = 32;
    }
    return target;
  }

 private slots:
  void randomStepsGiveTheReferenceResult() {
    std::map<std::string, int> uses;
    for (uint64_t seed = 0; seed < 120; ++seed) {
      Dice dice{std::mt19937_64(seed)};
      const Kernel kernel = randomKernel(dice);
      const Schedule schedule = randomSchedule(dice, kernel);
      std::ranges::for_each(schedule.steps, [&](const Step& step) { ++uses[step.verb]; });
      check(kernel, schedule, targetFor(seed), seed % 4 == 0);
    }
    for (const char* verb : {"split", "reorder", "compute_at", "inline", "cache_write", "cache_read", "fuse",
                             "rfactor", "unroll", "vectorize", "parallel", "pack", "prefetch"}) {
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
