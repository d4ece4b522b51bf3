#include <QAbstractItemModelTester>
#include <QComboBox>
#include <QInputDialog>
#include <QLineEdit>
#include <QListWidget>
#include <QProcess>
#include <QSignalSpy>
#include <QTabBar>
#include <QTemporaryDir>
#include <QTest>
#include <QTreeView>

#include "codegen/targets.h"
#include "dataset/sampling.h"
#include "driver/compile/runner_file.h"
#include "driver/tune/runs.h"
#include "store/run_log.h"
#include "studio/studio_user.h"
#include "studio/tuning_records.h"
#include "support/files.h"
#include "views/common/text.h"
#include "views/graph/panels/choice_list_model.h"
#include "views/tuning/chart/chart.h"
#include "views/tuning/tables/runs_model.h"
#include "views/tuning/tuning_workspace.h"

namespace hone {
namespace {

constexpr const char* kTwoKernels =
    "(float[16, 32] x, float[32, 40] w1, float[40, 24] w2) => (float[16, 24] y) "
    "{ h = MatMul(x, w1)  r = Relu(h)  y = MatMul(r, w2) }";

}  // namespace

// A user with a small model open in the Tuning workspace.
class Tuner : public StudioUser {
 public:
  explicit Tuner(const QString& model) {
    open(model);
    press(Qt::Key_3, Qt::ControlModifier);
  }

  TuningWorkspace& workspace() { return *find<TuningWorkspace>(); }
  const RunSet& shown() { return workspace().shownRuns(); }
  const Figure& figure(const QString& chart) { return find<Chart>(chart)->figure(); }
  std::filesystem::path database() { return toPath(document().recordsFile()); }
  QString cell(const QString& table, int row, int column) {
    return find<QTreeView>(table)->model()->index(row, column).data().toString();
  }

  void limitTo(int trials) {
    type("trials", QString::number(trials));
    click("moreSettings");
    click("timeModel");
  }

  void waitForTrials(size_t count) {
    waitUntil("trials are shown", [&] { return shown().trials.size() >= count; });
  }

  // A stored run is in a group, as a live one is not.
  void waitForStored(const std::vector<int64_t>& runs) {
    waitUntil("the stored runs are shown", [&] {
      return !document().jobs().isTiming() && shown().ids() == runs && !shown().comparison.groups.empty() &&
             cell("runs", 0, RunsModel::State) != "Running";
    });
  }

  void store(std::initializer_list<MadeUpRun> runs) {
    for (const MadeUpRun& run : runs) {
      storeRun(database(), *document().model(), run);
    }
    document().notifyRecordsChanged();
    waitForStored({static_cast<int64_t>(runs.size())});
  }

  void selectAllRuns() {
    clickRow("runs", 0);
    QTest::keyClick(find<QTreeView>("runs"), Qt::Key_A, Qt::ControlModifier);
  }

  void clickTab(const QString& title) {
    for (QTabBar* bar : workspace().findChildren<QTabBar*>()) {
      for (int tab = 0; bar->isVisible() && tab < bar->count(); ++tab) {
        if (bar->tabText(tab) == title) {
          QTest::mouseClick(bar, Qt::LeftButton, {}, bar->tabRect(tab).center());
          return;
        }
      }
    }
    throw InternalError("there is no tab {}", title.toStdString());
  }
};

class TuningTest : public QObject {
  Q_OBJECT

  std::unique_ptr<QTemporaryDir> folder_;
  QString model_;

 private slots:
  void initTestCase() { prepareStudioTests(); }

  void init() {
    folder_ = std::make_unique<QTemporaryDir>(QDir::tempPath() + "/调优 runs-XXXXXX");
    model_ = folder_->filePath("two.onnx");
    writeOnnx(model_, kTwoKernels);
  }

  void cleanup() { forgetStudioState(); }

