#include <sys/wait.h>
#include <unistd.h>

#include <QProcess>
#include <QTest>
#include <atomic>
#include <csignal>
#include <thread>

#include "kernel/text.h"
#include "store/copy_records.h"
#include "store/edit_runs.h"
#include "store/records.h"
#include "store/run_log.h"
#include "support/error.h"
#include "support/files.h"

using namespace hone;

namespace {

Kernel scaleKernel(int length) {
  return parseKernel(fmt::format("kernel 1\ninput a: f32[{0}]\nout[i: {0}] = a[i] * 2.0\n", length));
}

Schedule splitBy(int factor) { return {{{"split", {"out", "i", std::to_string(factor)}}}}; }

// A run of one task, whose schedules are told apart by their split factor.
struct OneTaskRun {
  explicit OneTaskRun(const std::filesystem::path& file, int threads = 1)
      : log(file, {.target = Target().name(), .threads = threads}),
        task(log.addTask(scaleKernel(64), "scale", 1)) {}

  int64_t add(int factor, double relativeTime) {
    return log.addTrial({.task = task,
                         .schedule = toText(splitBy(factor)),
                         .seconds = relativeTime,
                         .relativeTime = relativeTime});
  }
  void confirm(int64_t trial, double seconds, double defaultSeconds) {
    log.addConfirmation({.task = task, .trial = trial, .seconds = seconds, .defaultSeconds = defaultSeconds});
  }

  RunLog log;
  int64_t task;
};

Record firstRecordIn(const std::filesystem::path& file, int threads = 1) {
  return TuningRecords(file).recordsOf(scaleKernel(64), threads).at(0);
}

Schedule bestIn(const std::filesystem::path& file, int threads = 1) {
  return parseSchedule(firstRecordIn(file, threads).schedule);
}

QString refusalOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const UserError& error) {
    return error.what();
  }
  return {};
}

}  // namespace

class StoreTest : public QObject {
  Q_OBJECT

  std::optional<TemporaryFolder> folder_;
  std::filesystem::path file_;

 private slots:
  void init() { file_ = folder_.emplace().path() / "records.db"; }

  void keepsEverythingAsWritten() {
    const std::string awkward = "it's \"; DROP TABLE runs; -- \xc3\xa9\xff\n%s";
    file_.replace_filename("file:a b?mode=memory#'.db");
    RunLog log(file_, {awkward, "target", 3, "lgb", "random", UINT64_MAX, {{"trials", "7"}}});
    const int64_t task = log.addTask(scaleKernel(8), awkward, 2);
    std::vector<TrialRow> trials = {
        {task, 0, 0.5, "default", "schedule 1\n", "tiled", {{"x", 6}, {"y's", -1}}, 0.25, 1e-3, 1.0, "", ""},
        {task, 1, 0.75, "random", "schedule 1\n", "tiled", {}, {}, {}, {}, "crash", awkward}};
    for (TrialRow& trial : trials) {
      trial.id = log.addTrial(trial);
    }
    log.addRound({task, 1, 4, {1, 2, 3, 4, 5, 6}});

    const TuningRecords records(file_);
    QCOMPARE(records.runs().at(0).state, "unfinished");
    QCOMPARE(records.runs().at(0).seconds, 0.75);
    log.finish(2.5, true);
    const RunSummary run = records.runs().at(0);
    QCOMPARE(run.model, awkward);
    QCOMPARE(std::tie(run.id, run.threads, run.trials, run.failedTrials), std::tuple(log.run(), 3, 2, 1));
    QCOMPARE(run.costModel + " " + run.search + " " + run.state, "lgb random stopped");
    QCOMPARE(run.seed, UINT64_MAX);
    QCOMPARE(run.options.at("trials"), "7");
    QCOMPARE(run.seconds, 2.5);
    QCOMPARE(records.trials(run.id), trials);
    QCOMPARE(records.rounds(run.id).at(0).refused, 4);
    QCOMPARE(records.rounds(run.id).at(0).seconds.timing, 6.0);
  }

  void aRecordIsFoundByItsKernelAndNamesItsTarget() {
    OneTaskRun(file_).add(2, 1);
    QCOMPARE(bestIn(file_), splitBy(2));
    QCOMPARE(firstRecordIn(file_).target, Target().name());
    QVERIFY(TuningRecords(file_).recordsOf(scaleKernel(65), 1).empty());
  }

  void takesTheNearestThreadCount() {
    OneTaskRun(file_, 1).add(2, 0.5);
    OneTaskRun(file_, 8).add(8, 1);
    QCOMPARE(bestIn(file_, 2), splitBy(2));
    QCOMPARE(bestIn(file_, 6), splitBy(8));
  }

