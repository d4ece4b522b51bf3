#include "driver/tune.h"

#include <QTest>
#include <cmath>

#include "codegen/targets.h"
#include "driver/compile.h"
#include "driver/library.h"
#include "driver/runs.h"
#include "support/error.h"
#include "support/files.h"

using namespace hone;

class TuneTest : public QObject {
  Q_OBJECT

  Model model_;
  std::optional<TemporaryFolder> folder_;
  TuneOptions options_;

  int taskCount() const { return static_cast<int>(model_.tasks.size()); }

  QString refusalOf(const std::function<void(TuneOptions&)>& spoil) const {
    TuneOptions options = options_;
    spoil(options);
    try {
      tune(model_, options);
    } catch (const UserError& error) {
      return error.what();
    }
    return {};
  }

 private slots:
  void initTestCase() { model_ = openModel(HONE_SAMPLE_MODEL); }

  void init() {
    options_ = {.target = resolveTarget("host"),
                .database = folder_.emplace().path() / "records.db",
                .worker = HONE_BIN_DIR "/hone-worker",
                .threads = 2,
                .trials = taskCount() + 30};
  }

  void compileAppliesTheRecords_data() {
    QTest::addColumn<QString>("costModel");
    QTest::newRow("XGBoost") << "xgb";
    QTest::newRow("LightGBM") << "lgb";
  }

  void compileAppliesTheRecords() {
    QFETCH(QString, costModel);
    options_.costModel = costModel.toStdString();
    std::vector<TrialEvent> events;
    const TuneReport report =
        tune(model_, options_, {.onTrial = [&](const TrialEvent& event) { events.push_back(event); }});

    QCOMPARE(std::ssize(events), *options_.trials);
    for (int i = 0; i < std::ssize(events); ++i) {
      QCOMPARE(QString::fromStdString(events[i].failure), "");
      QCOMPARE(events[i].trial, i + 1);
      QVERIFY(events[i].gflops <= events[i].taskBestGflops);
      QCOMPARE(events[i].modelSeconds.has_value(), i + 1 >= taskCount());
    }
    QCOMPARE(events.back().fraction, 1.0);
    QVERIFY(events.back().costModelError);
    QCOMPARE(report.trials, *options_.trials);
    QVERIFY(report.tunedSeconds > 0 && report.tunedSeconds <= report.defaultSeconds);

    const RunSummary run = listRuns(options_.database).at(0);
    QCOMPARE(run.id, report.run);
    QCOMPARE(run.trials, report.trials);
    QCOMPARE(run.costModel, options_.costModel);
    QCOMPARE(run.state, "finished");

    const CompileReport plain = compile(model_, {.target = options_.target}, folder_->path() / "plain.so");
    const CompileReport tuned =
        compile(model_, {.target = options_.target, .tuningRecords = options_.database},
                folder_->path() / "tuned.so");
    QCOMPARE(plain.tunedKernels, 0);
    QCOMPARE(tuned.tunedKernels, taskCount());
    Library plainLibrary(plain.library);
    Library tunedLibrary(tuned.library);
    const std::array inputs = {Tensor::random(plainLibrary.inputs().at(0).type, 1)};
    QVERIFY(relativeError(tunedLibrary.run(inputs).at(0), plainLibrary.run(inputs).at(0)) < 1e-4);
  }

  void crashesAreStoredAndTheRunGoesOn() {
    // The real worker, except that the first one is cut off after two candidates' requests.
    options_.worker = folder_->path() / "worker";
    writeFile(options_.worker, "#!/bin/sh\nworker='" HONE_BIN_DIR R"(/hone-worker'
[ -e "$0.started" ] && exec "$worker"
touch "$0.started"
sed -u 6q | "$worker"
)");
    std::filesystem::permissions(options_.worker, std::filesystem::perms::owner_all);
    options_.trials = 5;
    const TuneReport report = tune(model_, options_);
    QCOMPARE(report.trials, 5);
    QCOMPARE(report.failedTrials, 1);
    QCOMPARE(TuningRecords(options_.database).trials(report.run).at(2).failure, "crash");
  }

  void aStopAndATimeLimitEndARunNormally() {
    std::stop_source stop;
    QCOMPARE(
        tune(model_, options_, {.onTrial = [&](const TrialEvent&) { stop.request_stop(); }}, stop.get_token())
            .trials,
        1);
    options_.trials.reset();
    options_.seconds = 0.3;
    tune(model_, options_);

    const std::vector<RunSummary> runs = listRuns(options_.database);
    QCOMPARE(runs.size(), 2U);
    QCOMPARE(runs[0].state, "stopped");
    QCOMPARE(runs[0].trials, 1);
    QCOMPARE(runs[1].state, "finished");
  }

  void badOptionsAreRefusedBeforeAnythingIsWritten() {
    QVERIFY(
        refusalOf([](TuneOptions& o) { o.costModel = "lstm"; }).endsWith("'lstm'; the choices are xgb, lgb"));
    QVERIFY(
        refusalOf([](TuneOptions& o) { o.search = "mcts"; }).endsWith("the choices are evolution, random"));
    QVERIFY(refusalOf([](TuneOptions& o) { o.trials = 0; }).contains("trials"));
    QVERIFY(refusalOf([](TuneOptions& o) { o.seconds = -1; }).contains("seconds"));
    QVERIFY(refusalOf([](TuneOptions& o) { o.seconds = NAN; }).contains("seconds"));
    QVERIFY(refusalOf([](TuneOptions& o) { o.threads = -1; }).contains("threads"));
    QVERIFY(refusalOf([](TuneOptions& o) { o.worker += "-absent"; }).contains("hone-worker-absent"));
    QVERIFY(std::filesystem::is_empty(folder_->path()));
  }
};

QTEST_GUILESS_MAIN(TuneTest)
#include "tune_test.moc"