  void theModelFollowsTheRecordedChoicesAndTheUserOverridesThem() {
    Tuner user(model_);
    const std::string site = choicesOf(*user.document().model()).at(0).site.name;
    const auto answerIs = [&](const QString& answer) {
      user.waitUntil("the answer is listed", [&] {
        return user.document().isReady() && user.cell("choiceList", 0, ChoiceListModel::Answer) == answer;
      });
    };
    {
      RunLog log(user.database(), RunSettings{.target = user.document().target().name()});
      log.addChoiceTrials(std::array{ChoiceTrialRow{1, 2, site, "apart", "fused", true, 1e-3, 2e-3, 4e-3}});
      log.addTask(*user.document().model()->tasks[1].kernel, "matmul", 1);
    }
    user.document().notifyRecordsChanged();
    answerIs("apart (tuned)");
    QCOMPARE(user.document().model()->tasks[0].name, "matmul");
    user.waitForStored({1});
    QCOMPARE(user.figure("latencyChart").series.back().points, (std::vector<ChartPoint>{{2, 3}}));

    user.press(Qt::Key_1, Qt::ControlModifier);
    user.click("showChoicesButton");
    user.clickRow("choiceList", 0);
    const QAbstractItemModelTester tester(user.find<QTreeView>("choiceList")->model());
    QCOMPARE(user.document().model()->steps[user.document().selection().step()].pass, "fuse-operators");
    const QString recorded = formatDuration(2e-3);
    user.waitUntil("the times are listed",
                   [&] { return user.cell("choiceList", 0, ChoiceListModel::OtherTime) == recorded; });
    user.click("timeChoiceButton");
    user.waitUntil("both are timed",
                   [&] { return user.cell("choiceList", 0, ChoiceListModel::OtherTime) != recorded; });
    user.click("switchChoiceButton");
    answerIs("fused (yours)");
    QCOMPARE(user.document().settings().opening.choices, std::set{site + "=fused"});
    user.click("switchChoiceButton");
    answerIs("apart (tuned)");
    QVERIFY(user.document().settings().opening.choices.empty());
  }

  void aRenamedModelIsOfferedTheRecordsAndGoesOnFromThem() {
    Tuner user(model_);
    user.store({{}});
    const std::filesystem::path database = user.database();
    const QString renamed = folder_->filePath("renamed.onnx");
    QVERIFY(QFile::copy(model_, renamed));
    user.open(renamed);
    user.press(Qt::Key_3, Qt::ControlModifier);
    user.waitUntil("they are offered", [&] { return user.find<QWidget>("recordsOffer")->isVisible(); });
    user.click("useOfferedRecordsButton");
    QCOMPARE(user.database(), database);
    user.limitTo(6);
    user.click("startTuningButton");
    user.waitForStored({2});
    QCOMPARE(TuningRecords(database).run(2).options.at("tuning-records"), database.string());
    QVERIFY(!user.find<QWidget>("recordsOffer")->isVisible());
  }

  void tuningKeepsToTheSizeLimit() {
    Tuner user(model_);
    user.limitTo(2);
    user.type("maxLibraryBytes", "0.01");
    const Messages& messages = user.document().messages();
    user.waitUntil("the limit is refused", [&] { return !messages.findings().empty(); });
    QCOMPARE(messages.findings().constFirst().headline, "The size limit cannot be met");
    QVERIFY(!user.document().schedules().empty());

    user.type("maxLibraryBytes", "2.5");
    user.waitUntil("the problem is withdrawn", [&] { return messages.findings().empty(); });
    QCOMPARE(user.document().compileOptions().maxLibraryBytes, 2'500'000);
    user.click("startTuningButton");
    user.waitForStored({1});
    QCOMPARE(listRuns(user.database()).at(0).options.at("max-library-size"), "2500000");
  }

  void predictsByBeamAndShowsTheTree() {
    Tuner user(model_);
    user.click("moreSettings");
    user.chooseItem("costModel", user.find<QComboBox>("costModel")->findData("lstm"));
    user.chooseItem("search", user.find<QComboBox>("search")->findData("beam"));
    user.click("noMeasure");
    user.click("startTuningButton");
    user.waitForStored({1});
    QCOMPARE(user.cell("runs", 0, RunsModel::State), "Predicted");
    user.clickRow("budget", 1);
    user.clickTab("Search tree");
    auto* view = user.find<QTreeView>("searchTree");
    const QAbstractItemModelTester tester(view->model());
    const QModelIndexList path = static_cast<SearchTreeModel*>(view->model())->chosenPath(0);
    QVERIFY(path.size() > 4 && view->isExpanded(path[path.size() - 2]));
    QVERIFY(path.back().siblingAtColumn(SearchTreeModel::Predicted).data().toString().endsWith(u'×'));
    user.waitUntil("the predictions are in use", [&] {
      return std::ranges::count(user.document().schedules(), ScheduleSource::Predicted,
                                &ChosenSchedule::source) == 2;
    });
  }

