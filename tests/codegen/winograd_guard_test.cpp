// Winograd on data that its transforms would spread, element by element against direct sums in float64.

#include <fmt/format.h>

#include <QTest>
#include <algorithm>
#include <cmath>

#include "codegen/cpu/jit.h"
#include "codegen/gpu/device.h"
#include "kernel/symbols.h"
#include "kernel/text.h"
#include "loops/interpret.h"
#include "loops/launches.h"
#include "support/error.h"
#include "tests/codegen/random_kernels.h"
#include "tests/common/gpu_targets.h"

using namespace hone;

namespace {

struct Layer {
  int64_t height = 13;
  int64_t width = 10;
  int64_t channels = 24;
  int64_t filters = 19;
  int64_t dilation = 1;
  bool pools = false;
  bool isOpen = false;
  int64_t shift = 0;  // Of the padding, in taps: 1 puts all of it before the image, and -1 after.
  int64_t tapsDown = 3;
  int64_t tapsAcross = 3;
  int64_t stride = 1;

  int64_t taps() const { return tapsDown * tapsAcross; }
  int64_t before(int64_t count) const { return (count / 2 + shift) * dilation; }
  int64_t results(int64_t side) const { return (side + stride - 1) / stride; }

  Kernel kernel() const {
    const std::string h = isOpen ? "$0@32" : std::to_string(height);
    const std::string w = isOpen ? "$1@32" : std::to_string(width);
    const std::string last =
        pools
            ? "out[n: 1, y: {h} // 2, x: {w} // 2, k: {k}] = max(r: 2, s: 2) bias[n, y * 2 + r, x * 2 + s, k]"
            : "";
    return parseKernel(fmt::format(fmt::runtime(R"(kernel 2
input a: f32[1, {h}, {w}, {c}]
weight w: f32[{k}, {c}, {r}, {s}]
weight b: f32[{k}]
pad[n: 1, y: {h} + ({r} - 1) * {d}, x: {w} + ({s} - 1) * {d}, c: {c}] = select(y >= {p} && y < {h} + {p} && x >= {q} && x < {w} + {q}, a[n, y - {p}, x - {q}, c], 0.0)
conv[n: 1, y: {y}, x: {x}, k: {k}] = sum(r: {r}, s: {s}, c: {c}) pad[n, y * {t} + r * {d}, x * {t} + s * {d}, c] * w[k, c, r, s]
bias[n: 1, y: {y}, x: {x}, k: {k}] = conv[n, y, x, k] + b[k]
)" + last),
                                   fmt::arg("h", h), fmt::arg("w", w), fmt::arg("c", channels),
                                   fmt::arg("k", filters), fmt::arg("d", dilation),
                                   fmt::arg("p", before(tapsDown)), fmt::arg("q", before(tapsAcross)),
                                   fmt::arg("r", tapsDown), fmt::arg("s", tapsAcross), fmt::arg("t", stride),
                                   fmt::arg("y", isOpen ? h : std::to_string(results(height))),
                                   fmt::arg("x", isOpen ? w : std::to_string(results(width)))));
  }

  SymbolValues sizes() const { return {{"$0", height}, {"$1", width}}; }

  // The weights are small enough that no direct sum overflows.
  std::vector<Tensor> arguments() const {
    std::vector<Tensor> tensors = argumentsFor(bindSymbols(kernel(), sizes()));
    for (float& weight : tensors[1].values<float>()) {
      weight /= static_cast<float>(taps() * channels);
    }
    std::ranges::fill(tensors[2].values<float>(), 0.0F);
    return tensors;
  }

  double resultAt(std::span<const Tensor> tensors, int64_t y, int64_t x, int64_t k) const {
    const auto* data = reinterpret_cast<const float*>(tensors[0].data());
    const auto* weights = reinterpret_cast<const float*>(tensors[1].data());
    double sum = 0;
    for (int64_t tap = 0; tap < taps(); ++tap) {
      const int64_t row = y * stride + tap / tapsAcross * dilation - before(tapsDown);
      const int64_t column = x * stride + tap % tapsAcross * dilation - before(tapsAcross);
      for (int64_t c = 0; row >= 0 && row < height && column >= 0 && column < width && c < channels; ++c) {
        sum +=
            double{data[(row * width + column) * channels + c]} * weights[(k * channels + c) * taps() + tap];
      }
    }
    return sum;
  }

