#include "schedule/steps/narrow.h"

#include <fmt/format.h>

#include <QTest>
#include <cmath>
#include <random>

#include "codegen/cpu/jit.h"
#include "codegen/listing.h"
#include "codegen/targets.h"
#include "kernel/evaluate.h"
#include "kernel/text.h"
#include "loops/interpret.h"
#include "loops/passes.h"
#include "support/error.h"
#include "tests/codegen/random_kernels.h"

using namespace hone;

namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

// Each has a gap for the precision. Its first parameter is the data, and both that and its output have one
// item for each index of their first axis.
constexpr auto kKernels = std::to_array<const char*>({
    R"(input x: f32[19, 70]
weight w: f32[70, 37]
out[i: 19, j: 37] in {0} = sum(k: 70) x[i, k] * w[k, j])",
    R"(input x: f32[21, 129]
weight w: f32[48, 129]
s[i: 21, j: 48] in {0} = sum(k: 129) x[i, k] * w[j, k]
out[i: 21, j: 48] = select(s[i, j] < 0.0, s[i, j] * 0.25, s[i, j]))",
    R"(input x: f32[12, 3, 64]
weight g: f32[64, 40]
weight u: f32[64, 40]
p[n: 12, i: 3, j: 40] in {0} = sum(k: 64) x[n, i, k] * g[k, j]
q[n: 12, i: 3, j: 40] in {0} = sum(k: 64) x[n, i, k] * u[k, j]
out[n: 12, i: 3, j: 40] = p[n, i, j] - q[n, i, j])",
    R"(input x: f32[12, 5, 6, 18]
weight w: f32[19, 18, 3, 3]
pad[n: 12, y: 7, v: 8, c: 18] = select(1 <= y && y < 6 && 1 <= v && v < 7, x[n, y - 1, v - 1, c], 0.0)
out[n: 12, y: 3, v: 3, k: 19] in {0} = sum(r: 3, s: 3, c: 18) pad[n, y * 2 + r, v * 2 + s, c] * w[k, c, r, s])",
    R"(input x: f32[12, 7, 6, 32]
weight w: f32[16, 32, 3, 3]
out[n: 12, y: 5, v: 4, k: 16] in {0} = sum(r: 3, s: 3, c: 32) x[n, y + r, v + s, c] * w[k, c, r, s])",
    R"(input x: f32[12, 21, 32]
weight w: f32[16, 32, 5]
out[n: 12, v: 17, k: 16] in {0} = sum(s: 5, c: 32) x[n, v + s, c] * w[k, c, s])",
});

struct Format {
  const char* precision;
  const char* dot;
  double error;  // Of an item's norm. Winograd's transforms raise it a few times above a plain product's.
};

constexpr auto kFormats = std::to_array<Format>({{"int16", "dot_i16i16", 1.5e-3},
                                                 {"bfloat16", "dot_bf16", 6e-3},
                                                 {"int8", "dot_u8i8", 2e-2},
                                                 {"int8", "dot_i8i8", 2e-2}});

Kernel kernelOf(const char* text, const char* precision) {
  return parseKernel("kernel 4\n" + fmt::format(fmt::runtime(text), precision));
}

std::span<float> itemOf(const Tensor& tensor, int64_t item) {
  const int64_t size = tensor.type().elementCount() / fixedExtent(tensor.type().shape[0]);
  return tensor.values<float>().subspan(item * size, size);
}

// No weight is so near 0 that 8 bits would lose its sign.
std::vector<Tensor> ordinaryArguments(const Kernel& kernel) {
  std::vector<Tensor> arguments;
  for (const Parameter& parameter : kernel.parameters) {
    for (float& value :
         arguments.emplace_back(Tensor::random(parameter.type, arguments.size())).values<float>()) {
      value = parameter.isWeight ? value + std::copysign(0.1F, value) : value;
    }
  }
  return arguments;
}

