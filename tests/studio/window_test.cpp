#include <QApplication>
#include <QComboBox>
#include <QDir>
#include <QDropEvent>
#include <QLabel>
#include <QMimeData>
#include <QScrollBar>
#include <QStandardPaths>
#include <QTemporaryDir>
#include <QTest>
#include <QTreeView>
#include <algorithm>

#include "app/studio/banner.h"
#include "common/text_model.h"
#include "driver/library.h"
#include "driver/runs.h"
#include "ops/evaluate_graph.h"
#include "studio/studio_user.h"
#include "support/files.h"
#include "views/common/text.h"
#include "views/common/theme.h"
#include "views/graph/graph_canvas.h"
#include "views/graph/inspector.h"
#include "views/tuning/trial_plot.h"

namespace hone {
namespace {

constexpr const char* kSample = HONE_SAMPLE_MODEL;
constexpr const char* kSmallModel = "(float[2,8] x) => (float[2,8] y) { y = Relu(x) }";
constexpr const char* kOpenBatchModel = "(float[batch,8] x) => (float[batch,8] y) { y = Relu(x) }";

void writeOnnx(const QString& file, const char* text) { writeFile(toPath(file), testing::modelBytes(text)); }

int stepOf(const Model& model, std::string_view pass) {
  return static_cast<int>(std::ranges::find(model.steps, pass, &PassStep::pass) - model.steps.begin());
}

int countMarked(const GraphCanvas& canvas, Mark mark) {
  return canvas.scene() ? static_cast<int>(std::ranges::count(canvas.scene()->boxes, mark, &SceneBox::mark))
                        : 0;
}

QPoint centerOfSelection(const GraphCanvas& canvas) {
  const QRectF box = canvas.scene()->layout.boxes.at(*canvas.selectedBoxes().rbegin());
  return canvas.sceneToView().map(box.center()).toPoint();
}

// Trials come first in each plot.
int pointCount(StudioUser& user, const QString& plot, int series = 0) {
  return static_cast<TrialPlot*>(user.find<QWidget>(plot))->pointCount(series);
}

void stepToFusion(StudioUser& user) {
  for (int step = stepOf(*user.document().model(), "fuse-operators"); step > 0; --step) {
    user.press(Qt::Key_Down);
  }
  user.waitUntil("fused nodes are drawn",
                 [&] { return countMarked(*user.find<GraphCanvas>("afterCanvas"), Mark::Fused) > 0; });
}

}  // namespace

class WindowTest : public QObject {
  Q_OBJECT

  std::unique_ptr<QTemporaryDir> folder_;

  QString path(const QString& name) const { return folder_->filePath(name); }

 private slots:
  void initTestCase() {
    QStandardPaths::setTestModeEnabled(true);
    QApplication::setApplicationName(QStringLiteral("hone-test-%1").arg(QApplication::applicationPid()));
    QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    QLocale::setDefault(QLocale::c());
    applyTheme(*qApp);
  }

  void init() { folder_ = std::make_unique<QTemporaryDir>(); }

  void cleanup() {
    waitForBackgroundWork();
    for (const auto location : {QStandardPaths::AppConfigLocation, QStandardPaths::AppDataLocation}) {
      QDir(QStandardPaths::writableLocation(location)).removeRecursively();
    }
  }