  void testsDevicesAndTunesOnThem() {
    const QString program = folder_->filePath("hone-runner");
    exportRunner(resolveTarget("host"), toPath(program));
    Tuner user(model_);
    user.choose("showDevices");
    auto* devices = user.find<QListWidget>("devicesList");
    for (const QString& command : {'"' + program + '"', QString("echo no such board >&2; exit 9")}) {
      user.click("devicesAdd");
      QTest::keyClick(devices->findChildren<QLineEdit*>().back(), Qt::Key_Escape);
      devices->item(devices->count() - 1)->setText(command);
    }
    devices->item(0)->setCheckState(Qt::Checked);
    user.click("devicesStart");
    user.waitUntil("both have been tried",
                   [&] { return user.textOf("devicesAnswers").contains("no such board"); });
    QVERIFY(user.textOf("devicesAnswers").contains("cores of"));
    user.click("devicesClose");
    user.limitTo(4);
    user.click("startTuningButton");
    user.waitForStored({1});
    QVERIFY(TuningRecords(toPath(user.document().recordsFile())).run(1).options.contains("runner"));
  }

  void fineTunesAndChartsTheModel() {
    // Five programs whose timings are made up, since measuring them would take seconds.
    DatasetFile dataset(toPath(folder_->filePath("data.db")), {.threads = 1});
    for (int number = 0; number < 5; ++number) {
      DatasetProgram program = drawProgram(dataset.settings(), number);
      for (double seconds = 1e-4; DatasetSample & sample : program.samples) {
        sample.seconds = seconds *= 1.1;
        sample.baselineSeconds = 1e-3;
      }
      dataset.add(program);
    }
    Tuner user(model_);
    user.choose("trainCostModel");
    user.chooseItem("trainingWork", 1);
    user.fill("trainingDataset", "data.db");
    user.fill("trainingOutput", "mine.weights");
    user.fill("trainingEpochs", "3");
    user.click("trainingStart");
    user.waitUntil("the study is shown", [&] { return user.textOf("trainingSummary").contains("MAPE"); });
    QCOMPARE(user.figure("trainingCurves").pointCount(), 6);
    QVERIFY(user.figure("speedupChart").pointCount() > 20 &&
            user.figure("errorBySpeedupChart").categories.size() > 3);
    QVERIFY(QFile::exists(folder_->filePath("mine.weights")));
  }

  void startsPausesStopsAndResumes() {
    Tuner user(model_);
    user.click("startTuningButton");
    user.waitForTrials(4);
    QVERIFY(!user.find<QWidget>("costModel")->isEnabled());
    QVERIFY(user.textOf("timeLeft").contains(':'));
    QCOMPARE(user.cell("runs", 0, RunsModel::State), "Running");
    QVERIFY(user.figure("throughputChart").pointCount() > 0);
    QVERIFY(!user.figure("latencyChart").isEmpty());

    user.click("pauseTuningButton");
    QCOMPARE(user.textOf("tuningStatus"), "Paused");
    int held = -1;
    user.waitUntil("the trials cease, and all are shown", [&] {
      QTest::qWait(700);
      const int stored = listRuns(user.database()).front().trials;
      return std::exchange(held, stored) == stored && std::ssize(user.shown().trials) == stored;
    });
    user.click("pauseTuningButton");
    user.waitForTrials(held + 1);

    user.press(Qt::Key_F7);
    user.click("stopTuningButton");
    user.waitForStored({1});
    const int kept = listRuns(user.database()).front().trials;
    QCOMPARE(user.textOf("trialCount"), QString::number(kept));
    QCOMPARE(user.cell("runs", 0, RunsModel::State), "Stopped");
    user.waitUntil("the kernels follow the records",
                   [&] { return user.textOf("tuningStatus").contains("2 of 2"); });

    user.click("resumeRunButton");
    user.waitForTrials(kept + 2);
    QCOMPARE(user.shown().trials.back().trials, std::ssize(user.shown().trials));
    user.click("cancelTuningButton");
    user.waitForStored({1});
    QCOMPARE(listRuns(user.database()).size(), 1);
    QVERIFY(user.document().messages().findings().isEmpty());
  }