  void aLuckyTimingLosesToTheLastConfirmation() {
    OneTaskRun run(file_);
    const int64_t byDefault = run.add(1, 1);
    const int64_t good = run.add(2, 0.9);
    run.add(4, 0.5);
    QCOMPARE(bestIn(file_), splitBy(4));
    run.confirm(good, 0.9, 1);
    QCOMPARE(bestIn(file_), splitBy(2));
    run.confirm(byDefault, 1.2, 1.2);
    OneTaskRun(file_).add(8, 0.1);
    QCOMPARE(bestIn(file_), splitBy(1));
  }

  void runsAreComparedByTheirGainOverTheDefault() {
    OneTaskRun onABusyMachine(file_);
    onABusyMachine.confirm(onABusyMachine.add(2, 1), 5, 10);
    OneTaskRun onAQuietMachine(file_);
    onAQuietMachine.confirm(onAQuietMachine.add(4, 1), 4, 5);
    QCOMPARE(bestIn(file_), splitBy(2));
  }

  void failedTrialsAreMarkedAndNeverBest() {
    OneTaskRun run(file_);
    run.log.addTrial({.task = run.task, .schedule = toText(splitBy(8)), .failure = "wrong"});
    QVERIFY(firstRecordIn(file_).failed);
    run.add(1, 1);
    const int64_t flaky = run.add(2, 0.5);
    run.confirm(flaky, 0.5, 1);
    run.log.retractTrial(flaky, "wrong", "on its third run");
    QVERIFY(!firstRecordIn(file_).failed);
    QCOMPARE(bestIn(file_), splitBy(1));
  }

  void readingCreatesNothing() {
    QVERIFY(refusalOf([&] { bestIn(file_); }).contains("records.db': No such file"));
    QVERIFY(refusalOf([&] { bestIn(folder_->path()); }).contains("Is a directory"));
    QVERIFY(refusalOf([&] { OneTaskRun(file_ / "inside.db", 1); }).contains("No such file"));
    QVERIFY(std::filesystem::is_empty(folder_->path()));
  }

  void otherFilesAreRefusedUnchanged_data() {
    QTest::addColumn<QString>("text");
    QTest::addColumn<QString>("script");
    QTest::addColumn<QString>("message");
    QTest::newRow("text") << QString(2000, 'x') << "" << "not a Hone tuning database";
    QTest::newRow("one byte") << "\n" << "" << "not a Hone tuning database";
    QTest::newRow("SQLite") << "" << "CREATE TABLE runs (id)" << "not a Hone tuning database";
    QTest::newRow("SQLite with a log")
        << "" << "PRAGMA journal_mode = WAL; CREATE TABLE t (id)" << "not a Hone";
    QTest::newRow("newer") << "" << "PRAGMA application_id = 0x486f6e65; PRAGMA user_version = 9"
                           << "version 9";
  }

  void otherFilesAreRefusedUnchanged() {
    QFETCH(QString, text);
    QFETCH(QString, script);
    QFETCH(QString, message);
    writeFile(file_, text.toStdString());
    SqlConnection(file_, false).runScript(script.toStdString());
    const std::string before = readFile(file_);
    QVERIFY(refusalOf([&] { bestIn(file_); }).contains(message));
    QVERIFY(refusalOf([&] { OneTaskRun(file_, 1); }).contains(message));
    QCOMPARE(readFile(file_), before);
  }

  void writersShareAFile() {
    const auto write = [&] {
      OneTaskRun run(file_);
      for (int i = 1; i <= 20; ++i) {
        run.add(i, i);
      }
    };
    {
      const std::jthread other(write);
      write();
    }
    const std::vector<RunSummary> runs = TuningRecords(file_).runs();
    QCOMPARE(runs.size(), 2U);
    QCOMPARE(runs[0].trials, 20);
    QCOMPARE(runs[1].trials, 20);
  }

  void readersAndWritersComeAndGo() {
    OneTaskRun(file_).add(2, 1);
    std::atomic<int> refusals = 0;
    const auto repeat = [&](const std::function<void()>& action) {
      return std::jthread([&refusals, action] {
        for (int i = 0; i < 15; ++i) {
          refusals += refusalOf(action).isEmpty() ? 0 : 1;
        }
      });
    };
    {
      const auto write = [&] { OneTaskRun(file_).add(2, 1); };
      const std::jthread threads[] = {repeat(write), repeat(write),
                                      repeat([&] { TuningRecords(file_).recordsOf(scaleKernel(64), 1); })};
    }
    QCOMPARE(refusals.load(), 0);
    QCOMPARE(TuningRecords(file_).runs().size(), 31U);
    QCOMPARE(std::distance(std::filesystem::directory_iterator(folder_->path()), {}), 1);
  }