  void opensStepsTunesAndExports() {
    StudioUser user;
    user.open(kSample);
    const ModelPtr model = user.document().model();
    QVERIFY2(model, qPrintable(user.textOf("bannerDetails")));

    stepToFusion(user);
    auto* after = user.find<GraphCanvas>("afterCanvas");
    QVERIFY(countMarked(*user.find<GraphCanvas>("beforeCanvas"), Mark::Fused) >
            countMarked(*after, Mark::Fused));

    // A rewrite leads to its kernel in the graph, and that to its code.
    user.clickRow("rewriteList", 1);
    const NodeId node = model->steps[stepOf(*model, "fuse-operators")].rewrites[1].after.back();
    const Task& task = model->tasks.at(taskOfNode(*model, model->finalGraph().node(node)).value());
    QVERIFY(user.textOf("inspector").contains(toQString(task.name)));
    QTest::mouseDClick(after->viewport(), Qt::LeftButton, {}, centerOfSelection(*after));
    auto* tasks = user.find<QTreeView>("taskTable");
    QVERIFY(tasks->isVisible());
    QCOMPARE(tasks->currentIndex().siblingAtColumn(1).data().toString(), toQString(task.name));
    user.waitUntil("the kernel is listed", [&] { return user.textOf("machineCode").contains("define"); });
    QVERIFY(user.textOf("scheduleCode").startsWith("schedule 1"));
    const QString lowered = user.textOf("loopCode");
    QTest::keyClick(user.find<QComboBox>("loopStage"), Qt::Key_Down);
    QVERIFY(!lowered.isEmpty() && user.textOf("loopCode") != lowered);
    QTest::keyClick(user.find<QComboBox>("machineStage"), Qt::Key_Down);
    QVERIFY(user.textOf("machineCode").contains("ret") && !user.textOf("machineCode").contains("define"));

    user.startTuning();
    QVERIFY(!user.find<QWidget>("exportButton")->isEnabled());
    user.waitUntil("both curves have begun", [&] {
      return pointCount(user, "throughputPlot", 1) > 0 && pointCount(user, "errorPlot") > 0;
    });
    user.click("stopTuningButton");
    user.waitUntil("tuning stops", [&] { return !user.document().tuneJob().isRunning(); });
    QCOMPARE(pointCount(user, "throughputPlot"),
             user.textOf("trialCount").toInt() - user.textOf("failedCount").toInt());
    QVERIFY(user.textOf("speedUp").endsWith(u'×'));

    user.press(Qt::Key_2, Qt::ControlModifier);
    user.waitUntil("the kernels follow the records", [&] {
      const QAbstractItemModel& rows = *tasks->model();
      return !rows.match(rows.index(0, rows.columnCount() - 1), Qt::DisplayRole, "Tuned").isEmpty();
    });

    user.exportTo(path("my model.so"));
    QVERIFY2(user.textOf("bannerHeadline").startsWith("Exported"), qPrintable(user.textOf("bannerDetails")));
    QVERIFY(!user.textOf("bannerHeadline").contains("with 0 of"));
    QVERIFY(user.textOf("bannerDetails").contains(path("my model.h")) && QFile::exists(path("my model.h")));

    Library library(toPath(path("my model.so")));
    const std::vector<Tensor> inputs = {Tensor::random(library.inputs().at(0).type, 1)};
    QVERIFY(relativeError(library.run(inputs).at(0), evaluate(model->steps[0].graph, inputs).at(0)) <= 1e-4);
  }

  void sidesPanAndZoomTogether() {
    StudioUser user;
    user.open(kSample);
    stepToFusion(user);
    auto* before = user.find<GraphCanvas>("beforeCanvas");
    auto* after = user.find<GraphCanvas>("afterCanvas");
    const double zoom = before->zoom();
    user.press(Qt::Key_Equal, Qt::ControlModifier);
    QVERIFY(before->zoom() > zoom);
    QCOMPARE(after->zoom(), before->zoom());

    const int start = after->verticalScrollBar()->value();
    QTest::mousePress(before->viewport(), Qt::LeftButton, {}, {5, 450});
    QTest::mouseMove(before->viewport(), {5, 20});
    QTest::mouseRelease(before->viewport(), Qt::LeftButton, {}, {5, 20});
    QVERIFY(after->verticalScrollBar()->value() > start);

    const QAbstractItemModel& rewrites = *user.find<QTreeView>("rewriteList")->model();
    for (int row = rewrites.rowCount() - 1; row >= 0; --row) {
      user.clickRow("rewriteList", row);
      for (const GraphCanvas* side : {before, after}) {
        QVERIFY(!side->selectedBoxes().empty());
        QVERIFY(side->viewport()->rect().contains(centerOfSelection(*side)));
      }
    }
  }

  void badFileLeavesTheModelOpen_data() {
    QTest::addColumn<QByteArray>("bytes");
    const QByteArray sample = QByteArray::fromStdString(readFile(kSample));
    QTest::newRow("empty") << QByteArray();
    QTest::newRow("truncated") << sample.left(sample.size() / 2);
    QTest::newRow("text") << QByteArray("not a model\n");
  }

  void badFileLeavesTheModelOpen() {
    QFETCH(QByteArray, bytes);
    writeFile(toPath(path("<b>bad.onnx")), bytes.toStdString());
    StudioUser user;
    user.open(kSample);
    const ModelPtr model = user.document().model();
    user.open(path("<b>bad.onnx"));

    QVERIFY(user.find<Banner>()->isVisible());
    QCOMPARE(user.textOf("bannerHeadline"), "Could not open <b>bad.onnx");
    QCOMPARE(user.find<QLabel>("bannerHeadline")->textFormat(), Qt::PlainText);
    QVERIFY(user.textOf("bannerDetails").contains("<b>bad.onnx"));
    QCOMPARE(user.document().model(), model);
    user.press(Qt::Key_Escape);
    QVERIFY(!user.find<Banner>()->isVisible());
    stepToFusion(user);
  }

