#include "driver/verify/result_check.h"

#include <QTest>

#include "codegen/targets.h"
#include "common/text_model.h"
#include "support/files.h"

namespace hone::testing {

class ResultCheckTest : public QObject {
  Q_OBJECT

  const TemporaryFolder folder_;
  const CompileOptions untuned_{.target = resolveTarget("host"), .threads = 1};

  Model modelOf(const std::string& bytes) const {
    writeFile(folder_.path() / "model.onnx", bytes);
    return openModel(folder_.path() / "model.onnx");
  }

  // Each kernel's sum goes in two lanes, which changes its order.
  CompileOptions reordered(const Model& model) const {
    CompileOptions options = untuned_;
    for (const Task& task : model.tasks) {
      const Stage& sum = *std::ranges::find_if(task.kernel->stages, &Stage::isReduction);
      options.schedules[task.name] = {{{"rfactor", {sum.name, sum.reduceAxes.back().name, "2"}}}};
    }
    return options;
  }

 private slots:
  void aDoubtfulKernelCostsOnlyItsOwnSchedule() {
    // The large terms cancel only if they are added first.
    const Model model = modelOf(
        modelBytes("(float[64,3] x, float[3,9] wa, float[9,5] wb, float[5,7] wc) => (y, z)"
                   "<float[3] large = {1e6, -1e6, 1}, float[3] keep = {0, 0, 1}, int64[1] last = {-1}> {"
                   "a = MatMul(x, wa) b = MatMul(a, wb) y = MatMul(b, wc)"
                   "c = Mul(x, keep) d = Add(c, large) z = ReduceSum(d, last) }"));
    const std::vector inputs{Tensor::random({DType::Float32, {64, 3}}, 1)};
    Library plain = loadCompiled(model, untuned_);
    const ResultCheck check(plain, inputs);
    Library tuned = loadCompiled(model, reordered(model));
    QVERIFY(!check.judge(model, tuned, {}).isAccepted);
    QCOMPARE(model.tasks.size(), 4);
    QCOMPARE(check.findDoubtful(model, reordered(model), {}), std::set{model.tasks.back().name});
    CompileOptions alone = reordered(model);
    std::erase_if(alone.schedules, [&](const auto& entry) { return entry.first != model.tasks.back().name; });
    QCOMPARE(check.findDoubtful(model, alone, {}), std::set{model.tasks.back().name});
  }

  void rightSchedulesOfAFloat16ModelAreAccepted() {
    const Model model = modelOf(
        modelBytes("(float16[64,300] x, float16[300,200] wa, float16[200,100] wb) => (y) {"
                   "a = MatMul(x, wa) b = Cast<to=1>(a) c = Sin(b) d = Cast<to=10>(c) y = MatMul(d, wb) }"));
    const std::vector inputs{Tensor::random({DType::Float16, {64, 300}}, 1)};
    Library plain = loadCompiled(model, untuned_);
    const ResultCheck check(plain, inputs);
    Library tuned = loadCompiled(model, reordered(model));
    const ResultCheck::Verdict verdict = check.judge(model, tuned, {});
    QVERIFY(verdict.error > 0);
    QVERIFY(verdict.isAccepted);
  }

  void roundingThatTheModelMagnifiesIsNoFault() {
    const Model model = modelOf(modelBytes(
        "(float[64,30] x, float[30,20] wa, float[20,10] wb) => (y) <float fast = {1e4}, int64[1] one = {1}> {"
        "a = MatMul(x, wa) b = ReduceMax(a, one) c = Mul(b, fast) d = Sin(c) e = MatMul(a, wb) y = Mul(d, e) "
        "}"));
    const std::vector inputs{Tensor::random({DType::Float32, {64, 30}}, 1)};
    Library plain = loadCompiled(model, untuned_);
    const ResultCheck check(plain, inputs);
    Library tuned = loadCompiled(model, reordered(model));
    const ResultCheck::Verdict verdict = check.judge(model, tuned, {});
    QVERIFY(verdict.error > 1e-4);
    QVERIFY(verdict.isAccepted);
  }
};

}  // namespace hone::testing

QTEST_GUILESS_MAIN(hone::testing::ResultCheckTest)
#include "result_check_test.moc"
