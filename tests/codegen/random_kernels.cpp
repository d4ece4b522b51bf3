#include "tests/codegen/random_kernels.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "codegen/targets.h"
#include "expr/simplify.h"
#include "expr/symbol.h"
#include "expr/text.h"
#include "kernel/text.h"
#include "lower/lower.h"
#include "schedule/state.h"
#include "support/error.h"

namespace hone {
namespace {

std::string textOf(const Expr& size) { return "(" + toText(simplify(size)) + ")"; }

// Bit `number` of `open` says whether it is a symbol. Its estimate is added to the kernel's text.
Expr sizeOf(int64_t open, int number, int64_t typical, std::string& text) {
  text += fmt::format("estimate ${}: {}\n", number, typical);
  return (open >> number & 1) != 0 ? symbol(number, typical) : Expr(typical);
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
  std::vector<std::string> copy{stage.name, dice.oneOf(loadsOf(stage.body))->name,
                                axes[axis].name + "/" + number(2, 5)};
  std::ranges::for_each(axes, [&](const Axis& each) { copy.push_back(each.name); });
  std::swap(copy.back(), copy[3 + axis]);
  return dice.oneOf(std::vector<Step>{
      {"cache_read", copy},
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
      {"fuse_loops", {other.name, stage.name, loop}},
      {"fold_storage", {stage.name, axes[axis].name}},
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

}  // namespace

Kernel randomKernel(Dice& dice, bool hasSymbols) {
  const int64_t open = hasSymbols ? dice.between(1, 15) : 0;
  std::string text = "kernel 3\n";
  const std::string n = textOf(sizeOf(open, 0, hasSymbols ? dice.between(1, 2) : 2, text));
  Expr h = sizeOf(open, 1, dice.between(1, 9), text);
  Expr w = sizeOf(open, 2, dice.between(1, 11), text);
  Expr c = sizeOf(open, 3, dice.between(1, 19), text);
  text += fmt::format("input s0: f32[{}, {}, {}, {}]\n", n, textOf(h), textOf(w), textOf(c));
  for (int64_t i = 1, count = dice.between(1, 3); i <= count; ++i) {
    const auto add = [&](const std::string& body) {
      text +=
          fmt::format("s{}[n: {}, y: {}, x: {}, k: {}] = {}\n", i, n, textOf(h), textOf(w), textOf(c), body);
    };
    const std::string in = fmt::format("s{}", i - 1);
    const int64_t kind = dice.between(0, 8);
    const char* const role = dice.between(0, 2) == 0 || !c.asInteger() ? "input" : "weight";
    const int64_t stride = kind == 0 ? 1 : dice.between(1, 2);
    if (kind <= 2) {
      text += fmt::format(
          "p{0}[n: {5}, y: {1}, x: {2}, k: {3}] = select(y >= 1 && y < {1} - 1 && x >= 1 && x < {2} - 1, "
          "{4}[n, y - 1, x - 1, k], 0.0)\n",
          i, textOf(h + 2), textOf(w + 2), textOf(c), in, n);
      h = floorDiv(h - 1, stride) + 1;
      w = floorDiv(w - 1, stride) + 1;
    }
    const std::string window = fmt::format("p{0}[n, y * {1} + r, x * {1} + s", i, stride);
    const std::string oldC = textOf(c);
    if (kind <= 1) {
      c = dice.between(1, 35);
      text += fmt::format("{} w{}: f32[{}, {}, 3, 3]\n", role, i, textOf(c), oldC);
      add(fmt::format("sum(r: 3, s: 3, c: {}) {}, c] * w{}[k, c, r, s]", oldC, window, i));
    } else if (kind == 2) {
      add(fmt::format("max(r: 3, s: 3) {}, k]", window));
    } else if (kind == 3) {
      c = dice.between(1, 35);
      text += fmt::format("{} w{}: f32[{}, {}]\n", role, i, oldC, textOf(c));
      add(fmt::format("sum(c: {}) {}[n, y, x, c] * w{}[c, k]", oldC, in, i));
    } else if (kind == 4) {
      std::swap(w, c);
      add(fmt::format("{}[n, y, k, x]", in));
    } else if (kind == 5) {
      h = h * 2;
      c = c * 2;
      add(fmt::format("select(k < {1}, {0}[n, y // 2, x, k], {0}[n, y // 2, {2} - x, k % {1}])", in, oldC,
                      textOf(w - 1)));
    } else if (kind == 6) {
      text += fmt::format("m{}[n: {}, y: {}, x: {}] = {}(c: {}) {}[n, y, x, c]\n", i, n, textOf(h), textOf(w),
                          dice.oneOf(std::array{"sum", "max", "min"}), oldC, in);
      add(fmt::format("{}[n, y, x, k] - m{}[n, y, x] * 0.5", in, i));
    } else {
      text += fmt::format("{} w{}: f32[{}]\n", c.asInteger() ? "weight" : "input", i, oldC);
      add(fmt::format("max({0}[n, y, x, k] + w{1}[k], -0.5) / (1.0 + exp(-{0}[n, y, x, k]))", in, i));
    }
  }
  return parseKernel(text);
}

Kernel randomReduction(Dice& dice, bool hasSymbols) {
  const int64_t open = hasSymbols ? dice.between(1, 15) : 0;
  std::string text = "kernel 3\n";
  std::array<std::vector<std::string>, 2> axes;  // Kept, and reduced.
  std::vector<std::string> all;
  std::vector<std::string> indices;
  std::vector<std::string> kept;
  std::vector<std::string> shape;
  for (int64_t axis = 0, rank = dice.between(1, 4); axis < rank; ++axis) {
    const int typical =
        dice.oneOf(axis + 1 == rank ? std::array{1, 3, 8, 21, 70} : std::array{1, 1, 2, 5, 9});
    shape.push_back(textOf(sizeOf(open, static_cast<int>(rank - 1 - axis), typical, text)));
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
  text += fmt::format("input a: {0}[{1}]\ninput b: {0}[{2}]\n", type, list(shape), shape.back());
  text +=
      fmt::format("r[{}] = {}({}) a[{}]{}\n", list(axes[0]), reducer, list(axes[1]), list(indices), other);
  if (dice.between(0, 1) == 0) {
    text += fmt::format("out[{}] = a[{}] - r[{}]\n", list(all), list(indices), list(kept));
  }
  return parseKernel(text);
}

Schedule randomSchedule(Dice& dice, const Kernel& kernel) {
  Schedule schedule;
  ScheduleState state(kernel);
  int unrolled = 0;
  for (int attempt = 0; attempt < 36; ++attempt) {
    schedule.steps.push_back(randomStep(dice, state));
    try {
      if (schedule.steps.back().verb() == "unroll" && ++unrolled > 1) {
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

Target targetFor(uint64_t seed) {
  Target target = resolveTarget(
      seed % 3 == 1 && resolveTarget("").architecture == Architecture::X86_64 ? "x86-64" : "host");
  if (seed % 3 == 2) {
    target.vectorBytes = target.vectorBytes == 64 ? 64 : 32;
    target.vectorRegisters = 32;
  }
  return target;
}

}  // namespace hone