// The first two items stay as they are.
void makeExtreme(const Tensor& data) {
  std::ranges::fill(itemOf(data, 2), 0.0F);
  for (const auto& [item, scale] : {std::pair(3, 1e34F), {4, 1e-34F}, {5, 1e20F}}) {
    std::ranges::for_each(itemOf(data, item), [&](float& value) { value *= scale; });
  }
  itemOf(data, 6)[5] = kInfinity;
  itemOf(data, 7)[1] = -kInfinity;
  itemOf(data, 7)[9] = kInfinity;
  itemOf(data, 8)[3] = std::numeric_limits<float>::quiet_NaN();
  itemOf(data, 9)[7] = 1e5F;
  std::ranges::fill(itemOf(data, 10), 3.0F);
}

// Empty if each item is within the error, and has NaNs and infinities where it should.
std::string faultIn(const Tensor& actual, const Tensor& expected, double error) {
  for (int64_t item = 0; item < fixedExtent(actual.type().shape[0]); ++item) {
    const auto copyOf = [&](const Tensor& tensor) {
      Tensor copy({DType::Float32, {itemOf(tensor, item).size()}});
      std::ranges::copy(itemOf(tensor, item), copy.values<float>().begin());
      return copy;
    };
    if (const double found = relativeError(copyOf(actual), copyOf(expected)); !(found <= error)) {
      return fmt::format("item {} has an error of {}", item, found);
    }
  }
  return {};
}

// After the loop passes, with its weights prepared by the evaluator.
Tensor interpretKernel(const LoweredKernel& lowered, const std::vector<Tensor>& arguments,
                       const Target& target) {
  std::vector<Tensor> buffers;
  for (const ArgumentSource& source : lowered.arguments) {
    std::vector<Tensor> operands;
    std::ranges::transform(source.parameters, std::back_inserter(operands),
                           [&](int position) { return arguments[position]; });
    buffers.push_back(source.preparation ? evaluate(*source.preparation, operands) : operands[0]);
  }
  return interpret(optimizeLoops(lowered.program, target), buffers)
      .reshaped(lowered.program.buffers.back().type.shape);
}

bool isNarrowed(const Sketch& sketch) {
  return std::ranges::any_of(sketch.guessed().steps, &Step::is<NarrowStep>);
}

// This machine, and those of its forebears that have other instructions for the job.
std::vector<Target> targets() {
  std::vector<Target> all{resolveTarget("host")};
  for (const char* cpu : {"x86-64-v3", "x86-64"}) {
    if (all[0].architecture == Architecture::X86_64 && hostCanRun(resolveTarget(cpu))) {
      all.push_back(resolveTarget(cpu));
    }
  }
  return all;
}

}  // namespace

class NarrowTest : public QObject {
  Q_OBJECT

  const ThreadPool pool_{2};
  Dice dice_{std::mt19937_64(1)};
  const Target host_ = resolveTarget("host");

 private slots:
  void textKeepsThePrecision() {
    const Kernel kernel = kernelOf(kKernels[0], "int16");
    QCOMPARE(parseKernel(toText(kernel)).precision(), Precision::Int16);
    QVERIFY(toText(kernel).starts_with("kernel 4"));
    QVERIFY(toText(kernelOf(kKernels[0], "float32")).starts_with("kernel 1"));
    QVERIFY_THROWS_EXCEPTION(UserError, kernelOf(kKernels[0], "int4"));
  }

  // The sketches are those of a CPU with every dot product. One that lacks an instruction gets plain
  // arithmetic.
  void randomSchedulesOfEachTypeKeepExtremeRowsApart() {
    for (const Format& format : kFormats) {
      const Target rich =
          resolveTarget(std::string_view(format.dot) == "dot_i8i8" ? "neoverse-n1" : "znver4");
      for (const char* text : kKernels) {
        const Kernel kernel = kernelOf(text, format.precision);
        std::vector<Sketch> sketches = deriveSketches(kernel, rich, {.keeps = SketchSet::All});
        std::erase_if(sketches, std::not_fn(isNarrowed));
        QVERIFY2(!sketches.empty(), text);
        const Sketch sketch = dice_.oneOf(sketches);
        const Schedule schedule = sketch.instantiate(randomDecisions(dice_, sketch));
        const Target target = dice_.oneOf(targets());
        const std::string context = target.cpu + "\n" + toText(kernel) + toText(schedule);

        const std::vector<Tensor> arguments = ordinaryArguments(kernel);
        const Tensor ordinary = runKernel(kernel, schedule, target, arguments, pool_);
        QVERIFY2(relativeError(ordinary, evaluate(kernel, arguments)) > 1e-5, context.c_str());
        makeExtreme(arguments[0]);
        const Tensor extreme = runKernel(kernel, schedule, target, arguments, pool_);
        const std::string fault = faultIn(extreme, evaluate(kernel, arguments), format.error);
        QVERIFY2(fault.empty(), (fault + "\n" + context).c_str());
        QVERIFY2(std::ranges::equal(itemOf(extreme, 1), itemOf(ordinary, 1)), context.c_str());
      }
    }
  }

