#include "driver/tune/tune.h"

#include <QTest>
#include <atomic>
#include <cmath>
#include <set>
#include <thread>

#include "codegen/targets.h"
#include "driver/compile/compile.h"
#include "driver/run/library.h"
#include "driver/tune/model_timing.h"
#include "driver/tune/runs.h"
#include "driver/tune/stored_options.h"
#include "driver/tune/task_list.h"
#include "driver/tune/try_schedule.h"
#include "sketch/sketch.h"
#include "support/error.h"
#include "support/files.h"

using namespace hone;

class TuneTest : public QObject {
  Q_OBJECT

  Model model_;
  std::optional<TemporaryFolder> folder_;
  TuneOptions options_;

  int taskCount() const { return static_cast<int>(model_.tasks.size()); }

  Model productModel() const {
    const std::filesystem::path file = folder_->path() / "product.hk";
    writeFile(file,
              "kernel 1\ninput a: f32[40, 24]\ninput b: f32[24, 16]\n"
              "out[i: 40, j: 16] = sum(k: 24) a[i, k] * b[k, j]\n");
    return openModel(file);
  }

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
                .budget = {.trials = taskCount() + 40},
                .timeModel = false};
  }

  void aScheduleIsCheckedAndTimedInTheWorker() {
    const Schedule byDefault = defaultSchedule(*model_.tasks[0].kernel, options_.target);
    TryOptions options{
        .target = options_.target, .threads = 1, .worker = options_.worker, .rival = byDefault};
    const TryResult plain = trySchedule(model_, 0, {}, options);
    QCOMPARE(plain.failure, "");
    QVERIFY(plain.seconds > 0 && plain.defaultSeconds > 0 && plain.seconds != plain.defaultSeconds);
    QCOMPARE(plain.rivalSeconds, plain.defaultSeconds);
    QVERIFY_THROWS_EXCEPTION(UserError, trySchedule(model_, 0, {{{"inline", {"nothing"}}}}, options));
    options.worker = "/bin/false";
    QCOMPARE(trySchedule(model_, 0, {}, options).failure, "crash");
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

    QCOMPARE(std::ssize(events), *options_.budget.trials);
    for (int i = 0; i < std::ssize(events); ++i) {
      QCOMPARE(QString::fromStdString(events[i].failure), "");
      QCOMPARE(events[i].trial, i + 1);
      QVERIFY(events[i].gflops <= events[i].taskBestGflops);
      QCOMPARE(events[i].modelSeconds.has_value(), i + 1 >= taskCount());
    }
    QCOMPARE(events.back().fraction, 1.0);
    QVERIFY(events.back().costModelError);
    QVERIFY(!TuningRecords(options_.database).featureImportance(report.run).empty());
    QCOMPARE(report.trials, *options_.budget.trials);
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

  void badCandidatesAreStoredAndNeverChosen() {
    // The real worker, except that it misbehaves over three of the template's four schedules.
    options_.worker = folder_->path() / "worker";
    writeFile(options_.worker, "#!/bin/bash\ncoproc real { exec '" HONE_BIN_DIR R"sh(/hone-worker'; }
ulimit -c 0
while read -r request; do
  case "$request" in
    *'split out i 3'*) kill -SEGV $$ ;;
    *'"check"'*'split out i 5'*) sleep 1000 ;;
    *'"check"'*'split out i 6'*) echo '{"version":2,"wasDisturbed":false,"failure":"wrong","detail":"element 0","seconds":[]}' ;;
    *) printf '%s\n' "$request" >&"${real[1]}"; read -r answer <&"${real[0]}"; printf '%s\n' "$answer" ;;
  esac
