#include <QAbstractButton>
#include <QAbstractItemModelTester>
#include <QTemporaryDir>
#include <QTest>
#include <QTreeView>

#include "arrays/npz.h"
#include "driver/project/project_file.h"
#include "studio/studio_user.h"
#include "support/files.h"
#include "views/common/text.h"
#include "views/run/layers_model.h"
#include "views/run/precision_curve.h"
#include "views/run/precision_layers_model.h"

using namespace hone;

namespace {

constexpr const char* kNetwork =
    "[net]\nwidth=16\nheight=16\nchannels=3\n"
    "[convolutional]\nfilters=16\nsize=3\npad=1\nactivation=leaky\n[convolutional]\nfilters=8\nsize="
    "1\nactivation=linear\n";
constexpr int64_t kWeights = 16 + 16 * 27 + 8 + 8 * 16;

constexpr const char* kWideNetwork =
    "[net]\nwidth=16\nheight=16\nchannels=128\n[convolutional]\nfilters=192\nsize=1\nactivation=leaky\n"
    "[convolutional]\nfilters=128\nsize=1\nactivation=linear\n";
constexpr int64_t kWideWeights = 192 + 192 * 128 + 128 + 128 * 192;

void writeWeights(const QString& file, int64_t count) {
  const Tensor weights = Tensor::random({DType::Float32, {count}}, 1);
  writeFile(toPath(file), std::string(16, '\0') + std::string(reinterpret_cast<const char*>(weights.data()),
                                                              weights.bytes().size()));
}

int loweredKernelsOf(StudioUser& user) {
  return static_cast<int>(std::ranges::count_if(user.document().model()->tasks, [](const Task& task) {
    return task.kernel->precision() != Precision::Float32;
  }));
}

int integerKernelsOf(StudioUser& user) {
  return static_cast<int>(std::ranges::count_if(user.document().model()->tasks, [](const Task& task) {
    return task.name.find("integerconv") != std::string::npos;
  }));
}

}  // namespace

class QuantizeTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() { prepareStudioTests(); }
  void cleanup() { forgetStudioState(); }

  void opensDarknetAndQuantisesChosenLayers() {
    const QTemporaryDir folder;
    writeFile(toPath(folder.filePath("net.cfg")), kNetwork);
    writeWeights(folder.filePath("trained.weights"), kWeights);
    writeNpz(toPath(folder.filePath("samples.npz")),
             {{"image", Tensor::random({DType::Float32, {4, 3, 16, 16}}, 2)}});

    StudioUser user;
    user.open(folder.filePath("net.cfg"));
    QVERIFY(user.textOf("settingsReason").contains("net.weights"));
    user.fill("settingsWeights", "trained.weights");
    user.click("settingsOk");
    user.waitUntilOpen();

    user.choose("precision");
    user.click("precisionCalibrate");
    user.click("quantizeStart");
    QVERIFY(user.textOf("quantizeComplaint").contains(".npz"));
    user.addFile("quantizeSamples", folder.filePath("samples.npz"));
    user.click("quantizeStart");
    auto* table = user.find<QTreeView>("quantizeLayers");
    QAbstractItemModel* layers = table->model();
    const QAbstractItemModelTester tester(layers);
    user.waitUntil("the report is shown",
                   [&] { return layers->rowCount() == 2 && user.document().canStartTiming(); });
    QVERIFY(layers->index(0, LayersModel::SignalToNoise).data().toDouble() > 35);
    QVERIFY(layers->index(1, LayersModel::SpeedUp).data().toString().endsWith(u'×'));

    for (const int row : {0, 1}) {
      table->setCurrentIndex(layers->index(row, LayersModel::Name));
      if ((table->currentIndex().data(Qt::CheckStateRole) == Qt::Checked) != (row == 0)) {
        QTest::keyClick(table, Qt::Key_Space);
      }
    }
    user.click("quantizeApply");
    user.waitUntilOpen();
    QCOMPARE(integerKernelsOf(user), 1);
    QVERIFY(table->isVisible());
    QCOMPARE(parseProject(toText(user.document().settings(), {}), {}), user.document().settings());

    user.click("quantizeUseFloat");
    user.waitUntilOpen();
    QCOMPARE(integerKernelsOf(user), 0);
  }

  void choosesABuildOnTheCurveAndChangesALayer() {
    const QTemporaryDir folder;
    writeFile(toPath(folder.filePath("wide.cfg")), kWideNetwork);
    writeWeights(folder.filePath("wide.weights"), kWideWeights);
    writeNpz(toPath(folder.filePath("samples.npz")),
             {{"image", Tensor::random({DType::Float32, {3, 128, 16, 16}}, 2)}});
    StudioUser user;
    user.open(folder.filePath("wide.cfg"));
    user.waitUntilOpen();
    user.choose("precision");
    user.click("precisionStart");
    QVERIFY(user.textOf("precisionComplaint").contains(".npz"));
    user.addFile("precisionSamples", folder.filePath("samples.npz"));
    user.click("precisionStart");
    QAbstractItemModel* layers = user.find<QTreeView>("precisionLayers")->model();
    const QAbstractItemModelTester tester(layers);
    user.waitUntil("the report is shown",
                   [&] { return layers->rowCount() == 2 && user.document().canStartTiming(); });
    const PrecisionReport& report = user.document().work().precision.report;
    QVERIFY(report.builds[report.chosen].error <= report.allowedError);
    QVERIFY(user.textOf("precisionSummary").contains("too few"));

    // The build after float32's has every layer in the target's 16-bit type.
    auto* curve = user.find<PrecisionCurve>("precisionCurve");
    QTest::mouseClick(curve, Qt::LeftButton, {}, curve->positionOf(1));
    QCOMPARE(report.chosen, 1U);
    user.click("precisionApply");
    user.waitUntilOpen();
    QCOMPARE(loweredKernelsOf(user), 2);

    QVERIFY(layers->setData(layers->index(0, PrecisionLayersModel::RunsIn), "float32"));
    QVERIFY(user.textOf("precisionSummary").contains("Measure again"));
    user.click("precisionApply");
    user.waitUntilOpen();
    QCOMPARE(loweredKernelsOf(user), 1);
    QCOMPARE(parseProject(toText(user.document().settings(), {}), {}), user.document().settings());

    user.click("precisionUseFloat");
    user.waitUntilOpen();
    QCOMPARE(loweredKernelsOf(user), 0);
  }
};

QTEST_MAIN(QuantizeTest)
#include "quantize_test.moc"
