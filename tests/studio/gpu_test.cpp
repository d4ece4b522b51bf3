#include <QLabel>
#include <QPushButton>
#include <QTemporaryDir>
#include <QTest>

#include "studio/studio_user.h"
#include "views/common/workspace.h"
#include "views/graph/panels/comparison_view.h"
#include "views/kernels/code_view.h"

using namespace hone;

namespace {

// Returns what the dialog said of the device.
QString chooseTarget(StudioUser& user, const QString& target) {
  user.press(Qt::Key_I, Qt::ControlModifier);
  user.fill("settingsTarget", target);
  user.waitUntil("the device is looked for",
                 [&] { return user.find<QPushButton>("settingsOk")->isEnabled(); });
  const QString note = user.textOf("settingsGpu");
  const auto* label = user.find<QLabel>("settingsGpu");
  user.waitUntil("the note has room",
                 [&] { return label->height() >= label->heightForWidth(label->width()); });
  user.click("settingsOk");
  user.waitUntilOpen();
  return note;
}

QStringList splitIn(const StepComparison& comparison) {
  QStringList boxes;
  for (const SceneBox& box : comparison.after ? comparison.after->boxes : std::vector<SceneBox>()) {
    const char* side = box.mark == Mark::OnGpu ? " on GPU" : box.mark == Mark::OnCpu ? " on CPU" : "";
    boxes << box.title + side + (box.transfer.isEmpty() ? "" : ", " + box.transfer);
  }
  return boxes;
}

}  // namespace

class GpuTest : public QObject {
  Q_OBJECT

  QTemporaryDir folder_;
  QString model_ = folder_.filePath("split.onnx");

 private slots:
  void initTestCase() {
    prepareStudioTests();
    writeOnnx(
        model_,
        "(float[8, 8] x) => (float[8, 8] y) { a = Softmax(x) b = MatMul(a, x) c = Sin(b) y = MatMul(c, c) }");
  }
  void cleanup() { forgetStudioState(); }

  void theGraphShowsTheSplit() {
    StudioUser user;
    user.open(model_);
    const QString note = chooseTarget(user, "cuda");
    QVERIFY2(note.contains("not yet run on hardware"), qPrintable(note));
    user.document().selection().selectStep(static_cast<int>(user.document().model()->steps.size()) - 1);
    const QStringList split{"Input, copy to GPU", "Softmax on GPU, copy to CPU",
                            "MatMul + Sin on CPU, copy to GPU", "MatMul on GPU, copy to CPU", "Output"};
    QTRY_COMPARE(splitIn(user.find<ComparisonView>()->comparison()), split);
    chooseTarget(user, "host");
    QTRY_VERIFY(!splitIn(user.find<ComparisonView>()->comparison()).join(' ').contains("PU"));
  }

  void theCodePanesShowPtxAndOpenCl() {
    StudioUser user;
    user.open(model_);
    user.document().selection().selectNode(user.document().model()->tasks.back().nodes[0]);
    user.press(Qt::Key_2, Qt::ControlModifier);
    for (const auto& [target, title, word] :
         {std::tuple("cuda", "PTX", ".entry launch0"), std::tuple("opencl", "OpenCL C", "__kernel"),
          std::tuple("host", "Assembly", "kernel:")}) {
      chooseTarget(user, target);
      user.waitUntil(title,
                     [&] { return !user.find<CodeView>("assemblyCode")->lines().filter(word).isEmpty(); });
      QCOMPARE(user.find<Dock>("assemblyDock")->windowTitle(), title);
    }
  }
};

QTEST_MAIN(GpuTest)
#include "gpu_test.moc"