done
)sh");
    std::filesystem::permissions(options_.worker, std::filesystem::perms::owner_all);
    const Model product = productModel();
    options_.templates[product.tasks[0].name] = "schedule 1\nsplit out i [3, 5, 6, 7]\n";
    const TuneReport report = tune(product, options_);

    const TuningRecords records(options_.database);
    std::multiset<std::string> failures;
    for (const TrialRow& row : records.trials(report.run)) {
      failures.insert(row.failure);
    }
    QCOMPARE(failures, std::multiset<std::string>({"", "", "crash", "timeout", "wrong"}));
    QCOMPARE(report.failedTrials, 3);
    QVERIFY(!records.recordsOf(*product.tasks[0].kernel, 2).at(0).failed);
  }

  void theWholeModelIsTimedWithAndWithoutTheRecords() {
    options_.timeModel = true;
    options_.budget.trials = taskCount() + 16;
    int timings = 0;
    const TuneReport report = tune(model_, options_, {.onTiming = [&](bool on) { timings += on ? 1 : -1; }});
    QCOMPARE(timings, 0);
    QVERIFY(report.model.value().relativeError < 1e-4);
    const RunSummary run = listRuns(options_.database).at(0);
    QCOMPARE(run.defaultModelSeconds, report.model->defaultSeconds);
    QCOMPARE(run.tunedModelSeconds, report.model->tunedSeconds);
  }

  void aChampionThatLosesInsideTheModelIsWithdrawn() {
    const Task& heaviest = *std::ranges::max_element(model_.tasks, {}, &Task::flops);
    std::vector<TuningTask> tasks = {
        {heaviest.name, heaviest.kernel, 1, SearchSpace(deriveSketches(*heaviest.kernel, options_.target))}};
    TuningTask& task = tasks.front();
    RunLog log(options_.database, RunSettings{.target = options_.target.name(), .threads = 2});
    task.row = log.addTask(*task.kernel, task.name, 1);
    // Plain scalar loops, with a false claim to be twice as fast as the default.
    for (const Choice& choice :
         {Choice{task.space.guess(0)}, Choice{.stored = std::make_shared<Schedule>()}}) {
      const double time = choice.stored ? 0.5 : 1;
      const int64_t row = log.addTrial({.task = task.row,
                                        .schedule = toText(task.scheduleOf(choice)),
                                        .seconds = time,
                                        .relativeTime = time});
      task.trials.push_back({.choice = choice, .relativeTime = time, .row = row});
    }
    task.champion = 1;
    task.unitSeconds = 1;

    TimingWatch watch(1);
    ModelBench bench(model_, options_.target, options_.threads, watch, {});
    Budget budget;
    const ModelTiming timing = timeWholeModel(bench, bench.untuned(), tasks, log, budget, 0);
    QCOMPARE(timing.withdrawn, 1);
    QCOMPARE(timing.tunedSeconds, timing.defaultSeconds);
    const std::vector<ChosenSchedule> chosen = chooseSchedules(
        model_, {.target = options_.target, .tuningRecords = options_.database, .threads = 2});
    QCOMPARE(chosen.at(&heaviest - model_.tasks.data()).source, ScheduleSource::DefaultWon);
  }

  void aRunResumesWithItsOwnOptions() {
    options_.target = resolveTarget("x86-64-v2");
    options_.tasks = parseTaskList(model_, "1, " + model_.tasks[0].name);
    options_.measuring = {.number = 2, .repeat = 2, .cache = CacheState::Cold};
    options_.costModel = "lgb";
    options_.loss = Loss::Ranking;
    options_.budget.trials = 4;
    tune(model_, options_);

    options_ = optionsToResume(model_, options_.database);
    options_.worker = HONE_BIN_DIR "/hone-worker";
    QVERIFY(refusalOf([](TuneOptions& o) { o.threads = 1; }).contains("another --threads"));
    QVERIFY(refusalOf([](TuneOptions& o) { o.loss = Loss::Squared; }).contains("another --loss"));
    options_.budget.trials = 7;
    std::vector<int> numbers;
    const TuneReport report = tune(model_, options_, {.onTrial = [&](const TrialEvent& event) {
                                     numbers.push_back(event.trial);
                                     QVERIFY(event.task < 2);
                                   }});
    QCOMPARE(numbers, std::vector({5, 6, 7}));
    QCOMPARE(report.run, 1);
    QCOMPARE(listRuns(options_.database).at(0).options.at("trials"), "7");
    QVERIFY_THROWS_EXCEPTION(UserError, optionsToResume(productModel(), options_.database));
  }

  void tasksGoByNumberRangeOrName() {
    const auto nameAt = [&](size_t position) { return model_.tasks.at(position).name; };
    QCOMPARE(parseTaskList(model_, "0-1," + nameAt(3)), std::vector({nameAt(0), nameAt(1), nameAt(3)}));
    QCOMPARE(std::ssize(parseTaskList(model_, "1-")), taskCount() - 1);
    for (const char* wrong : {"", "2-1", "999", "0-999", "-1", "nothing"}) {
      QVERIFY_THROWS_EXCEPTION(UserError, parseTaskList(model_, wrong));
    }
  }

  void aPauseHoldsTheRunUntilItIsLifted() {
    options_.budget.trials = 3;
    PauseSwitch pause;
    std::atomic<bool> isPaused = false;
    std::jthread lifter;
    const auto pauseAfterTheFirst = [&](const TrialEvent& event) {
      QVERIFY(!isPaused);
      if (event.trial == 1) {
        isPaused = true;
        pause.setPaused(true);
        lifter = std::jthread([&] {
          QTest::qSleep(600);
          isPaused = false;
          pause.setPaused(false);
        });
      }
    };
    QCOMPARE(tune(model_, options_, {.onTrial = pauseAfterTheFirst}, {}, &pause).trials, 3);
  }

  void aStopAndATimeLimitEndARunNormally() {
    std::stop_source stop;
    QCOMPARE(
        tune(model_, options_, {.onTrial = [&](const TrialEvent&) { stop.request_stop(); }}, stop.get_token())
            .trials,
        1);
    options_.budget.trials.reset();
    options_.budget.seconds = 0.3;
    tune(model_, options_);

    const std::vector<RunSummary> runs = listRuns(options_.database);
    QCOMPARE(runs.size(), 2U);
    QCOMPARE(runs[0].state, "stopped");
    QCOMPARE(runs[0].trials, 1);
    QCOMPARE(runs[1].state, "finished");
  }

  void badOptionsAreRefusedBeforeAnythingIsWritten() {
    QVERIFY(refusalOf([](TuneOptions& o) {
              o.costModel = "oracle";
            }).endsWith("'oracle'; the choices are xgb, lgb, lstm, random"));
    QVERIFY(
        refusalOf([](TuneOptions& o) { o.search = "annealing"; }).contains("the choices are evolution, "));
    QVERIFY(refusalOf([](TuneOptions& o) { o.budget.trials = 0; }).contains("trials"));
    QVERIFY(refusalOf([](TuneOptions& o) { o.budget.seconds = -1; }).contains("--time"));
    QVERIFY(refusalOf([](TuneOptions& o) { o.budget.seconds = NAN; }).contains("--time"));
    QVERIFY(refusalOf([](TuneOptions& o) { o.threads = -1; }).contains("threads"));
    QVERIFY(refusalOf([](TuneOptions& o) { o.worker += "-absent"; }).contains("hone-worker-absent"));
    QVERIFY(refusalOf([](TuneOptions& o) { o.budget.earlyStopping = 0; }).contains("--early-stopping"));
    QVERIFY(refusalOf([](TuneOptions& o) { o.measuring.repeat = 0; }).contains("--repeat"));
    QVERIFY(refusalOf([](TuneOptions& o) { o.tasks = {"absent"}; }).contains("no task 'absent'"));
    QVERIFY(refusalOf([](TuneOptions& o) { o.tuningRecords = o.database; }).contains("records.db"));
    QVERIFY(refusalOf([](TuneOptions& o) { o.resume = 1; }).contains("records.db"));
    QVERIFY(refusalOf([&](TuneOptions& o) {
              o.templates[model_.tasks[0].name] = "schedule 1\nsplit nowhere x ?\n";
            }).contains("line 2"));
    QVERIFY(std::filesystem::is_empty(folder_->path()));
  }
};

QTEST_GUILESS_MAIN(TuneTest)
#include "tune_test.moc"