  std::vector<double> reference(std::span<const Tensor> tensors) const {
    const int64_t step = pools ? 2 : 1;
    const int64_t across = results(width) / step;
    std::vector<double> all;
    for (int64_t i = 0; i < results(height) / step * across * filters; ++i) {
      double largest = -INFINITY;
      for (int64_t tap = 0; tap < step * step && !std::isnan(largest); ++tap) {
        const double value = resultAt(tensors, i / filters / across * step + tap / step,
                                      i / filters % across * step + tap % step, i % filters);
        largest = value <= largest ? largest : value;
      }
      all.push_back(largest);
    }
    return all;
  }
};

// Empty if each element is within 0.1% of itself plus 0.1% of the median magnitude.
std::string faultIn(const Tensor& actual, const std::vector<double>& expected) {
  std::vector<double> magnitudes;
  for (const double value : expected) {
    if (std::isfinite(value)) {
      magnitudes.push_back(std::abs(value));
    }
  }
  std::ranges::sort(magnitudes);
  const double median = magnitudes.empty() ? 0 : magnitudes[magnitudes.size() / 2];
  for (size_t i = 0; const double value : actual.values<float>()) {
    const double wanted = expected[i++];
    const bool agrees = std::isfinite(wanted) ? std::abs(value - wanted) <= 1e-3 * (std::abs(wanted) + median)
                                              : value == wanted || (std::isnan(value) && std::isnan(wanted));
    if (!agrees) {
      return fmt::format("element {} is {}, and should be {}", i - 1, value, wanted);
    }
  }
  return {};
}

// A layer, compiled once under one schedule.
class Compiled {
 public:
  Compiled(const Layer& layer, const Schedule& schedule, const Target& target,
           const std::vector<Tensor>& arguments)
      : layer_(layer),
        target_(target),
        lowered_(lower(layer.kernel(), schedule, target)),
        prepared_(prepareArguments(lowered_, arguments, pool_)) {
    if (!runsOnGpu(lowered_.program)) {
      code_.emplace(lowered_.program, target);
    }
  }

  // On the input that it was made with, as that now stands.
  Tensor run() {
    if (!code_) {
      return runOnGpu(lowered_.program, target_, prepared_);
    }
    Tensor output(bindSymbols(layer_.kernel(), layer_.sizes()).output().type());
    std::array sizes{layer_.height, layer_.width};
    std::vector<void*> buffers(prepared_.size());
    std::ranges::transform(prepared_, buffers.begin(), &Tensor::data);
    buffers.insert(buffers.end(), {output.data(), sizes.data()});
    code_->run(buffers, pool_);
    return output;
  }

  Tensor interpreted() const { return interpret(lowered_.program, prepared_, layer_.sizes()); }

  // Any tile that is computed again then gives NaN.
  void spoilDirectWeights() {
    const std::vector<Buffer>& buffers = lowered_.program.buffers;
    Tensor& weights = prepared_.at(std::ranges::find(buffers, "w", &Buffer::name) - buffers.begin());
    weights = Tensor(weights.type());
    std::ranges::fill(weights.values<float>(), NAN);
  }

 private:
  const ThreadPool pool_{2};
  Layer layer_;
  Target target_;
  LoweredKernel lowered_;
  std::vector<Tensor> prepared_;
  std::optional<JitKernel> code_;
};

Sketch winogradSketch(const Layer& layer, const Target& target, int size) {
  const std::vector<Sketch> sketches =
      deriveSketches(bindSymbols(layer.kernel()), target, {.keeps = SketchSet::All});
  const auto found = std::ranges::find_if(
      sketches, [&](const Sketch& sketch) { return sketch.name.ends_with(fmt::format("winograd{}", size)); });
  expect(found != sketches.end(), "the layer suits Winograd");
  return *found;
}

Schedule guessFor(const Layer& layer, const Target& target, int size) {
  const Sketch sketch = winogradSketch(layer, target, size);
  return sketch.instantiate(sketch.guess);
}

// Puts each value into a random pixel in turn: into one of its channels, or all of them.
std::string faultWith(const Layer& layer, const std::vector<Tensor>& arguments,
                      std::span<const float> outliers, Dice& dice, const std::function<Tensor()>& run) {
  for (const float outlier : outliers) {
    const int64_t pixel = dice.between(0, layer.height * layer.width - 1);
    const int64_t count = dice.oneOf(std::array{int64_t{1}, layer.channels});
    const std::span<float> spoiled = arguments[0].values<float>().subspan(
        pixel * layer.channels + dice.between(0, layer.channels - count), count);
    const std::vector<float> before(spoiled.begin(), spoiled.end());
    std::ranges::fill(spoiled, outlier);
    const std::string fault = faultIn(run(), layer.reference(arguments));
    std::ranges::copy(before, spoiled.begin());
    if (!fault.empty()) {
      return fmt::format("with {} in {} channels of pixel {}, {}", outlier, count, pixel, fault);
    }
  }
  return {};
}

constexpr std::array kExtremes{NAN, INFINITY, -INFINITY, 1e6F, -3.4e38F};

}  // namespace

