// The shell around the workspaces: opening files, settings, jobs, problems and layout.

#include <QApplication>
#include <QDropEvent>
#include <QLabel>
#include <QMenuBar>
#include <QMimeData>
#include <QTemporaryDir>
#include <QTest>
#include <QTreeView>
#include <thread>

#include "app/studio/application.h"
#include "app/studio/banner.h"
#include "app/studio/problems_dock.h"
#include "app/studio/workspace_stack.h"
#include "driver/inspect/profile.h"
#include "expr/symbol.h"
#include "studio/studio_user.h"
#include "support/files.h"
#include "support/log.h"
#include "views/common/settings.h"
#include "views/common/text.h"

namespace hone {
namespace {

constexpr const char* kSample = HONE_SAMPLE_MODEL;
constexpr const char* kSmallModel = "(float[2,8] x) => (float[2,8] y) { y = Relu(x) }";
constexpr const char* kOpenBatchModel = "(float[batch,8] x) => (float[batch,8] y) { y = Relu(x) }";

std::string inputType(StudioUser& user) {
  user.waitUntilOpen();
  expect(user.document().model() != nullptr, "a model is open");
  return toText(user.document().model()->finalGraph().inputs().at(0)->type);
}

QString currentPage(StudioUser& user) {
  const Workspace* page = user.find<WorkspaceStack>()->current();
  return page != nullptr ? page->objectName() : "start";
}

void startEndlessWork(Job& job) {
  job.start(
      [](const JobContext& context) -> int {
        for (;;) {
          context.progress.update("", 0.5);
          std::this_thread::sleep_for(std::chrono::milliseconds(2));
        }
      },
      [](int) {});
}

void collectShortcuts(const QWidget& menu, QMultiMap<QString, QAction*>& shortcuts) {
  for (QAction* action : menu.actions()) {
    if (action->menu() != nullptr && action->isVisible()) {
      collectShortcuts(*action->menu(), shortcuts);
    }
    for (const QKeySequence& keys : action->shortcuts()) {
      if (!shortcuts.contains(keys.toString(), action)) {
        shortcuts.insert(keys.toString(), action);
      }
    }
  }
}

}  // namespace

class WindowTest : public QObject {
  Q_OBJECT

  std::unique_ptr<QTemporaryDir> folder_;

  QString path(const QString& name) const { return folder_->filePath(name); }

 private slots:
  void initTestCase() { prepareStudioTests(); }
  void init() { folder_ = std::make_unique<QTemporaryDir>(); }
  void cleanup() { forgetStudioState(); }

  void startPageOpensSamplesAndRecentFiles() {
    StudioUser user;
    for (const QString sample : {"matmul.hk", "convolution.hk", "sample.onnx"}) {
      QCOMPARE(currentPage(user), "start");
      user.click("open:" + sample);
      user.waitUntilOpen();
      QVERIFY2(user.document().model(), qPrintable(user.textOf("bannerDetails")));
      QCOMPARE(user.textOf("modelName"), sample);
      QCOMPARE(currentPage(user), "graph");
      user.press(Qt::Key_W, Qt::ControlModifier);
      QVERIFY(!user.document().model());
    }
    writeOnnx(path("我的 模型.onnx"), kSmallModel);
    user.open(path("我的 模型.onnx"));
    user.choose("closeModel");
    auto* card = user.find<QWidget>("open:我的 模型.onnx");
    user.waitUntil("its card is shown", [card] { return card->isVisible(); });
    for (int tabs = 0; user.window().focusWidget() != card; ++tabs) {
      QVERIFY(tabs < 10);
      user.press(Qt::Key_Tab);
    }
    user.press(Qt::Key_Return);
    QCOMPARE(inputType(user), "f32[2, 8]");
  }

  void showsTheImportedGraphBeforeThePassesEnd() {
    StudioUser user;
    QStringList seen;
    connect(&user.document(), &Document::modelChanged, this, [&] {
      const ModelPtr& shown = user.document().model() ? user.document().model() : user.document().preview();
      seen << currentPage(user) + (shown->steps.size() == 1 ? " imported" : " complete");
    });
    user.open(kSample);
    QCOMPARE(seen, QStringList({"graph imported", "graph complete"}));
  }

  void cancellingAnOpenBringsTheEarlierModelBack() {
    writeOnnx(path("small.onnx"), kSmallModel);
    StudioUser user;
    user.open(path("small.onnx"));
    const ModelPtr earlier = user.document().model();
    bool cancelled = false;
    connect(&user.document().profiler(), &Profiler::changed, this, [&] {
      if (user.document().preview() && !std::exchange(cancelled, true)) {
        user.click("cancelOpenButton");
      }
    });
    user.open(kSample);
    QVERIFY(cancelled);
    waitForBackgroundWork();
    QApplication::processEvents();
    QCOMPARE(user.document().model(), earlier);
    QCOMPARE(user.textOf("modelName"), "small.onnx");
    QCOMPARE(recentFiles(), QStringList{path("small.onnx")});
  }

