#include <fmt/core.h>

#include <QTest>
#include <cmath>
#include <limits>

#include "codegen/cpu/kernel_cache.h"
#include "codegen/library/export.h"
#include "codegen/targets.h"
#include "common/text_model.h"
#include "driver/compile/export.h"
#include "driver/inspect/profile.h"
#include "driver/run/run_inputs.h"
#include "driver/verify/graph_runner.h"
#include "ops/evaluate_graph.h"
#include "support/files.h"

using namespace hone;

namespace {

// Three layers. With another `activation` or `weight`, the second alone changes, and nodes keep their ids.
Model layers(std::string_view activation = "Relu", std::string_view weight = "w2") {
  const TemporaryFolder folder;
  writeFile(folder.path() / "model.onnx", testing::modelBytes(fmt::format(R"(
      (float[1,8,9,9] x, float[8,8,3,3] w1, float[6,8,1,1] {1}, float[4,6,3,3] w3) => (float[1,4,5,5] y) {{
        [first] a = Conv(x, w1)
        [squash] b = Tanh(a)
        [second] c = Conv(b, {1})
        [activation] d = {0}(c)
        [third] y = Conv(d, w3)
      }})",
                                                                          activation, weight)));
  return openModel(folder.path() / "model.onnx");
}

CompileOptions onHost() { return {.target = resolveTarget("host"), .threads = 1}; }

// The right model up to `step`, which turns it into the wrong one.
Model withWrongPass(const Model& right, Model wrong, int step) {
  std::copy_n(right.steps.begin(), step, wrong.steps.begin());
  return wrong;
}

Divergence divergenceOf(Library& library, const Model& model) {
  return verifyLibrary(library, randomInputs(library.inputs()), {}, &model, {}).divergence.value();
}

template <typename T>
Tensor tensorOf(DType type, std::vector<T> values) {
  Tensor tensor({type, {std::ssize(values)}});
  std::ranges::copy(values, tensor.values<T>().begin());
  return tensor;
}

}  // namespace

class VerifyTest : public QObject {
  Q_OBJECT

 private slots:
  void comparesElementByElement() {
    constexpr float kInfinity = std::numeric_limits<float>::infinity();
    const Tensor reference = tensorOf<float>(DType::Float32, {1, NAN, kInfinity, 0});
    const auto compare = [&](std::vector<float> values) {
      return differenceOf(tensorOf(DType::Float32, std::move(values)), reference, {});
    };
    QVERIFY(compare({1.0005F, NAN, kInfinity, 1e-4F}).agrees());
    QCOMPARE(compare({NAN, 0, -kInfinity, 0}).mismatches, 3);
    QCOMPARE(compare({1.01F, NAN, kInfinity, 0.5F}).index, std::vector<int64_t>{3});
    constexpr int64_t kLarge = int64_t{1} << 60;
    QVERIFY(!differenceOf(tensorOf<int64_t>(DType::Int64, {kLarge}),
                          tensorOf<int64_t>(DType::Int64, {kLarge + 1}), {})
                 .agrees());
  }

  void theFastReferenceMatchesTheInterpreter() {
    const Graph graph = testing::importText(
        "(float[1,8,18,18] x, float[8,8,3,3] w) => (float[1,8,16,16] y) { a = Conv(x, w)\n y = Relu(a) }");
    const std::vector inputs{Tensor::random(graph.inputs()[0]->type, 1)};
    QVERIFY(relativeError(GraphRunner(inputs).outputsOf(graph, {})[0], evaluate(graph, inputs)[0]) < 1e-4);
  }

  void namesTheWrongPassAndNode() {
    const Model right = layers();
    const Model wrong = layers("Sigmoid");
    Library library = loadCompiled(wrong, onHost());
    QVERIFY(verifyLibrary(library, randomInputs(library.inputs()), {}, &wrong, {}).agrees());
    for (int step = 1; step < std::ssize(right.steps); ++step) {
      const Divergence found = divergenceOf(library, withWrongPass(right, wrong, step));
      QCOMPARE(found.stage, Divergence::Stage::Pass);
      QCOMPARE(found.step, step);
      QCOMPARE(found.pass, right.steps[step].pass);
      QVERIFY2(found.op.ends_with("Sigmoid"), toText(found).c_str());
    }
  }

