// The model's one list of samples, and the rows for its dimensions.

#include <QAbstractButton>
#include <QComboBox>
#include <QDialog>
#include <QLineEdit>
#include <QListWidget>
#include <QTemporaryDir>
#include <QTest>

#include "arrays/npz.h"
#include "driver/inspect/profile.h"
#include "driver/project/project_file.h"
#include "studio/studio_user.h"
#include "views/common/text.h"

namespace hone {
namespace {

constexpr const char* kCaches = R"((float[batch,past,4] a, float[batch,past,4] b, float[batch,past,4] c,
                                    float[batch,past,4] d, float[batch,fresh,4] x) => (float[batch,?,4] y) {
  sum = Sum(a, b, c, d)
  y = Concat<axis=1>(sum, x)
})";

// Only indices from 1,000 up pass its check, so it runs on no random input.
constexpr const char* kNeedsRealInputs = R"((int64[n] ids) => (float[n] y) {
  base = Constant<value=int64{1000}>()
  table = Constant<value=float[2]{3, 5}>()
  rows = Sub(ids, base)
  picked = Gather(table, rows)
  y = Mul(picked, picked)
})";

}  // namespace

class SamplesTest : public QObject {
  Q_OBJECT

  std::optional<QTemporaryDir> folder_;

  QString path(const QString& name) const { return folder_->filePath(name); }

  QString writeIds(const QString& name, const Shape& shape, int64_t id) const {
    const Tensor ids({DType::Int64, shape});
    std::ranges::fill(ids.values<int64_t>(), id);
    writeNpz(toPath(path(name)), {{"ids", ids}});
    return path(name);
  }

  static void runJob(StudioUser& user, const QString& dialog) {
    user.click(dialog + "Start");
    user.waitUntil("the job ends", [&] { return user.document().canStartTiming(); });
    QCOMPARE(user.textOf(dialog + "Complaint"), "");
  }

 private slots:
  void initTestCase() { prepareStudioTests(); }
  void init() { folder_.emplace(); }
  void cleanup() { forgetStudioState(); }

  void settingsHaveOneRowForEachDimension() {
    writeOnnx(path("m.onnx"), kCaches);
    StudioUser user;
    user.open(path("m.onnx"));
    QVERIFY(user.textOf("modelSummary").contains("Planned for batch=1, past=128, fresh=128 (guessed)"));
    user.press(Qt::Key_I, Qt::ControlModifier);
    const auto fields = [&](const char* kind) {
      return user.window().findChildren<QLineEdit*>(QRegularExpression(kind)).size();
    };
    QVERIFY(fields("^size:") == 3 && fields("^shape:") == 0);
    user.click("fixed:batch");
    user.type("size:past", "2x3");
    QVERIFY(user.textOf("settingsComplaint").contains("2x3"));
    user.type("size:past", "512");
    user.waitUntilOpen();
    QVERIFY(user.textOf("modelSummary").contains("Planned for past=512, fresh=128 (partly guessed)"));
    QCOMPARE(toText(user.document().model()->finalGraph().inputs().at(4)->type), "f32[1, $13, 4]");

    user.press(Qt::Key_I, Qt::ControlModifier);
    QCOMPARE(user.textOf("size:past"), "512");
    user.click("fixed:batch");
    user.click("settingsAllInputs");
    user.type("shape:x", "(-1, 7, 4)");
    user.waitUntilOpen();
    QVERIFY(user.textOf("modelSummary").contains("Planned for batch=1, past=512 (given)"));
  }

  void everyCommandUsesTheOneList() {
    writeOnnx(path("m.onnx"), kNeedsRealInputs);
    StudioUser user;
    user.open(path("m.onnx"));
    user.press(Qt::Key_I, Qt::ControlModifier);
    user.addFile("settingsSamples", writeIds("first.npz", {6}, 1000));
    user.click("settingsOk");
    user.waitUntilOpen();
    QVERIFY(user.textOf("modelSummary").contains("Planned for n=6 (given)"));

    user.document().profiler().measure();
    user.waitUntil("it is measured", [&] { return user.document().canStartTiming(); });
    QVERIFY(user.document().profiler().profile() != nullptr);
    QVERIFY(std::ranges::count(user.document().profiler().profile()->tasks, 6.0, &TaskProfile::flops) == 1);

    user.choose("runModel");
    user.click("runTiming");
    user.addFile("runSamples", writeIds("wrong.npz", {2, 2, 2}, 1000));
    QVERIFY(user.textOf("runComplaint").contains("wrong.npz"));
    QCOMPARE(user.find<QListWidget>("runSamples")->count(), 1);
    user.addFile("runSamples", writeIds("second.npz", {2}, 1001));
    runJob(user, "run");
    user.click("runSaveButton");
    user.chooseInFileDialog(path("out.npz"));
    user.waitUntil("it is saved", [&] { return QFile::exists(path("out.npz")); });
    QCOMPARE(readNpz(toPath(path("out.npz"))).at("output_0").realAt(1), 25.0);
    user.click("runClose");

    user.choose("export");
    user.fill("exportLibrary", "m.so");
    runJob(user, "export");
    QVERIFY(user.textOf("exportVerdict").contains("It agrees"));
    QVERIFY(user.textOf("exportCommand").contains("--samples " + path("second.npz")));
    user.click("exportClose");

    user.choose("precision");
    user.click("precisionCalibrate");
    QCOMPARE(user.find<QListWidget>("quantizeSamples")->count(), 2);
    user.click("quantizeSamplesRemoveButton");
    user.waitUntilOpen();
    QVERIFY(user.textOf("modelSummary").contains("Planned for n=2 (given)"));
    const Project kept = parseProject(toText(user.document().settings(), {}), {});
    QVERIFY(kept.opening.samples == std::vector{toPath(path("second.npz"))});
  }
};

}  // namespace hone

QTEST_MAIN(hone::SamplesTest)
#include "samples_test.moc"