Q_DECLARE_METATYPE(Layer)

class WinogradGuardTest : public QObject {
  Q_OBJECT

 private slots:
  void outliersOfEverySizeStayInTheirWindows_data() {
    QTest::addColumn<Layer>("layer");
    QTest::addColumn<int>("size");
    for (const int size : {2, 4, 6}) {
      QTest::addRow("plain %d", size) << Layer{} << size;
      QTest::addRow("deep %d", size) << Layer{.height = 9, .channels = 256, .filters = 16} << size;
    }
    QTest::newRow("one channel") << Layer{.channels = 1} << 4;
    QTest::newRow("dilated") << Layer{.height = 17, .width = 19, .dilation = 2} << 4;
    QTest::newRow("causal") << Layer{.shift = 1} << 4;
    QTest::newRow("padded after") << Layer{.dilation = 2, .isOpen = true, .shift = -1} << 4;
    const Layer wide{.height = 19, .width = 22, .channels = 32};
    const auto addFilter = [&](const char* name, Layer layer, int64_t down, int64_t across, int size) {
      layer.tapsDown = down;
      layer.tapsAcross = across;
      QTest::newRow(name) << layer << size;
    };
    addFilter("2x2", wide, 2, 2, 4);
    addFilter("5x5", wide, 5, 5, 2);
    addFilter("3 taps", {.height = 1, .width = 90, .channels = 32}, 1, 3, 6);
    addFilter("7 taps", {.height = 1, .width = 91, .channels = 32, .dilation = 3}, 1, 7, 4);
    addFilter("11 taps", {.height = 1, .width = 92, .channels = 32, .isOpen = true}, 1, 11, 4);
    addFilter("stride 2", {.height = 19, .width = 22, .channels = 32, .stride = 2}, 5, 5, 4);
    QTest::newRow("pooled") << Layer{.height = 15, .width = 18, .pools = true} << 4;
    QTest::newRow("open") << Layer{.height = 21, .width = 14, .isOpen = true} << 4;
  }

  void outliersOfEverySizeStayInTheirWindows() {
    QFETCH(Layer, layer);
    QFETCH(int, size);
    std::vector<float> outliers(kExtremes.begin(), kExtremes.end());
    // Closely around the thresholds, where the errors that remain are largest.
    for (int tenths = 10; tenths <= 380; tenths += tenths < 50 ? 1 : 10) {
      outliers.push_back(std::pow(10.0F, static_cast<float>(tenths) / 10));
    }
    const std::vector<Tensor> arguments = layer.arguments();
    Compiled compiled(layer, guessFor(layer, targetFor(0), size), targetFor(0), arguments);
    Dice dice{std::mt19937_64(size)};
    QCOMPARE(faultWith(layer, arguments, outliers, dice, [&] { return compiled.run(); }), "");

    compiled.spoilDirectWeights();
    QVERIFY2(layer.channels == 1 || faultIn(compiled.run(), layer.reference(arguments)).empty(),
             "ordinary data stays with Winograd");
  }

  void anyScheduleIsGuarded() {
    const Layer layer{.height = 22, .width = 17, .channels = 5, .filters = 33};
    const std::vector<Tensor> arguments = layer.arguments();
    for (uint64_t seed = 0; seed < 8; ++seed) {
      Dice dice{std::mt19937_64(seed)};
      const Sketch sketch = winogradSketch(layer, targetFor(seed), seed % 2 == 0 ? 2 : 4);
      const Schedule schedule = seed == 0 ? parseSchedule("schedule 1\nalgorithm conv winograd 4")
                                          : sketch.instantiate(randomDecisions(dice, sketch));
      Compiled compiled(layer, schedule, targetFor(seed), arguments);
      QCOMPARE(faultWith(layer, arguments, kExtremes, dice, [&] { return compiled.run(); }), "");
    }
  }

  void theGuardStaysInsideItsBuffers() {
    for (const Layer& layer : {Layer{5, 6, 3, 2}, Layer{9, 3, 2, 3, 2}, Layer{5, 2, 2, 3, 1, false, true}}) {
      const std::vector<Tensor> arguments = layer.arguments();
      const Compiled compiled(layer, guessFor(layer, targetFor(0), 4), targetFor(0), arguments);
      std::ranges::fill(arguments[0].values<float>(), 1e30F);
      QCOMPARE(faultIn(compiled.interpreted(), layer.reference(arguments)), "");
    }
  }