  void namesAWrongKernel() {
    const Model right = layers();
    const Model wrong = layers("Sigmoid");
    std::vector<LoweredVariants> kernels;
    std::vector<KernelLabel> labels;
    std::map<NodeId, size_t> kernelOf;
    for (size_t i = 0; i < right.tasks.size(); ++i) {
      kernels.push_back({{boolean(true), lower(*wrong.tasks[i].kernel, Schedule())}});
      labels.push_back({right.tasks[i].name, fingerprintOf(*right.tasks[i].kernel)});
      kernelOf[right.tasks[i].nodes.at(0)] = i;
    }
    const Plan plan = makePlan({right.finalGraph(), right.memory, kernelOf}, kernels, labels);
    const TemporaryFolder folder;
    exportLibrary(plan, onHost().target, "hone", folder.path() / "a.so", folder.path() / "a.h", {});
    Library library(folder.path() / "a.so", 1);

    const Divergence found = divergenceOf(library, right);
    QCOMPARE(found.stage, Divergence::Stage::Kernel);
    QVERIFY2(found.kernel == "conv_relu" && found.nodeName == "second", toText(found).c_str());
    QCOMPARE(divergenceOf(library, layers("Abs")).stage, Divergence::Stage::OtherLibrary);
  }

  void namesAWrongMemoryPlan() {
    Model model = layers();
    for (auto& [owner, offset] : model.memory.offsets) {
      offset = 0;
    }
    Library library = loadCompiled(model, onHost());
    const Divergence found = divergenceOf(library, model);
    QVERIFY2(found.stage == Divergence::Stage::Pass && found.pass == "plan-memory", toText(found).c_str());
  }

  void aFailedCheckReplacesNothing() {
    const TemporaryFolder folder;
    const ExportOptions output{.library = folder.path() / "a.so", .cExample = true, .check = true};
    writeFile(output.library, "");
    QVERIFY_THROWS_EXCEPTION(ExportRefused,
                             exportModel(withWrongPass(layers(), layers("Relu", "w4"), 3), onHost(), output));
    QCOMPARE(readFile(output.library), "");
    QCOMPARE(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
  }

  void profilesEveryTaskAndNode() {
    const Model model = layers();
    const Profile profile = profileModel(model, onHost());
    QCOMPARE(profile.tasks.size(), model.tasks.size());
    for (size_t i = 0; i < model.tasks.size(); ++i) {
      QCOMPARE(profile.tasks[i].name, model.tasks[i].name);
      QCOMPARE(profile.tasks[i].flops, model.tasks[i].flops);
      QVERIFY(profile.tasks[i].seconds > 0);
      QCOMPARE(profile.nodeSeconds.at(model.tasks[i].nodes.at(0)), profile.tasks[i].seconds);
    }
  }

  void anObserverMayThrowAndIsThenGone() {
    Library library = loadCompiled(layers(), onHost());
    const std::vector<Tensor> inputs = randomInputs(library.inputs());
    int calls = 0;
    const Library::Observer cancel = [&](size_t, std::byte*) {
      ++calls;
      throw Cancelled();
    };
    QVERIFY_THROWS_EXCEPTION(Cancelled, library.run(inputs, cancel));
    library.run(inputs);
    QCOMPARE(calls, 1);
  }

  void equalKernelsAreCompiledOnce() {
    const Graph graph = testing::importText("(float[40] x) => (float[40] y) { y = Neg(x) }");
    const Kernel kernel =
        kernelOf(testing::firstNode(graph, "Neg"), std::bind_front(&Graph::node, &graph)).kernel;
    KernelCache cache;
    for (int seed : {1, 2}) {
      const std::vector inputs{Tensor::random(graph.inputs()[0]->type, seed)};
      QCOMPARE(relativeError(cache.run(kernel, inputs), evaluate(graph, inputs)[0]), 0.0);
    }
    QCOMPARE(cache.size(), 1U);
  }
};

QTEST_GUILESS_MAIN(VerifyTest)
#include "verify_test.moc"