  void aReaderSeesOneMomentAndHoldsUpNoWriter() {
    OneTaskRun run(file_);
    const TuningRecords records(file_);
    records.atOneMoment([&] {
      QCOMPARE(records.run(1).trials, 0);
      run.add(2, 1);
      QVERIFY(records.trials(1).empty());
    });
    QCOMPARE(records.run(1).trials, 1);
  }

  void aCopyHasTheTrialsOfALiveRun() {
    OneTaskRun run(file_);
    run.add(2, 1);
    copyRecords(file_, folder_->path() / "copy.db");
    QCOMPARE(bestIn(folder_->path() / "copy.db"), splitBy(2));
  }

  void theFileAloneHasEachFinishedRound() {
    OneTaskRun run(file_);
    const TuningRecords idleReader(file_);
    for (int round = 0; round < 3; ++round) {
      run.add(2, 1);
      run.add(4, 1);
      run.log.addRound({.task = run.task, .round = round});
      const std::filesystem::path copy = folder_->path() / fmt::format("{}.db", round);
      QCOMPARE(QProcess::execute("cp", {file_.c_str(), copy.c_str()}), 0);
      QCOMPARE(TuningRecords(copy).run(1).trials, 2 * (round + 1));
    }
  }

  void pagesMayBeInTheLogAloneButNotInNeither() {
    OneTaskRun(file_).add(2, 1);
    const uintmax_t bytes = std::filesystem::file_size(file_);
    SqlConnection(file_, false)
        .runScript("PRAGMA journal_mode = WAL; CREATE TABLE more AS SELECT zeroblob(9999)");
    const std::filesystem::path cut = folder_->path() / "cut.db";
    std::filesystem::copy(file_, cut);
    std::filesystem::copy(file_.string() + "-wal", cut.string() + "-wal");
    std::filesystem::resize_file(cut, bytes - 4096);
    QCOMPARE(bestIn(file_), splitBy(2));
    QVERIFY(refusalOf([&] { bestIn(cut); }).contains("truncated"));
  }

  void anOlderFileIsReadWholeAndChangesOnlyWhenWritten_data() {
    QTest::addColumn<QString>("undoing");
    const QString toThird =
        "DROP TABLE choice_trials; ALTER TABLE runs DROP COLUMN graph; ALTER TABLE runs DROP COLUMN "
        "graph_seconds; PRAGMA user_version = 3;";
    const QString toSecond =
        toThird + "DROP TABLE predictions; DROP TABLE search_nodes; PRAGMA user_version = 2;";
    const QString toFirst = toSecond +
                            "DROP TABLE feature_importance; DROP TABLE deleted_runs;"
                            "DROP INDEX confirmations_by_trial; ALTER TABLE runs DROP name;"
                            "ALTER TABLE runs DROP default_seconds; ALTER TABLE runs DROP tuned_seconds;"
                            "PRAGMA user_version = 1;";
    QTest::newRow("third") << toThird;
    QTest::newRow("second") << toSecond;
    QTest::newRow("first") << toFirst;
    QTest::newRow("first, with small pages") << toFirst + "PRAGMA page_size = 1024; VACUUM";
  }

  void anOlderFileIsReadWholeAndChangesOnlyWhenWritten() {
    QFETCH(QString, undoing);
    OneTaskRun(file_).add(4, 0.5);
    SqlConnection(file_, false).runScript(undoing.toStdString());
    const std::string before = readFile(file_);
    {
      const TuningRecords records(file_);
      QCOMPARE(records.run(1).trials, 1);
      QVERIFY(records.featureImportance(1).empty() && records.searchTree(1).empty());
      QCOMPARE(bestIn(file_), splitBy(4));
    }
    copyRecords(file_, folder_->path() / "copy.db");
    QCOMPARE(bestIn(folder_->path() / "copy.db"), splitBy(4));
    QVERIFY(readFile(file_) == before);

    renameRun(file_, 1, "upgraded");
    QCOMPARE(SqlConnection(file_, false).queryInteger("PRAGMA user_version"), 4);
    QCOMPARE(TuningRecords(file_).run(1).name, "upgraded");
    QCOMPARE(bestIn(file_), splitBy(4));
  }

  void keepsWhatARunLearnt() {
    RunLog log(file_, {.options = {{"time", "5"}}, .name = "first"});
    log.setOptions({{"trials", "9"}});
    log.setModelSeconds(3, 3, 2);
    log.setFeatureImportance({{"stale", 1}});
    const FeatureImportance importance = {{"stride", 0.75}, {"reuse", 0.25}};
    log.setFeatureImportance(importance);

    const TuningRecords records(file_);
    const RunSummary run = records.run(log.run());
    QCOMPARE(run.name, "first");
    QCOMPARE(run.options, (std::map<std::string, std::string>{{"trials", "9"}}));
    QCOMPARE(run.defaultModelSeconds, 3.0);
    QCOMPARE(run.tunedModelSeconds, 2.0);
    QCOMPARE(records.featureImportance(run.id), importance);
  }

