// Compiled libraries against the reference evaluator on the graph as imported, and on hard data against its
// twin in float64. HONE_SEEDS="FIRST COUNT" runs other seeds than the suite's.

#include <fmt/format.h>

#include <QTest>
#include <cmath>
#include <sstream>

#include "codegen/targets.h"
#include "common/gpu_targets.h"
#include "common/overrides.h"
#include "common/text_model.h"
#include "driver/compile/compile.h"
#include "driver/run/library.h"
#include "hard_data.h"
#include "ops/evaluate_graph.h"
#include "random_model.h"
#include "sketch/sketch.h"
#include "support/files.h"
#include "support/hash.h"

namespace hone::testing {
namespace {

constexpr double kTolerance = 1e-4;
// The values are of the order of 1, so a result this small is what cancellation left, and has no digits.
constexpr double kRounding = 1e-6;

bool agree(const Tensor& actual, const Tensor& expected) {
  if (actual.type() != expected.type()) {
    return false;
  }
  return relativeError(actual, expected) <= kTolerance ||
         std::ranges::equal(actual.values<float>(), expected.values<float>(),
                            [](float a, float b) { return std::abs(a - b) <= kRounding; });
}

std::vector<std::string> optionalPasses() {
  PassIds ids;
  for (const PassInfo& pass : pipelinePasses()) {
    if (!pass.required) {
      ids.emplace(pass.id);
    }
  }
  return {ids.begin(), ids.end()};
}

// Empty if there is none.
std::string faultOf(const RandomModel& random, const OpenOptions& opening, bool usesGpu) try {
  const TemporaryFolder folder;
  writeFile(folder.path() / "model.onnx", modelBytes(random.text));
  const Model model = openModel(folder.path() / "model.onnx", {}, {}, opening);
  const Target host = resolveTarget("host");
  CompileOptions options{.target = usesGpu ? cudaStandIn() : host, .threads = 2};
  // Some kernels are held back, so that tensors cross between CPU and GPU at all kinds of place.
  for (const Task& task : model.tasks) {
    if (usesGpu && hashText(task.name + random.text) % 3 == 0) {
      options.schedules[task.name] = defaultSchedule(*task.kernel, host);
    }
  }
  Library library = loadCompiled(model, options);
  for (const std::vector<Tensor>& inputs : random.runs) {
    const std::vector<Tensor> expected = evaluate(model.steps.front().graph, inputs);
    const auto differs = [&](const std::vector<Tensor>& actual) {
      return !std::ranges::equal(actual, expected, agree);
    };
    if (differs(library.run(inputs))) {
      const auto step = std::ranges::find_if(
          model.steps, [&](const PassStep& s) { return differs(evaluate(s.graph, inputs)); });
      return fmt::format("wrong on {} after {}", toText(inputs[0].type()),
                         step != model.steps.end() ? step->pass : "code generation");
    }
  }
  return {};
} catch (const std::exception& error) {
  return error.what();
}

}  // namespace

class RandomGraphsTest : public QObject {
  Q_OBJECT

  static void addSeeds(unsigned count) {
    QTest::addColumn<unsigned>("seed");
    unsigned first = 0;
    std::istringstream(qEnvironmentVariable("HONE_SEEDS").toStdString()) >> first >> count;
    for (unsigned seed = first; seed < first + count; ++seed) {
      QTest::addRow("%u", seed) << seed;
    }
  }

  Tally tally_;

 private slots:
  // Each graph is compiled with every pass, and without one; the seeds take the passes, and then all, in
  // turn.
  void agreeWithTheEvaluator_data() { addSeeds(2 * (optionalPasses().size() + 1)); }

  void agreeWithTheEvaluator() {
    QFETCH(unsigned, seed);
    const RandomModel model = randomModel(seed);
    const std::vector<std::string> passes = optionalPasses();
    const size_t turn = seed % (passes.size() + 1);
    for (const PassIds& disabled :
         {PassIds{}, turn < passes.size() ? PassIds{passes[turn]} : PassIds(passes.begin(), passes.end())}) {
      for (const bool usesGpu : {false, true}) {
        if (const std::string fault = faultOf(model, {.disabledPasses = disabled}, usesGpu); !fault.empty()) {
          fmt::print("{}\n", model.text);
          QFAIL(fmt::format("on the {} without [{}]: {}", usesGpu ? "GPU" : "CPU", fmt::join(disabled, ", "),
                            fault)
                    .c_str());
        }
      }
    }
  }

  void agreeWhateverIsChosen_data() { addSeeds(16); }

  void agreeWhateverIsChosen() {
    QFETCH(unsigned, seed);
    const RandomModel model = randomModel(seed);
    ChoiceOverrides choices;
    // Answers bring new sites about.
    for (int round = 0; round < 2; ++round) {
      std::vector<PassStep> steps{{"import", importText(model.text)}};
      extendByPipeline(steps, {.choices = choices});
      overrideSome(steps, seed, choices);
    }
    for (const bool usesGpu : {false, true}) {
      const std::string fault = faultOf(model, {.choices = choices}, usesGpu);
      QVERIFY2(fault.empty(),
               fmt::format("on the {}: {}\n{}", usesGpu ? "GPU" : "CPU", fault, model.text).c_str());
    }
  }

  void agreeWithFloat64OnHardData_data() { addSeeds(48); }

  void agreeWithFloat64OnHardData() {
    QFETCH(unsigned, seed);
    const RandomModel random = randomModel(seed);
    // The file's own cast to float16 rounds, which the twin's would not.
    const bool isHalf = seed % 3 == 0 && random.text.find("Cast") == std::string::npos;
    const DType type = isHalf ? DType::Float16 : DType::Float32;
    const std::string bytes = withFloatType(modelBytes(random.text), DType::Float32, type);
    const TemporaryFolder folder;
    writeFile(folder.path() / "model.onnx", bytes);
    Library library = loadCompiled(openModel(folder.path() / "model.onnx"),
                                   {.target = resolveTarget("host"), .threads = 2});
    const Graph twin = importBytes(withFloatType(bytes, type, DType::Float64));
    for (size_t turn = seed; const Hardness hardness : kHardnesses) {
      ++turn;
      const std::vector<Tensor> inputs = hardened(random.runs[turn % 2], hardness, type, turn);
      if (const std::string fault = faultAgainst(twin, inputs, library.run(inputs), tally_); !fault.empty()) {
        fmt::print("{}\n", random.text);
        QFAIL(fmt::format("on {} data of the kind {}: {}", toText(inputs[0].type()),
                          static_cast<int>(hardness), fault)
                  .c_str());
      }
    }
  }

  // What is excused as sensitive to rounding must stay the exception.
  void cleanupTestCase() { QVERIFY(10 * tally_.excusable <= tally_.elements); }
};

}  // namespace hone::testing

QTEST_GUILESS_MAIN(hone::testing::RandomGraphsTest)
#include "random_graphs_test.moc"
