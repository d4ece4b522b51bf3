#include <fmt/format.h>

#include <algorithm>

#include "dataset/random_programs.h"

namespace hone {
namespace {

constexpr double kFewestMultiplyAdds = 3e6;
constexpr double kMostMultiplyAdds = 1.5e8;
constexpr double kLargestSide = 120;

int64_t channelCount(ProgramDice& dice) {
  const int64_t base = int64_t{16} << dice.between(0, 5);
  return dice.happens(0.7) ? base : base * dice.between(5, 7) / 8;
}

// `axes` declares the stages' axes, and `at` indexes by them; the last is k.
std::string tailOf(ProgramDice& dice, const std::string& shape, int64_t channels, const std::string& axes,
                   const std::string& at) {
  std::string text = fmt::format("weight b: f32[{}]\nbias[{}] = main[{}] + b[k]\n", channels, axes, at);
  std::string last = "bias";
  if (dice.happens(0.3)) {
    text += fmt::format("input skip: f32[{0}]\nadd[{1}] = bias[{2}] + skip[{2}]\n", shape, axes, at);
    last = "add";
  }
  return text + (dice.happens(0.75) ? fmt::format("relu[{}] = max({}[{}], 0.0)\n", axes, last, at) : "");
}

std::string randomProduct(ProgramDice& dice) {
  const int64_t depth = channelCount(dice) * 2;
  const int64_t columns = channelCount(dice) * 2;
  const double work = dice.magnitude(kFewestMultiplyAdds, kMostMultiplyAdds);
  const int64_t rows =
      dice.happens(0.2) ? 1 : std::clamp<int64_t>(static_cast<int64_t>(work) / (depth * columns), 2, 1024);
  const std::string axes = fmt::format("i: {}, k: {}", rows, columns);
  return fmt::format(
             "kernel 1\ninput a: f32[{0}, {1}]\nweight w: f32[{2}, {1}]\nmain[{3}] = sum(c: {1}) a[i, c] * "
             "w[k, c]\n",
             rows, depth, columns, axes) +
         tailOf(dice, fmt::format("{}, {}", rows, columns), columns, axes, "i, k");
}

std::string randomConvolution(ProgramDice& dice) {
  const bool isFirst = dice.happens(0.08);
  const bool isDepthwise = !isFirst && dice.happens(0.1);
  const int64_t taps = isFirst ? dice.oneOf({3, 5, 7}) : isDepthwise || dice.happens(0.7) ? 3 : 1;
  const int64_t stride = isFirst || dice.happens(0.25) ? 2 : 1;
  const int64_t in = isFirst ? 3 : channelCount(dice);
  const int64_t out = isDepthwise         ? in
                      : isFirst           ? 16 * dice.between(1, 6)
                      : dice.happens(0.7) ? in * stride
                                          : channelCount(dice);
  const auto perPixel = static_cast<double>(taps * taps * out * (isDepthwise ? 12 : in));
  const auto side = static_cast<int64_t>(std::clamp(
      std::sqrt(dice.magnitude(kFewestMultiplyAdds, kMostMultiplyAdds) / perPixel), 4.0, kLargestSide));

  const int64_t border = taps / 2;
  const int64_t given = side * stride;
  std::string text =
      fmt::format("kernel 1\ninput a: f32[1, {0}, {0}, {1}]\nweight w: f32[{2}, {3}, {4}, {4}]\n", given, in,
                  out, isDepthwise ? 1 : in, taps);
  if (border > 0) {
    text += fmt::format(
        "pad[n: 1, y: {0}, x: {0}, c: {1}] = "
        "select({2} <= y && y < {3} && {2} <= x && x < {3}, a[n, y - {2}, x - {2}, c], 0.0)\n",
        (side - 1) * stride + taps, in, border, given + border);
  }
  const std::string axes = fmt::format("n: 1, y: {0}, x: {0}, k: {1}", side, out);
  const std::string window = fmt::format("{0}[n, y * {1} + r, x * {1} + s", border > 0 ? "pad" : "a", stride);
  text += isDepthwise
              ? fmt::format("main[{0}] = sum(r: {1}, s: {1}) {2}, k] * w[k, 0, r, s]\n", axes, taps, window)
              : fmt::format("main[{0}] = sum(r: {1}, s: {1}, c: {2}) {3}, c] * w[k, c, r, s]\n", axes, taps,
                            in, window);
  const std::string tail = tailOf(dice, fmt::format("1, {0}, {0}, {1}", side, out), out, axes, "n, y, x, k");
  text += tail;
  if (side > 8 && tail.find("relu") != std::string::npos && dice.happens(isFirst ? 0.6 : 0.08)) {
    const int64_t pooled = dice.between(2, 3);
    text += fmt::format(
        "pool[n: 1, y: {0}, x: {0}, k: {1}] = max(r: {2}, s: {2}) relu[n, y * 2 + r, x * 2 + s, k]\n",
        (side - pooled) / 2 + 1, out, pooled);
  }
  return text;
}

}  // namespace

std::string randomLayer(ProgramDice& dice) {
  return dice.happens(0.15) ? randomProduct(dice) : randomConvolution(dice);
}

}  // namespace hone