  void resumesARunThatWasKilled() {
    Tuner user(model_);
    user.store({{.trialsPerTask = 2}});
    QProcess command;
    command.start(HONE_BIN_DIR "/hone", {"tune", model_, "-o", user.document().recordsFile()});
    user.waitUntil("it has trials", [&] {
      const RunSummary latest = listRuns(user.database()).back();
      return latest.id == 2 && latest.trials >= 3;
    });
    command.kill();
    QVERIFY(command.waitForFinished());

    user.document().reload();
    user.waitUntil("it is listed", [&] { return user.cell("runs", 0, RunsModel::State) == "Cut short"; });
    user.waitUntilOpen();
    user.clickRow("runs", 0);
    user.waitForStored({2});
    const size_t kept = user.shown().trials.size();
    user.choose("resumeRun");
    user.waitForTrials(kept + 1);
    user.click("stopTuningButton");
    user.waitForStored({2});
    QCOMPARE(user.cell("runs", 0, RunsModel::State), "Stopped");
  }

  void comparesTheCostModelsFairly() {
    Tuner user(model_);
    user.limitTo(6);
    user.type("seed", "7");
    user.type("seedsToCompare", "2");
    user.click("compareCostModelsButton");
    user.waitUntil("the first run has ended",
                   [&] { return user.cell("runs", 1, RunsModel::State) == "Finished"; });
    user.waitForStored({1, 2, 3, 4});
    QStringList made;
    for (const RunSummary& run : listRuns(user.database())) {
      made << toQString(fmt::format("{} {} {}", run.costModel, run.seed, run.trials));
    }
    QCOMPARE(made, (QStringList{"xgb 7 6", "lgb 7 6", "xgb 8 6", "lgb 8 6"}));
    QVERIFY(user.find<QTreeView>("comparisonSummary")->isVisible());
    QCOMPARE(user.cell("comparisonSummary", 1, SummaryModel::Runs), "2");
    QCOMPARE(user.figure("throughputChart").series.size(), 2);
    QVERIFY(!user.figure("throughputChart").series[1].low.empty());
  }

  void stoppingDropsTheQueue() {
    Tuner user(model_);
    user.press(Qt::Key_F5, Qt::ControlModifier);
    user.waitForTrials(1);
    QVERIFY(user.textOf("tuningStatus").startsWith("Run 1 of 2"));
    user.press(Qt::Key_F5, Qt::ShiftModifier);
    user.waitForStored({1});
    QCOMPARE(listRuns(user.database()).size(), 1);
  }

  void openingAnotherFileOrClosingLosesNothing() {
    const QString other = folder_->filePath("other.onnx");
    writeOnnx(other, "(float[64] x) => (float[64] y) { y = Relu(x) }");
    size_t seen = 0;
    {
      Tuner user(model_);
      user.click("compareCostModelsButton");
      user.waitForTrials(2);
      seen = user.shown().trials.size();
      user.open(other);
      user.waitUntil("tuning ends", [&] { return !user.document().jobs().isTiming(); });
      QVERIFY(user.shown().isEmpty());
      QCOMPARE(user.find<QTreeView>("runs")->model()->rowCount(), 0);

      user.open(model_);
      user.press(Qt::Key_3, Qt::ControlModifier);
      user.waitForStored({1});
      QVERIFY(user.shown().trials.size() >= seen);
      user.click("startTuningButton");
      user.waitUntil("a second run is shown", [&] {
        return user.shown().ids() == std::vector<int64_t>{2} && !user.shown().trials.empty();
      });
      seen = user.shown().trials.size();
      user.close();
    }
    waitForBackgroundWork();
    Tuner later(model_);
    later.waitForStored({2});
    QVERIFY(later.shown().trials.size() >= seen);
    QCOMPARE(later.cell("runs", 0, RunsModel::State), "Stopped");
  }

  void clickingATrialOpensItsSchedule() {
    Tuner user(model_);
    user.store({{}});
    QSignalSpy requests(&user.document().selection(), &LinkedSelection::scheduleRequested);
    user.clickRow("budget", 2);
    QCOMPARE(user.document().selection().task(), 1);
    auto* chart = user.find<Chart>("throughputChart");
    chart->repaint();
    const ChartPoint point = chart->figure().series.at(0).points.at(12);
    QCOMPARE(chart->figure().series[0].points.size(), 18);
    QTest::mouseClick(chart->findChild<QWidget*>(), Qt::LeftButton, {}, chart->positionOf(point));
    QCOMPARE(requests.size(), 1);
    QCOMPARE(requests[0], (QVariantList{1, toQString(user.shown().trials[27].schedule), "Run 1, trial 28"}));
    QVERIFY(!chart->isVisible());

    user.press(Qt::Key_3, Qt::ControlModifier);
    user.document().selection().selectTask(0);
    user.clickTab("Trials");
    user.clickRow("trialList", 1);
    QTest::keyClick(user.find<QTreeView>("trialList"), Qt::Key_Return);
    QCOMPARE(requests.last().last(), "Run 1, trial 3");
  }

