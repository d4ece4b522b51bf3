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

using namespace hone;

namespace {

constexpr const char* kNetwork =
    "[net]\nwidth=16\nheight=16\nchannels=3\n"
    "[convolutional]\nfilters=16\nsize=3\npad=1\nactivation=leaky\n[convolutional]\nfilters=8\nsize="
    "1\nactivation=linear\n";
constexpr int64_t kWeights = 16 + 16 * 27 + 8 + 8 * 16;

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
    const Tensor weights = Tensor::random({DType::Float32, {kWeights}}, 1);
    writeFile(toPath(folder.filePath("trained.weights")),
              std::string(16, '\0') +
                  std::string(reinterpret_cast<const char*>(weights.data()), weights.bytes().size()));
    writeNpz(toPath(folder.filePath("samples.npz")),
             {{"image", Tensor::random({DType::Float32, {4, 3, 16, 16}}, 2)}});

    StudioUser user;
    user.open(folder.filePath("net.cfg"));
    QVERIFY(user.textOf("settingsReason").contains("net.weights"));
    user.fill("settingsWeights", "trained.weights");
    user.click("settingsOk");
    user.waitUntilOpen();

    user.choose("quantizeModel");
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
};

QTEST_MAIN(QuantizeTest)
#include "quantize_test.moc"