  void badFileLeavesTheModelOpen_data() {
    QTest::addColumn<QString>("name");
    QTest::addColumn<QByteArray>("bytes");
    const QByteArray sample = QByteArray::fromStdString(readFile(kSample));
    QTest::newRow("empty") << "<b>bad.onnx" << QByteArray();
    QTest::newRow("truncated") << "<b>bad.onnx" << sample.left(sample.size() / 2);
    QTest::newRow("project") << "<b>bad.hone" << QByteArray("not a project\n");
  }

  void badFileLeavesTheModelOpen() {
    QFETCH(QString, name);
    QFETCH(QByteArray, bytes);
    writeFile(toPath(path(name)), bytes.toStdString());
    StudioUser user;
    user.open(kSample);
    const ModelPtr model = user.document().model();
    user.open(path(name));

    QVERIFY(user.find<Banner>()->isVisible());
    QCOMPARE(user.textOf("bannerHeadline"), "Could not open " + name);
    QCOMPARE(user.find<QLabel>("bannerHeadline")->textFormat(), Qt::PlainText);
    QVERIFY(user.textOf("bannerDetails").contains(name));
    QCOMPARE(user.document().model(), model);
    QCOMPARE(user.textOf("showProblemsButton"), "Problems: 1");
    user.press(Qt::Key_Escape);
    QVERIFY(!user.find<Banner>()->isVisible());
  }

