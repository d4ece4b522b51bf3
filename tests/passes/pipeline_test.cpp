#include "passes/pipeline.h"

#include <fmt/format.h>

#include <QTest>
#include <random>

#include "common/overrides.h"
#include "common/text_model.h"
#include "ops/verify_graph.h"
#include "pass_checks.h"

namespace hone::testing {
namespace {

// Each step maps tensors of the shape [1, 3, 3, 3] to another: {0} is its result, {1} and {2} are earlier
// ones.
constexpr std::array kSteps{
    "{0} = Conv<pads=[1,1,1,1]>({1}, w, wb)",
    "{0} = Conv<group=3>({1}, wd)",
    "{0} = ConvTranspose<pads=[1,1,1,1]>({1}, w)",
    "{0}a = Pad({1}, border) {0} = Conv({0}a, w)",
    "{0} = BatchNormalization({1}, wb, wb, wb, var)",
    "{0} = MaxPool<kernel_shape=[2,2], pads=[1,0,0,1]>({1})",
    "{0}a = Resize<mode=\"linear\">({1}, , twice) {0} = AveragePool<kernel_shape=[2,2], strides=[2,2]>({0}a)",
    "{0}a = GlobalAveragePool({1}) {0} = Add({0}a, {2})",
    "{0}a = ReduceMax<keepdims=0>({1}, one) {0} = Add({2}, {0}a)",
    "{0} = Softmax<axis=1>({1})",
    "{0} = MatMul({1}, {2})",
    "{0} = Add({1}, {2})",
    "{0} = Max({1}, {1})",
    "{0} = Mul({1}, wb)",
    "{0} = Div({1}, var)",
    "{0} = Relu({1})",
    "{0} = Tanh({1})",
    "{0} = Neg({1})",
    "{0} = Identity({1})",
    "{0} = Transpose<perm=[0,2,3,1]>({1})",
    "{0} = Transpose<perm=[0,3,1,2]>({1})",
    "{0}a = Flatten({1}) {0}b = Shape({2}) {0} = Reshape({0}a, {0}b)",
    "{0}a = Concat<axis=1>({1}, {2}) {0} = Slice({0}a, one, four, one)",
    "{0}a = Slice({1}, one, one, one) {0} = Concat<axis=1>({0}a, {2})",
    "{0} = Gather<axis=2>({1}, mixed)",
};

std::string randomGraph(unsigned seed) {
  std::mt19937 random(seed);
  std::vector<std::string> tensors{"wx", "x"};
  const auto recent = [&] {
    return tensors[tensors.size() - 1 - random() % std::min<size_t>(tensors.size(), 3)];
  };
  std::string nodes;
  for (int i = 0; i < 12; ++i) {
    const char* step = kSteps[random() % kSteps.size()];
    const std::string first = recent();
    const std::string name = fmt::format("t{}", i);
    nodes += fmt::format(fmt::runtime(step), name, first, recent()) + '\n';
    tensors.push_back(name);
  }
  return fmt::format(
      "(float[1,3,3,3] x, float[1,3,3,3] wx, float[3,3,3,3] w, float[3,1,1,1] wd, float[3] wb) => ({}, {})"
      "<float[3] var = {{1, 2, 3}}, float[4] twice = {{1, 1, 2, 2}}, int64[1] one = {{1}}, int64[1] four = "
      "{{4}},"
      " int64[3] mixed = {{0, 2, 1}}, int64[8] border = {{0, 0, 1, 0, 0, 0, 1, 2}}> {{\n{}}}",
      tensors.back(), tensors[random() % tensors.size()], nodes);
}

}  // namespace

class PipelineTest : public QObject {
  Q_OBJECT