  void asksForOpenDimensionsAndRemembersThem() {
    writeOnnx(path("open.onnx"), kOpenBatchModel);
    const auto inputType = [](StudioUser& user) {
      user.waitUntil("the model opens", [&] { return user.document().model() != nullptr; });
      return toText(user.document().model()->finalGraph().inputs().at(0)->type);
    };
    StudioUser user;
    user.open(path("open.onnx"));
    QVERIFY(user.textOf("bannerDetails").contains("batch"));
    user.click("bannerRemedy");
    QVERIFY(user.find<QWidget>("inputShapes")->property("text").toString().startsWith("x:["));
    user.type("inputShapes", "x:[3,");
    QVERIFY(!user.document().openJob().isRunning());
    user.type("inputShapes", "x:[3,8]");
    QCOMPARE(inputType(user), "f32[3, 8]");
    user.close();

    StudioUser later;
    later.open(path("open.onnx"));
    QCOMPARE(inputType(later), "f32[3, 8]");
  }

  void opensADroppedFile() {
    StudioUser user;
    QMimeData data;
    data.setUrls({QUrl::fromLocalFile(kSample)});
    QDragEnterEvent enter({300, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(&user.window(), &enter);
    QVERIFY(enter.isAccepted());
    QDropEvent drop({300, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(&user.window(), &drop);
    user.waitUntil("the model opens", [&] { return user.document().file() == kSample; });
  }

  void lastFileAskedForWins() {
    writeOnnx(path("small.onnx"), kSmallModel);
    StudioUser user;
    user.window().openFile(kSample);
    user.window().openFile(path("small.onnx"));
    waitForBackgroundWork();
    QApplication::processEvents();
    QCOMPARE(user.document().file(), path("small.onnx"));
    QCOMPARE(recentFiles(), QStringList{path("small.onnx")});
  }

  void openingAnotherFileEndsTheRun() {
    writeOnnx(path("small.onnx"), kSmallModel);
    StudioUser user;
    user.open(kSample);
    user.startTuning();
    user.open(path("small.onnx"));
    QVERIFY(!user.document().tuneJob().isRunning());
    waitForBackgroundWork();
    QApplication::processEvents();
    QCOMPARE(user.textOf("trialCount"), "0");
    QCOMPARE(user.find<QTreeView>("taskProgress")->model()->rowCount(), 1);
    QVERIFY(!user.find<Banner>()->isVisible());
    QVERIFY(user.find<QWidget>("startTuningButton")->isEnabled());
  }

  void closingMidRunKeepsTheTrials() {
    StudioUser user;
    user.open(kSample);
    user.press(Qt::Key_3, Qt::ControlModifier);
    user.type("recordsFile", path("mine.db"));
    user.startTuning();
    const int shown = user.textOf("trialCount").toInt();
    user.close();
    waitForBackgroundWork();
    QVERIFY(listRuns(toPath(path("mine.db"))).at(0).trials >= shown);

    StudioUser later;
    later.open(kSample);
    QCOMPARE(later.document().settings().recordsFile, path("mine.db"));
    later.waitUntil("the records are read", [&] { return !later.textOf("coverage").isEmpty(); });
    QVERIFY(!later.textOf("coverage").contains(": 0 of"));
  }

  void runsTheChosenCostModelToItsTrialBudget() {
    StudioUser user;
    user.open(kSample);
    user.press(Qt::Key_3, Qt::ControlModifier);
    QTest::keyClick(user.find<QComboBox>("costModel"), Qt::Key_Down);
    QTest::keyClick(user.find<QComboBox>("budgetKind"), Qt::Key_Down);
    user.type("trials", "12");
    user.type("threads", "1");
    user.press(Qt::Key_F5);
    user.waitUntil("the budget is spent", [&] { return !user.document().tuneJob().isRunning(); });
    QCOMPARE(user.textOf("trialCount"), "12");
    const RunSummary run = listRuns(toPath(defaultRecordsFile(kSample))).at(0);
    QCOMPARE(run.costModel, "lgb");
    QCOMPARE(run.threads, 1);
  }

  void foreignRecordsFileIsReportedAndLeftAlone() {
    writeFile(toPath(path("notes.db")), "these are not records");
    StudioUser user;
    user.open(kSample);
    user.press(Qt::Key_3, Qt::ControlModifier);
    user.type("recordsFile", path("notes.db"));
    user.waitUntil("it is reported", [&] { return user.textOf("bannerDetails").contains("notes.db"); });
    user.click("startTuningButton");
    user.waitUntil("tuning gives up", [&] { return !user.document().tuneJob().isRunning(); });
    QCOMPARE(readFile(toPath(path("notes.db"))), "these are not records");
    user.press(Qt::Key_2, Qt::ControlModifier);
    user.waitUntil("a default schedule is listed", [&] { return !user.textOf("scheduleCode").isEmpty(); });
  }
};

}  // namespace hone

QTEST_MAIN(hone::WindowTest)
#include "window_test.moc"