  void findsEarlierTrialsAndRecordsAcrossRuns() {
    OneTaskRun(file_).add(2, 0.9);
    OneTaskRun(file_).add(4, 0.5);
    OneTaskRun(file_, 8).add(8, 1);
    const TuningRecords records(file_);
    QCOMPARE(records.trialsOf(scaleKernel(64), Target(), 1).size(), 2U);
    QVERIFY(records.trialsOf(scaleKernel(64), Target(), 2).empty());
    QVERIFY(records.trialsOf(scaleKernel(65), Target(), 1).empty());

    const std::vector<Record> best = records.bestOfEachKernel(Target());
    QCOMPARE(best.size(), 2U);
    QCOMPARE(best[0].schedule, toText(splitBy(4)));
    QCOMPARE(best[0].kernel, toText(scaleKernel(64)));
    QCOMPARE(best[1].threads, 8);
    QVERIFY(records.bestOfEachKernel(Target{.cpu = "other"}).empty());
  }

  void aRunResumesWhereItWas() {
    {
      OneTaskRun run(file_);
      run.log.addRound({run.task, 0, 1, {.timing = 2}});
      run.log.addTrial({.task = run.task, .round = 1, .failure = "crash"});
      run.log.finish(1, true);
    }
    QVERIFY(refusalOf([&] { RunLog(file_, 2); }).contains("no run 2"));
    RunLog log(file_, 1);
    const TuningRecords records(file_);
    const TaskRow task = records.tasks(1).at(0);
    QCOMPARE(records.run(1).state, "unfinished");
    QCOMPARE(task.nextRound, 2);
    QCOMPARE(log.addTask(scaleKernel(64), "renamed", 1), task.id);
    log.addRound({task.id, 0, 1, {.timing = 3}});
    QCOMPARE(records.rounds(1).size(), 1U);
    QCOMPARE(records.rounds(1)[0].seconds.timing, 5.0);
  }

  void aRunIsHeldUntilItsWriterDies() {
    const pid_t writer = fork();
    if (writer == 0) {
      OneTaskRun run(file_);
      run.add(2, 1);
      raise(SIGSTOP);
      _exit(1);
    }
    waitpid(writer, nullptr, WUNTRACED);
    const bool wasLive = TuningRecords(file_).run(1).isLive;
    const QString refusals[] = {refusalOf([&] { RunLog(file_, 1); }),
                                refusalOf([&] { deleteRun(file_, 1); })};
    kill(writer, SIGKILL);
    waitpid(writer, nullptr, 0);

    QVERIFY(wasLive);
    QVERIFY(refusals[0].contains("still being tuned") && refusals[1].contains("still being tuned"));
    QVERIFY(!TuningRecords(file_).run(1).isLive);
    const RunLog resumed(file_, 1);
    QCOMPARE(bestIn(file_), splitBy(2));
    QVERIFY(refusalOf([&] { RunLog(file_, 1); }).contains("still being tuned"));
  }

  void aDeletedRunLeavesNothingButItsNumber() {
    OneTaskRun(file_).add(2, 1);
    {
      OneTaskRun run(file_);
      run.confirm(run.add(4, 0.5), 1, 2);
      run.log.addRound({.task = run.log.addTask(scaleKernel(8), "its own", 1)});
      run.log.setFeatureImportance({{"stride", 1}});
    }
    deleteRun(file_, 2);
    QCOMPARE(bestIn(file_), splitBy(2));
    QCOMPARE(SqlConnection(file_, false).queryInteger("SELECT count(*) FROM kernels"), 1);
    QVERIFY(refusalOf([&] { renameRun(file_, 2, "gone"); }).contains("no run 2"));
    QCOMPARE(OneTaskRun(file_).log.run(), 3);
  }

  void aWriterKilledInMidCommitLosesNoFinishedTrial() {
    OneTaskRun(file_).add(2, 1);
    const pid_t writer = fork();
    if (writer == 0) {
      // The small cache makes SQLite write to the file before the commit.
      const SqlConnection connection(file_, false);
      connection.runScript("PRAGMA cache_size = 1; BEGIN; UPDATE trials SET schedule = zeroblob(1000000)");
      raise(SIGKILL);
    }
    waitpid(writer, nullptr, 0);
    QVERIFY(std::filesystem::exists(file_.string() + "-journal"));
    QCOMPARE(bestIn(file_), splitBy(2));
  }
};

QTEST_GUILESS_MAIN(StoreTest)
#include "store_test.moc"
