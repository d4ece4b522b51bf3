// Whole jobs through the window: projects, closing during a run, and other languages and locales.

#include <QApplication>
#include <QDir>
#include <QFileDialog>
#include <QJsonDocument>
#include <QMenuBar>
#include <QProcess>
#include <QTemporaryDir>
#include <QTest>
#include <QTreeView>
#include <clocale>

#include "app/studio/application.h"
#include "app/studio/help.h"
#include "driver/project/project_file.h"
#include "driver/run/library.h"
#include "driver/tune/runs.h"
#include "ops/evaluate_graph.h"
#include "studio/studio_user.h"
#include "support/files.h"
#include "views/common/settings.h"
#include "views/common/text.h"

namespace hone {
namespace {

constexpr const char* kModel =
    "(float[batch, 32] x, float[32, 40] w) => (float[batch, 40] y) <float half = {0.5}> "
    "{ h = MatMul(x, w)  s = Mul(h, half)  y = Relu(s) }";

void openWithBatch(StudioUser& user, const QString& file) {
  writeOnnx(file, kModel);
  user.open(file);
  user.waitUntilOpen();
  user.press(Qt::Key_I, Qt::ControlModifier);
  user.type("shape:x", "16 32");
  user.waitUntilOpen();
}

void tuneFor(StudioUser& user, int trials) {
  user.press(Qt::Key_3, Qt::ControlModifier);
  user.type("trials", QString::number(trials));
  user.press(Qt::Key_F5);
  expect(user.document().jobs().isTiming(), "tuning starts");
}

void waitUntilTuned(StudioUser& user) {
  user.waitUntil("a kernel is tuned", [&] {
    return !user.document().jobs().isTiming() &&
           std::ranges::any_of(user.document().schedules(), &ChosenSchedule::tuned);
  });
}

void exportTo(StudioUser& user, const QString& library) {
  user.click("exportButton");
  user.fill("exportLibrary", library);
  user.click("exportStart");
  user.waitUntil("the export ends", [&] { return !user.document().jobs().isTiming(); });
  user.click("exportClose");
  expect(QFile::exists(library), "the export works: " + user.textOf("bannerDetails").toStdString());
}

void saveProject(StudioUser& user, const QString& file) {
  user.press(Qt::Key_S, Qt::ControlModifier);
  user.chooseInFileDialog(file);
  user.waitUntil("the project is saved", [&] { return QFile::exists(file); });
}

}  // namespace

class ProjectTest : public QObject {
  Q_OBJECT

  std::unique_ptr<QTemporaryDir> folder_;

  QString path(const QString& name) const { return folder_->filePath(name); }

 private slots:
  void init() {
    std::setlocale(LC_ALL, "C.UTF-8");
    prepareStudioTests();
    folder_ = std::make_unique<QTemporaryDir>();
  }

  void cleanup() { forgetStudioState(); }