  void overlaysOnlyComparableRuns() {
    Tuner user(model_);
    user.store({{.threads = 3}, {.seed = 1}, {.seed = 2, .finalRatio = 0.25}});
    user.selectAllRuns();
    user.waitUntil("they are refused", [&] { return user.shown().isEmpty(); });
    QVERIFY2(user.find<Chart>("throughputChart")->placeholder().contains("thread"),
             qPrintable(user.find<Chart>("throughputChart")->placeholder()));

    user.clickRow("runs", 0);
    QTest::keyClick(user.find<QTreeView>("runs"), Qt::Key_Down, Qt::ShiftModifier);
    user.waitForStored({2, 3});
    QCOMPARE(user.figure("throughputChart").series.size(), 1);
    user.click("groupSeeds");
    QCOMPARE(user.figure("throughputChart").series.size(), 2);
    QCOMPARE(user.figure("throughputChart").series[0].points.back().x, 40.0);
    user.chooseItem("axis", 1);
    QCOMPARE(user.figure("throughputChart").series[0].points.back().x, 20.0);
  }

  void renamesDeletesAndExports() {
    Tuner user(model_);
    user.store({{}, {.costModel = "lgb"}});
    user.click("renameRunButton");
    QTest::keyClicks(user.find<QInputDialog>()->findChild<QLineEdit*>(), "<b>it's</b>");
    user.press(Qt::Key_Return);
    user.waitUntil("it is renamed", [&] { return user.cell("runs", 0, RunsModel::Name) == "<b>it's</b>"; });

    const auto exported = [&](const QString& action, const QString& name) {
      QSignalSpy done(&user.document().messages(), &Messages::announced);
      user.choose(action);
      user.chooseInFileDialog(folder_->filePath(name));
      user.waitUntil("the file is written", [&] { return !done.isEmpty(); });
      return QByteArray::fromStdString(readFile(toPath(folder_->filePath(name))));
    };
    QCOMPARE(exported("exportTrials", "trials.csv").count('\n'), 41);
    QCOMPARE(exported("exportSummary", "summary.csv").count('\n'), 2);
    const QImage image = QImage::fromData(exported("throughputChartExport", "chart.png"), "PNG");
    QCOMPARE(image.size(), QSize(1600, 900));
    QImage blank = image;
    blank.fill(image.pixel(0, 0));
    QVERIFY(image != blank);

    user.choose("useRunAlone");
    QCOMPARE(user.document().settings().run, 2);
    user.click("deleteRunsButton");
    user.press(Qt::Key_Escape);
    QCOMPARE(listRuns(user.database()).size(), 2);
    user.click("deleteRunsButton");
    user.click("confirmDeletion");
    user.waitForStored({1});
    QCOMPARE(listRuns(user.database()).size(), 1);
    QVERIFY(!user.document().settings().run);
  }

  void tunesATemplate() {
    const QString kernel = folder_->filePath("scale.hk");
    writeFile(toPath(kernel), "kernel 1\ninput a: f32[256]\nout[i: 256] = a[i] * 2.0\n");
    Tuner user(kernel);
    user.limitTo(8);
    user.press(Qt::Key_1, Qt::ControlModifier);
    user.document().selection().tuneTemplate(0, "schedule 1\nsplit out i [8, 16]\nvectorize out i.1\n");
    QVERIFY(user.workspace().isVisible());
    user.waitForStored({1});
    QVERIFY(user.cell("runs", 0, RunsModel::Name).startsWith("Template for"));
    QVERIFY(std::ranges::any_of(user.shown().trials, [](const PlottedTrial& trial) {
      return toQString(trial.schedule).contains("split out i 16");
    }));
  }

  void aForeignDatabaseIsReportedAndLeftAlone() {
    const QString notes = folder_->filePath("notes.db");
    writeFile(toPath(notes), "These are my notes, and no database.");
    Tuner user(model_);
    user.type("recordsFile", notes);
    user.click("startTuningButton");
    user.waitUntil("tuning gives up", [&] { return !user.document().jobs().isTiming(); });
    QVERIFY(user.textOf("bannerDetails").contains("notes.db"));
    QCOMPARE(readFile(toPath(notes)), "These are my notes, and no database.");
    QVERIFY(user.find<QWidget>("startTuningButton")->isEnabled());
  }
};

}  // namespace hone

QTEST_MAIN(hone::TuningTest)
#include "tuning_test.moc"