  void aGpuIsGuardedToo() {
    const Layer layer{.height = 7, .width = 6, .channels = 35, .filters = 5};
    const std::vector<Tensor> arguments = layer.arguments();
    Dice dice{std::mt19937_64(1)};
    for (const Target& target : {cudaStandIn(), openCl()}) {
      Compiled compiled(layer, guessFor(layer, target, 4), target, arguments);
      QCOMPARE(faultWith(layer, arguments, std::span(kExtremes).subspan(2, 2), dice,
                         [&] { return compiled.run(); }),
               "");
      compiled.spoilDirectWeights();
      QCOMPARE(faultIn(compiled.run(), layer.reference(arguments)), "");
    }
  }

  // A pixel that a filter does not read must not pass for the size of its result.
  void prunedWeightsHideNoOutlier() {
    const Layer layer{.height = 12, .width = 12, .channels = 64, .filters = 32};
    const std::vector<Tensor> arguments = layer.arguments();
    Dice dice{std::mt19937_64(1)};
    for (int64_t i = 0; float& weight : arguments[1].values<float>()) {
      const bool skipsChannel = i / 9 % layer.channels == 3 && i < 9 * layer.channels * layer.filters * 3 / 4;
      weight = skipsChannel || dice.between(0, 1) == 0 ? 0 : weight;
      ++i;
    }
    Compiled compiled(layer, guessFor(layer, targetFor(0), 4), targetFor(0), arguments);
    const std::span<float> data = arguments[0].values<float>();
    for (const auto& [first, end] : {std::pair(5, 7), std::pair(4, 8), std::pair(0, 12)}) {
      for (int64_t i = 0; i < (end - first) * (end - first); ++i) {
        data[((first + i / (end - first)) * layer.width + first + i % (end - first)) * layer.channels + 3] =
            -3e9F;
      }
      QCOMPARE(faultIn(compiled.run(), layer.reference(arguments)), "");
    }
    QCOMPARE(faultWith(layer, arguments, std::array{1e5F, 1e7F}, dice, [&] { return compiled.run(); }), "");
  }

  void channelsThatMostFiltersSkipHideNoOutlier() {
    const Layer layer{.channels = 16};
    const std::vector<Tensor> arguments = layer.arguments();
    for (int64_t i = 0; float& weight : arguments[1].values<float>()) {
      weight = i / 9 % layer.channels < 4 && i >= 9 * layer.channels * 5 ? 0 : weight;
      ++i;
    }
    Compiled compiled(layer, guessFor(layer, targetFor(0), 4), targetFor(0), arguments);
    for (int64_t i = 0; float& value : arguments[0].values<float>()) {
      value = i++ % layer.channels < 4 ? 3e9F : value;
    }
    arguments[0].values<float>()[(6 * layer.width + 5) * layer.channels + 9] = 1e7F;
    QCOMPARE(faultIn(compiled.run(), layer.reference(arguments)), "");
  }

  void sparseWeightsAreGuardedAndStayWithWinograd_data() {
    QTest::addColumn<int>("blocks");
    QTest::addColumn<bool>("interleaves");
    QTest::addColumn<float>("leak");
    QTest::newRow("four blocks") << 4 << false << 0.0F;
    QTest::newRow("sixteen blocks") << 16 << false << 0.0F;
    QTest::newRow("interleaved") << 4 << true << 0.0F;
    QTest::newRow("nearly zero") << 4 << false << 1e-12F;
  }

  void sparseWeightsAreGuardedAndStayWithWinograd() {
    QFETCH(int, blocks);
    QFETCH(bool, interleaves);
    QFETCH(float, leak);
    const Layer layer{.channels = 64, .filters = 64};
    const auto blockOf = [&](int64_t i) { return interleaves ? i % blocks : i * blocks / 64; };
    const std::vector<Tensor> arguments = layer.arguments();
    for (int64_t i = 0; float& weight : arguments[1].values<float>()) {
      weight *= blockOf(i / 9 % 64) == blockOf(i / 9 / 64) ? 1 : leak;
      ++i;
    }
    Compiled spoiled(layer, guessFor(layer, targetFor(0), 4), targetFor(0), arguments);
    spoiled.spoilDirectWeights();
    QCOMPARE(faultIn(spoiled.run(), layer.reference(arguments)), "");

    Compiled compiled(layer, guessFor(layer, targetFor(0), 4), targetFor(0), arguments);
    for (int64_t i = 0; float& value : arguments[0].values<float>()) {
      value = blockOf(i++ % 64) == 0 ? 3e9F : value;
    }
    for (const float outlier : {1e3F, 1e5F, 1e7F}) {
      arguments[0].values<float>()[(6 * layer.width + 5) * 64 + 63] = outlier;
      QCOMPARE(faultIn(compiled.run(), layer.reference(arguments)), "");
    }
  }