 private slots:
  void aResidualNetworkIsOneKernelALayer() {
    const std::vector<PassStep> steps = runPipeline(importText(R"(
      (float[1,3,8,8] x, float[4,3,3,3] w0, float[4,4,3,3] w1, float[4] wb, float[5,4] w2) => (y)
      <float[4] var = {1, 2, 3, 4}> {
        a = Conv<pads=[1,1,1,1]>(x, w0)  b = BatchNormalization(a, wb, wb, wb, var)  c = Relu(b)
        d = BatchNormalization(c, wb, wb, wb, var)  e = Relu(d)
        f = Conv<pads=[1,1,1,1]>(e, w1)  g = Add(f, c)
        h = GlobalAveragePool(g)  i = Flatten(h)  y = Gemm<transB=1>(i, w2) })"));
    QCOMPARE(operatorsOf(steps.back().graph).c_str(),
             "Transpose+Conv+Relu Mul+Add+Relu+Conv+Add ReduceMean Reshape Gemm");
    QCOMPARE(firstNode(steps.back().graph, "Kernel").origins.size(), 3U);
    QCOMPARE(pipelineFault(steps).c_str(), "");
  }

  void everyPassForConvolutionsHasWorkInTheSampleModel() {
    const PassIds forOtherModels{"recognize-functions", "sink-reshapes",  "recognize-attention",
                                 "merge-products",      "calibrate",      "quantize-weights",
                                 "integer-products",    "keep-int8",      "fuse-requantization",
                                 "split-convolutions",  "narrow-weights", "stack-results",
                                 "lower-precision"};
    const std::vector<PassStep> steps = runPipeline(importOnnx(HONE_SAMPLE_MODEL));
    for (size_t i = 1; i < steps.size(); ++i) {
      QVERIFY2(!steps[i].rewrites.empty() || forOtherModels.contains(steps[i].pass), steps[i].pass.c_str());
    }
  }

  void anEmptyOutputIsAKernelThatReadsNothing() {
    const std::vector<PassStep> steps = runPipeline(importText("(float[0,3] x) => (y) { y = Softmax(x) }"));
    QVERIFY(firstNode(steps.back().graph, "Kernel").inputs.empty());
    QCOMPARE(pipelineFault(steps).c_str(), "");
  }

  void stopsWhenAsked() {
    std::stop_source stop;
    stop.request_stop();
    QVERIFY_THROWS_EXCEPTION(
        Cancelled, runPipeline(importText("(float[2] x) => (x) {}"), {}, {.stop = stop.get_token()}));
  }

  void randomGraphsKeepTheirValues() {
    for (unsigned seed = 0; seed < 300; ++seed) {
      const std::string text = randomGraph(seed);
      const std::string fault = pipelineFault(runPipeline(importText(text)));
      QVERIFY2(fault.empty(), fmt::format("seed {}: {}\n{}", seed, fault, text).c_str());
    }
  }

  void anyPassesMayBeDisabled() {
    PassIds optional;
    for (const PassInfo& pass : pipelinePasses()) {
      if (!pass.required) {
        optional.emplace(pass.id);
      }
    }
    QCOMPARE(optional.size(), 21U);
    std::mt19937 random;
    for (unsigned seed = 0; seed < 512; ++seed) {
      PassIds disabled;
      std::ranges::copy_if(optional, std::inserter(disabled, disabled.end()),
                           [&](const std::string&) { return random() % 2 == 1; });
      const std::string text = randomGraph(seed);
      const std::vector<PassStep> steps = runPipeline(importText(text), {disabled});
      for (const PassStep& step : steps) {
        QCOMPARE(step.disabled, disabled.contains(step.pass));
      }
      const std::string fault = pipelineFault(steps);
      QVERIFY2(fault.empty(),
               fmt::format("without {}: {}\n{}", fmt::join(disabled, ", "), fault, text).c_str());
    }
  }

  void anyChoicesMayBeOverridden() {
    for (unsigned seed = 0; seed < 100; ++seed) {
      const std::string text = randomGraph(seed);
      std::vector<PassStep> steps = runPipeline(importText(text));
      PipelineOptions options;
      // Answers bring new sites about.
      for (int round = 0; round < 2; ++round) {
        overrideSome(steps, seed, options.choices);
        steps = runPipeline(steps.front().graph, options);
      }
      const std::string fault = pipelineFault(steps);
      QVERIFY2(fault.empty(), fmt::format("seed {}: {}\n{}", seed, fault, text).c_str());
    }
  }

  void withoutFusionEachOperatorIsAKernel() {
    const Graph graph = importText("(float[2] x) => (y) { a = Neg(x)  y = Relu(a) }");
    QCOMPARE(operatorsOf(runPipeline(graph).back().graph).c_str(), "Neg+Relu");
    QCOMPARE(operatorsOf(runPipeline(graph, {.disabled = {"fuse-operators"}}).back().graph).c_str(),
             "Neg Relu");
  }

  void refusesToDisableWhatItCannot() {
    QVERIFY(refusalOf([] {
              checkCanDisable({"plan-memory"});
            }).starts_with("the pass 'plan-memory' is required"));
    QVERIFY(refusalOf([] { checkCanDisable({"fuse"}); }).starts_with("the pass 'fuse' does not exist"));
  }

  void eachPassWorksWithoutTheOthers() {
    for (unsigned seed = 0; seed < 60; ++seed) {
      const Graph graph = importText(randomGraph(seed));
      for (auto pass : {eliminateEmptyTensors, foldConstants, eliminateNoOps, eliminateDeadCode,
                        eliminateCommonSubexpressions, foldBatchNorm, simplifyAlgebra,
                        withDefaults<transformLayout>, withDefaults<fuseOperators>}) {
        const PassResult result = pass(graph);
        verify(result.graph);
        const std::string fault = recordFault(graph, result) + numberFault(graph, result.graph);
        QVERIFY2(fault.empty(), fmt::format("seed {}: {}", seed, fault).c_str());
      }
    }
  }
};

}  // namespace hone::testing

QTEST_GUILESS_MAIN(hone::testing::PipelineTest)
#include "pipeline_test.moc"