  void commandLineReproducesTheExportFromAMovedProject() {
    QDir().mkdir(path("旧 folder"));
    StudioUser user;
    openWithBatch(user, path("旧 folder/模型 1.onnx"));
    user.document().setPassEnabled("fuse-operators", false);
    user.waitUntilOpen();
    tuneFor(user, 6);
    waitUntilTuned(user);
    user.document().setSchedule("relu", Schedule());
    saveProject(user, path("旧 folder/项目.hone"));
    exportTo(user, path("旧 folder/net.so"));
    const Project settings = user.document().settings();
    user.close();
    forgetStudioState();  // With the default records file.

    QVERIFY(QDir().rename(path("旧 folder"), path("new")));
    QProcess hone;
    hone.start(HONE_BIN_DIR "/hone",
               {"compile", "--project", path("new/项目.hone"), "-o", path("net.so"), "--json"});
    QVERIFY(hone.waitForFinished(120'000));
    QCOMPARE(hone.readAllStandardError(), "");
    const QJsonDocument report = QJsonDocument::fromJson(hone.readAllStandardOutput());
    QCOMPARE(report["kernels"].toInt(), 3);
    QVERIFY(report["tuned_kernels"].toInt() > 0);
    QCOMPARE(report["schedules"][2]["source"].toString(), "user");
    QVERIFY(readFile(toPath(path("net.so"))) == readFile(toPath(path("new/net.so"))));
    QCOMPARE(readFile(toPath(path("net.h"))), readFile(toPath(path("new/net.h"))));

    StudioUser later;
    later.open(path("new/项目.hone"));
    Project moved = settings;
    moved.model = toPath(path("new/模型 1.onnx"));
    moved.tuningRecords = toPath(path("new/项目.db"));
    QVERIFY(later.document().settings() == moved);
    QVERIFY(std::ranges::any_of(later.document().schedules(), &ChosenSchedule::tuned));
  }

  void unsavedChangesAreAskedAbout() {
    StudioUser user;
    openWithBatch(user, path("m.onnx"));
    writeFile(toPath(path("p.db")), "someone else's");
    saveProject(user, path("p.hone"));
    QCOMPARE(user.document().recordsFile(), path("p-2.db"));
    const auto setThreads = [&](const QString& threads) {
      user.press(Qt::Key_I, Qt::ControlModifier);
      user.type("settingsThreads", threads);
      QVERIFY(user.textOf("modelName").startsWith("p.hone*"));
    };
    setThreads("3");
    user.press(Qt::Key_Q, Qt::ControlModifier);
    user.click("keepEditing");
    QVERIFY(user.window().isVisible());
    user.press(Qt::Key_W, Qt::ControlModifier);
    user.click("discardChanges");
    user.click("open:p.hone");
    user.waitUntilOpen();
    QCOMPARE(user.document().settings().threads, 0);

    setThreads("5");
    user.press(Qt::Key_Q, Qt::ControlModifier);
    user.click("saveChanges");
    QVERIFY(!user.window().isVisible());
    QCOMPARE(readProject(toPath(path("p.hone"))).threads, 5);
  }

  void closingMidRunKeepsTheTrialsForTheNextStart() {
    StudioUser user;
    openWithBatch(user, path("m.onnx"));
    tuneFor(user, 100000);
    const std::filesystem::path records = toPath(user.document().recordsFile());
    user.waitUntil("trials are shown", [&] { return user.textOf("trialCount").toInt() > 2; });
    const int shown = user.textOf("trialCount").toInt();
    user.close();
    waitForBackgroundWork();
    QVERIFY(listRuns(records).at(0).trials >= shown);

    StudioUser later;
    later.click("open:m.onnx");
    later.waitUntilOpen();
    QVERIFY(later.textOf("modelSummary").startsWith("Kernels tuned: 1 of 1"));
    later.press(Qt::Key_3, Qt::ControlModifier);
    later.waitUntil("the run is listed",
                    [&] { return later.find<QTreeView>("runs")->model()->rowCount() == 1; });
  }

  void foreignRecordsFileIsReportedAndLeftAlone() {
    writeFile(toPath(path("notes.db")), "these are not records");
    StudioUser user;
    openWithBatch(user, path("m.onnx"));
    user.document().setRecordsFile("notes.db");
    user.waitUntil("it is reported", [&] { return user.textOf("bannerDetails").contains("notes.db"); });
    tuneFor(user, 2);
    user.waitUntil("tuning gives up", [&] { return !user.document().jobs().isTiming(); });
    QCOMPARE(readFile(toPath(path("notes.db"))), "these are not records");
    QCOMPARE(user.document().schedules().size(), 1U);
  }

  void speaksChinese_data() {
    QTest::addColumn<QString>("language");
    QTest::addColumn<QString>("fileMenu");
    QTest::newRow("simplified") << "zh_CN" << "文件(&F)";
    QTest::newRow("traditional") << "zh_TW" << "檔案(&F)";
  }

  void speaksChinese() {
    QFETCH(QString, language);
    QFETCH(QString, fileMenu);
    StudioUser user;
    user.choose("language:" + language);
    QVERIFY(user.textOf("bannerDetails").contains("language model"));
    user.close();

    setUpApplication();
    StudioUser later;
    QCOMPARE(later.window().menuBar()->actions().at(0)->text(), fileMenu);
    QVERIFY(translationNote().contains("模型"));
    later.press(Qt::Key_O, Qt::ControlModifier);
    QVERIFY(later.find<QFileDialog>()->labelText(QFileDialog::FileName).contains("名"));
    // The catalogues can be complete and still miss, if a class's run-time name is not the one they hold.
    for (const QAction* action : later.window().findChildren<QAction*>()) {
      const QString text = action->text();
      const bool isChinese =
          std::ranges::any_of(text, [](QChar c) { return c.script() == QChar::Script_Han; });
      QVERIFY2(isChinese || !text.contains('&'), qPrintable(text));
    }
  }

  void worksInADecimalCommaLocale() {
    QCOMPARE(QProcess::execute("localedef", {"-i", "de_DE", "-f", "UTF-8", path("de_DE.UTF-8")}), 0);
    qputenv("LOCPATH", QFile::encodeName(folder_->path()));
    QVERIFY(std::setlocale(LC_ALL, "de_DE.UTF-8") != nullptr);  // As QApplication does.
    qunsetenv("LOCPATH");
    QCOMPARE(std::strtod("0,5", nullptr), 0.5);
    QLocale::setDefault(QLocale::German);
    setUpApplication();
    QCOMPARE(std::strtod("0.5", nullptr), 0.5);
    QCOMPARE(formatDuration(1.25e-3), "1,25 ms");

    StudioUser user;
    openWithBatch(user, path("m.onnx"));
    user.press(Qt::Key_3, Qt::ControlModifier);
    user.type("trials", "20");
    user.choose("compareCostModels");
    const std::filesystem::path records = toPath(user.document().recordsFile());
    user.waitUntil("both runs end",
                   [&] { return !user.document().jobs().isTiming() && listRuns(records).size() == 2; });
    for (const RunSummary& run : listRuns(records)) {
      QCOMPARE(run.trials, 20);
    }
    exportTo(user, path("m.so"));
    QVERIFY(user.document().messages().findings().isEmpty());

    Library library(toPath(path("m.so")));
    const std::vector<Tensor> inputs = {Tensor::random(library.inputs().at(0).type, 1)};
    const Graph& imported = user.document().model()->steps[0].graph;
    QVERIFY(relativeError(library.run(inputs).at(0), evaluate(imported, inputs).at(0)) <= 1e-4);
  }
};

}  // namespace hone

QTEST_MAIN(hone::ProjectTest)
#include "shell_project_test.moc"