  // Rows that point the same way give the largest sum that their norms allow.
  void noSumOverflowsAtAnyDepth() {
    for (const int64_t depth : {1, 2, 3, 17, 4096, 120'001}) {
      for (const Format& format : kFormats) {
        const Kernel kernel =
            parseKernel(fmt::format("kernel 4\ninput x: f32[2, {0}]\nweight w: f32[{0}, 1]\ns[i: 2, j: 1] in "
                                    "{1} = sum(k: {0}) x[i, k] * w[k, j]",
                                    depth, format.precision));
        const std::vector<Tensor> arguments{Tensor(kernel.parameters[0].type),
                                            Tensor(kernel.parameters[1].type)};
        std::ranges::fill(itemOf(arguments[0], 0), 0.75F);
        std::ranges::fill(itemOf(arguments[0], 1), -3.0F);
        std::ranges::fill(arguments[1].values<float>(), 0.5F);
        const Tensor sums = runKernel(kernel, {{{"narrow", {"s", format.dot}}}}, host_, arguments, pool_);
        // Equal terms are all rounded the same way, by up to half of their 130 steps.
        QVERIFY2(std::abs(sums.realAt(0) / (0.375 * static_cast<double>(depth)) - 1) < 8e-3, format.dot);
        QVERIFY2(std::abs(sums.realAt(1) / (-1.5 * static_cast<double>(depth)) - 1) < 8e-3, format.dot);
      }
    }
  }

  void anInfinityIsRightWhereAComparisonWouldHideANan() {
    const Kernel kernel = parseKernel(R"(kernel 4
input x: f32[12, 70]
weight w: f32[70, 37]
s[i: 12, j: 37] in int16 = sum(k: 70) x[i, k] * w[k, j]
out[i: 12, j: 37] = select(1000.0 < s[i, j], 1.0, 0.0))");
    const std::vector<Tensor> arguments = ordinaryArguments(kernel);
    itemOf(arguments[0], 6)[5] = kInfinity;
    const Tensor actual = runKernel(kernel, {{{"narrow", {"s", "dot_i16i16"}}}}, host_, arguments, pool_);
    QVERIFY(std::ranges::count(itemOf(actual, 6), 1.0F) > 0);
    QVERIFY(std::ranges::equal(actual.bytes(), evaluate(kernel, arguments).bytes()));
  }

  void noMaskedTokenChangesAnAttentionsResults() {
    const Kernel kernel = parseKernel(R"(kernel 4
input a: f32[12, 101, 3, 48]
input keep: f32[101]
queries[b: 12, k: 48, i: 101] = a[b, i, 0, k] * 0.5
keys[b: 12, j: 101, k: 48] = a[b, j, 1, k]
values[b: 12, j: 101, c: 48] = a[b, j, 2, c]
scores[b: 12, j: 101, i: 101] in int16 = sum(k: 48) keys[b, j, k] * queries[b, k, i]
logits[b: 12, j: 101, i: 101] = select(j < 90, scores[b, j, i] + keep[j], -inf)
top[b: 12, i: 101] = max(j: 101) logits[b, j, i]
powers[b: 12, j: 101, i: 101] = exp(logits[b, j, i] - top[b, i])
total[b: 12, i: 101] = sum(j: 101) powers[b, j, i]
mixed[b: 12, i: 101, c: 48] in int16 = sum(j: 101) powers[b, j, i] * values[b, j, c]
out[b: 12, i: 101, c: 48] = mixed[b, i, c] / total[b, i])");
    const Sketch sketch = deriveSketches(kernel, resolveTarget("znver4"))[0];
    QCOMPARE(std::ranges::count_if(sketch.guessed().steps, &Step::is<NarrowStep>), 2);
    const Schedule schedule = sketch.instantiate(randomDecisions(dice_, sketch));
    const std::vector<Tensor> arguments = ordinaryArguments(kernel);
    const Tensor ordinary = runKernel(kernel, schedule, host_, arguments, pool_);
    const auto at = [&](int64_t item, int64_t token, int64_t part) {
      return itemOf(arguments[0], item).subspan((token * 3 + part) * 48, 48);
    };
    for (const int64_t part : {1, 2}) {
      std::ranges::fill(at(1, 95, part), 1e30F);
    }
    for (int64_t token = 0; token < 101; ++token) {
      for (const auto& [item, scale] : {std::pair(2, 0.0F), {3, 1e34F}, {4, 1e-34F}}) {
        std::ranges::for_each(at(item, token, 2), [&](float& value) { value *= scale; });
      }
    }
    at(5, 7, 2)[3] = kInfinity;
    at(6, 7, 1)[3] = kInfinity;
    at(7, 7, 0)[3] = std::numeric_limits<float>::quiet_NaN();
    const Tensor extreme = runKernel(kernel, schedule, host_, arguments, pool_);
    const std::string fault = faultIn(extreme, runKernel(kernel, {}, host_, arguments, pool_), 1e-3);
    QVERIFY2(fault.empty(), fault.c_str());
    QVERIFY(std::ranges::equal(itemOf(extreme, 1), itemOf(ordinary, 1)));
  }

  // Where the system has no tiles to give, the same code takes its other path.
  void matrixTilesAreOnlyForTheTunerAndAreRightInTheInterpreter() {
    const Target withTiles = resolveTarget("sapphirerapids");
    for (const auto& [precision, mnemonic] : {std::pair("bfloat16", "tdpbf16ps"), {"int8", "tdpbusd"}}) {
      const Kernel kernel = kernelOf(R"(input x: f32[49, 128]
weight w: f32[128, 56]
out[i: 49, j: 56] in {0} = sum(k: 128) x[i, k] * w[k, j])",
                                     precision);
      const std::vector<Sketch> sketches = deriveSketches(kernel, withTiles);
      const auto tiled = std::ranges::find(sketches, "direct_tiles_narrow", &Sketch::name);
      QVERIFY(tiled != sketches.end() && tiled != sketches.begin());
      const LoweredKernel lowered = lower(kernel, tiled->guessed());
      const std::string assembly = listCode(lowered.program, withTiles).assembly;
      for (const char* word : {mnemonic, "ldtilecfg", "tilerelease", "syscall"}) {
        QVERIFY2(assembly.find(word) != std::string::npos, word);
      }
      const std::vector<Tensor> arguments = ordinaryArguments(kernel);
      const Tensor interpreted = interpretKernel(lowered, arguments, withTiles);
      QVERIFY(faultIn(interpreted, evaluate(kernel, arguments), 2e-2).empty());
      const Tensor compiled =
          runKernel(kernel, tiled->guessed(), hostCanRun(withTiles) ? withTiles : host_, arguments, pool_);
      QVERIFY(relativeError(compiled, interpreted) < 1e-3);
    }
  }

  void nothingIsRoundedUnlessTheKernelAllowsIt() {
    const auto refuses = [](const char* precision, const char* dot) {
      try {
        lower(kernelOf(kKernels[0], precision), {{{"narrow", {"out", dot}}}});
        return false;
      } catch (const UserError&) {
        return true;
      }
    };
    QVERIFY(refuses("float32", "dot_i16i16"));
    QVERIFY(refuses("int16", "dot_u8i8"));
    QVERIFY(refuses("int16", "dot_bf16"));
    QVERIFY(refuses("int8", "dot_u8i8_saturating"));
    QVERIFY(!refuses("int8", "dot_i16i16"));
    for (const char* text : kKernels) {
      QVERIFY(std::ranges::none_of(
          deriveSketches(kernelOf(text, "float32"), host_, {.keeps = SketchSet::All}), isNarrowed));
    }
  }
};

QTEST_GUILESS_MAIN(NarrowTest)
#include "narrow_test.moc"