  // Most results are then huge, and would let the others' errors pass unless those are judged by themselves.
  void aFewFiltersThatSkipAHugeChannelAreGuarded() {
    const Layer layer{.channels = 64, .filters = 64};
    for (const int64_t hugeChannels : {1, 48}) {
      const std::vector<Tensor> arguments = layer.arguments();
      for (int64_t i = 0; float& weight : arguments[1].values<float>()) {
        weight = i / 9 % 64 < hugeChannels && i / 9 / 64 >= 60 ? 0 : weight;
        ++i;
      }
      Compiled compiled(layer, guessFor(layer, targetFor(0), 4), targetFor(0), arguments);
      for (int64_t i = 0; float& value : arguments[0].values<float>()) {
        value = i++ % 64 < hugeChannels ? 3e9F : value;
      }
      arguments[0].values<float>()[(6 * layer.width + 5) * 64 + 63] = 1e7F;
      const Tensor all = compiled.run();
      const std::vector<double> reference = layer.reference(arguments);
      Tensor few({DType::Float32, {layer.height * layer.width * 4}});
      std::vector<double> expected;
      for (int64_t i = 0; float& value : few.values<float>()) {
        const int64_t position = i / 4 * 64 + 60 + i % 4;
        value = all.values<float>()[position];
        expected.push_back(reference[position]);
        ++i;
      }
      QCOMPARE(faultIn(few, expected), "");
    }
  }

  void deadAndFaintFiltersStayWithWinograd() {
    const Layer layer{.channels = 64, .filters = 64};
    const std::vector<Tensor> arguments = layer.arguments();
    Dice dice{std::mt19937_64(1)};
    for (int64_t kernel = 0; kernel < 64 * 64; ++kernel) {
      const int64_t filter = kernel / 64;
      const float scale = filter % 8 == 0 || dice.between(0, 1) == 0 ? 0 : filter % 8 == 1 ? 1e-6F : 1;
      for (float& weight : arguments[1].values<float>().subspan(kernel * 9, 9)) {
        weight *= scale;
      }
    }
    Compiled compiled(layer, guessFor(layer, targetFor(0), 4), targetFor(0), arguments);
    compiled.spoilDirectWeights();
    QCOMPARE(faultIn(compiled.run(), layer.reference(arguments)), "");
  }

  void regionsAndUnevenChannelsAreNoticed() {
    const Layer layer{.height = 24, .width = 24};
    const auto check = [&](const char* what,
                           const std::function<float(int64_t y, int64_t x, int64_t c, float)>& value,
                           float firstChannelsWeight) {
      const std::vector<Tensor> arguments = layer.arguments();
      for (int64_t i = 0; float& each : arguments[0].values<float>()) {
        const int64_t pixel = i / layer.channels;
        each = value(pixel / layer.width, pixel % layer.width, i++ % layer.channels, each);
      }
      for (int64_t i = 0; float& weight : arguments[1].values<float>()) {
        weight *= i++ / 9 % layer.channels == 0 ? firstChannelsWeight : 1;
      }
      Compiled compiled(layer, guessFor(layer, targetFor(0), 4), targetFor(0), arguments);
      const std::string fault = faultIn(compiled.run(), layer.reference(arguments));
      QVERIFY2(fault.empty(), (what + (": " + fault)).c_str());
    };
    check("no data", [](int64_t y, int64_t x, int64_t, float old) { return y + x < 13 ? -9999.0F : old; }, 1);
    check("large everywhere", [](int64_t, int64_t, int64_t, float old) { return old * 3e38F; }, 1);
    check(
        "one spike on zeros",
        [](int64_t y, int64_t x, int64_t, float old) { return y == 9 && x == 6 ? old : 0; }, 1);
    check(
        "hidden by a channel in larger units",
        [](int64_t y, int64_t x, int64_t c, float old) {
          return c == 0 || (y == 9 && x == 6) ? old * 1e6F : old;
        },
        1e-6F);
  }
};

QTEST_GUILESS_MAIN(WinogradGuardTest)
#include "winograd_guard_test.moc"