  void fixesOpenDimensionsAndRemembersTheSettings() {
    writeOnnx(path("open.onnx"), kOpenBatchModel);
    StudioUser user;
    user.open(path("open.onnx"));
    QCOMPARE(inputType(user), "f32[$0, 8]");
    user.press(Qt::Key_I, Qt::ControlModifier);
    user.type("size:batch", "7");
    QCOMPARE(inputType(user), "f32[$0, 8]");
    QCOMPARE(typicalExtent(user.document().model()->finalGraph().inputs().at(0)->type.shape[0]), 7);

    user.press(Qt::Key_I, Qt::ControlModifier);
    user.fill("size:batch", "");
    user.type("shape:x", "3, eight");
    QVERIFY(user.textOf("settingsComplaint").contains("eight"));
    user.fill("shape:x", "3，8");
    user.type("settingsTarget", "no-such-cpu");
    QVERIFY(user.textOf("settingsComplaint").contains("no-such-cpu"));
    QVERIFY(!user.document().openJob().isRunning());
    user.fill("settingsTarget", "llvm");
    user.type("settingsThreads", "1");
    QCOMPARE(inputType(user), "f32[3, 8]");

    user.press(Qt::Key_I, Qt::ControlModifier);
    user.type("shape:x", "5x8");
    QCOMPARE(inputType(user), "f32[5, 8]");

    // Shapes that the model refuses change nothing, and the strip leads back to them.
    user.click("modelSettingsButton");
    user.type("shape:x", "6");
    QCOMPARE(inputType(user), "f32[5, 8]");
    QCOMPARE(user.document().settings().opening.inputShapes, "x:[5,8]");
    user.click("bannerRemedy");
    user.type("shape:x", "6 8");
    QCOMPARE(inputType(user), "f32[6, 8]");
    user.close();

    StudioUser later;
    later.open(path("open.onnx"));
    QCOMPARE(inputType(later), "f32[6, 8]");
    QCOMPARE(later.document().settings().target, "llvm");
    QCOMPARE(later.document().settings().threads, 1);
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
    user.waitUntilOpen();
    QCOMPARE(user.document().file(), kSample);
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

  void offersToReloadAChangedFile() {
    writeOnnx(path("m.onnx"), kSmallModel);
    StudioUser user;
    user.open(path("m.onnx"));
    const auto reloadWhenOffered = [&] {
      user.waitUntil("reloading is offered", [&] { return user.find<Banner>()->isVisible(); });
      QCOMPARE(user.textOf("bannerHeadline"), "m.onnx has changed on disk");
      user.click("bannerRemedy");
    };
    writeOnnx(path("new.onnx"), "(float[300,8] x) => (float[300,8] y) { y = Relu(x) }");
    std::filesystem::rename(toPath(path("new.onnx")), toPath(path("m.onnx")));
    reloadWhenOffered();
    QCOMPARE(inputType(user), "f32[300, 8]");
    writeOnnx(path("m.onnx"), kSmallModel);
    reloadWhenOffered();
    QCOMPARE(inputType(user), "f32[2, 8]");
  }

  void problemLeadsToItsNode() {
    StudioUser user;
    user.open(kSample);
    const Task& task = user.document().model()->tasks.at(2);
    user.document().setSchedule(task.name, parseSchedule("schedule 1\nvectorize nothing here"));
    user.waitUntil("it is listed", [&] { return user.textOf("showProblemsButton") == "Problems: 1"; });
    QVERIFY(user.document().compileOptions().schedules.empty());

    user.press(Qt::Key_3, Qt::ControlModifier);
    user.click("showProblemsButton");
    const QAbstractItemModel& rows = *user.find<QTreeView>("problemList")->model();
    QVERIFY(rows.index(0, ProblemsModel::Details).data().toString().startsWith(toQString(task.name)));
    user.clickRow("problemList", 0);
    QCOMPARE(currentPage(user), "graph");
    QCOMPARE(user.document().selection().task(), 2);
    const LinkedSelection& selection = user.document().selection();
    QVERIFY(user.document().model()->steps[selection.step()].graph.contains(selection.node().value()));

    user.document().setSchedule(task.name, std::nullopt);
    user.waitUntil("it is withdrawn", [&] { return rows.rowCount() == 0; });
  }

  void logShowsTheWindowsLinesAndTheCompilers() {
    StudioUser user;
    user.open(kSample);
    user.choose("showLog");
    QVERIFY(user.find<QWidget>("logText")->isVisible());
    std::jthread([] { Logger("test").info("from <b>another</b> thread"); }).join();
    user.waitUntil("it is shown",
                   [&] { return user.textOf("logText").contains("[test] from <b>another</b>"); });
    QVERIFY(user.textOf("logText").contains(QStringLiteral("Opened ") + kSample));
  }

  void timingJobsNeverOverlap() {
    StudioUser user;
    user.open(kSample);
    Job job;
    user.document().jobs().track({&job, "cancelOther", "Other", {}, TrackedJob::Kind::Timing});
    startEndlessWork(job);
    for (const char* action : {"export", "runModel", "measureProfile", "startTuning"}) {
      QVERIFY2(!user.find<QAction>(action)->isEnabled(), action);
    }
    user.click("cancelOtherButton");
    user.waitUntil("it stops", [&] { return user.find<QAction>("export")->isEnabled(); });

    startEndlessWork(job);
    user.press(Qt::Key_Period, Qt::ControlModifier);
    user.waitUntil("it stops", [&] { return !user.document().jobs().isTiming(); });

    startEndlessWork(job);
    user.press(Qt::Key_R, Qt::ControlModifier);
    user.waitUntil("reloading ends it", [&] { return user.find<QAction>("export")->isEnabled(); });
    QVERIFY(!job.isAtWork());
  }

  void measuredTimesLastUntilTheCodeChanges() {
    writeOnnx(path("small.onnx"), kSmallModel);
    StudioUser user;
    user.open(path("small.onnx"));
    user.choose("measureProfile");
    user.waitUntil("it is measured", [&] { return user.document().profiler().profile() != nullptr; });
    QVERIFY(user.document().profiler().profile()->tasks.at(0).seconds > 0);
    user.document().setSchedule("relu", Schedule());
    user.waitUntil("it is dropped", [&] { return user.document().profiler().profile() == nullptr; });
  }

  void docksAndThemeAreRemembered() {
    StudioUser user;
    user.open(kSample);
    user.choose("darkTheme");
    QVERIFY(theme().dark && user.window().grab().toImage().pixelColor(600, 4).lightnessF() < 0.3F);
    QTest::mouseClick(user.find<Dock>("inspectorDock")->findChild<QWidget*>("closeDockButton"),
                      Qt::LeftButton);
    user.close();

    applyTheme(ThemeName::Light);
    setUpApplication();
    QVERIFY(theme().dark);
    StudioUser later;
    later.open(kSample);
    QVERIFY(!later.find<Dock>("inspectorDock")->isVisible());
    later.choose("resetLayout");
    QVERIFY(later.find<Dock>("inspectorDock")->isVisible());
    later.choose("lightTheme");
    QVERIFY(!theme().dark);
  }

  void eachPageFitsASmallScreenAndWorksByKeyboard() {
    StudioUser user;
    user.open(kSample);
    for (const Qt::Key key : {Qt::Key_1, Qt::Key_2, Qt::Key_3}) {
      user.press(key, Qt::ControlModifier);
      const Workspace* page = user.find<WorkspaceStack>()->pages()[key - Qt::Key_1].workspace;
      QVERIFY(page->isVisible());
      const QSize least = user.window().minimumSizeHint();
      QVERIFY2(least.width() <= 1280 && least.height() <= 680,
               qPrintable(QString("%1x%2").arg(least.width()).arg(least.height())));

      QMultiMap<QString, QAction*> shortcuts;
      collectShortcuts(*user.window().menuBar(), shortcuts);
      for (const QString& keys : shortcuts.uniqueKeys()) {
        QVERIFY2(shortcuts.count(keys) == 1, qPrintable(keys + " has two meanings"));
      }

      QSet<const QWidget*> visited;
      for (qsizetype i = 0; i <= page->docks().size(); ++i) {
        user.press(Qt::Key_F6);
        QVERIFY(page->isAncestorOf(QApplication::focusWidget()));
        visited << QApplication::focusWidget();
      }
      QVERIFY(visited.size() >= 3);
    }
    user.press(Qt::Key_F1);
    const QAbstractItemModel& rows = *user.find<QTreeView>("shortcutList")->model();
    QCOMPARE(rows.index(0, 1, rows.index(0, 0)).data().toString(), "Ctrl+O");
  }
};

}  // namespace hone

QTEST_MAIN(hone::WindowTest)
#include "window_test.moc"
