#include <QAbstractItemModelTester>
#include <QTest>
#include <atomic>
#include <random>
#include <thread>

#include "driver/tune/runs.h"
#include "driver/tune/tune.h"
#include "studio/tuning_records.h"
#include "support/files.h"
#include "views/tuning/draw_gate.h"
#include "views/tuning/figures.h"
#include "views/tuning/run_csv.h"
#include "views/tuning/tables/budget_model.h"
#include "views/tuning/tables/runs_model.h"
#include "views/tuning/tables/summary_model.h"
#include "views/tuning/tables/trials_model.h"

namespace hone {
namespace {

// Two million operations, so 1 ms is 2 GFLOPS.
constexpr const char* kKernel = R"(kernel 1
input a: f32[100, 100]
weight b: f32[100, 100]
out[i: 100, j: 100] = sum(k: 100) a[i, k] * b[k, j]
)";

QString textAt(const QAbstractItemModel& model, int row, int column) {
  return model.index(row, column).data().toString();
}

bool holds(const std::vector<ChartPoint>& points, const ChartPoint& point) {
  return std::ranges::find(points, point) != points.end();
}

}  // namespace

class TuningDataTest : public QObject {
  Q_OBJECT

  TemporaryFolder folder_;
  std::filesystem::path database_ = folder_.path() / "runs.db";
  Model model_;

  RunSet read(const std::vector<int64_t>& runs) const { return readRunSet(database_, runs, model_); }

 private slots:
  void initTestCase() {
    QLocale::setDefault(QLocale::c());
    writeFile(folder_.path() / "product.hk", kKernel);
    model_ = openModel(folder_.path() / "product.hk");
    QCOMPARE(model_.tasks.at(0).flops, 2e6);
    storeRun(database_, model_, {.seed = 0, .finalRatio = 0.5});
    storeRun(database_, model_, {.seed = 1, .finalRatio = 0.25});
    storeRun(database_, model_, {.seed = 2, .finalRatio = 0.8});
    storeRun(database_, model_, {.costModel = "lgb", .finalRatio = 0.4});
  }

  void thinningKeepsOutliersAndEnds() {
    std::mt19937 random(1);
    std::uniform_real_distribution<double> value(0.2, 0.8);
    std::vector<ChartPoint> points;
    for (int i = 0; i < 50'000; ++i) {
      points.push_back({static_cast<double>(i), value(random), i});
    }
    points[31'234].y = 1;
    points[777].y = 0;
    const Viewport whole{0, 50'000, 0, 1, 800, 300};
    const std::vector<ChartPoint> dots = thinDots(points, whole, 4000);
    QVERIFY(dots.size() <= 4000 && dots.size() > 1000);
    QVERIFY(holds(dots, points[31'234]) && holds(dots, points[777]));

    const std::vector<ChartPoint> line = thinLine(points, whole);
    QVERIFY(line.size() <= 802);
    QVERIFY(std::ranges::is_sorted(line, {}, &ChartPoint::x));
    for (const int kept : {0, 777, 31'234, 49'999}) {
      QVERIFY(holds(line, points[kept]));
    }

    const Viewport close{100, 119, 0, 1, 800, 300};
    QCOMPARE(thinDots(points, close, 4000).size(), 20);
    QCOMPARE(thinLine(points, close).size(), 22);
    QVERIFY(thinLine({}, whole).empty());
  }

  void drawingAndTimingNeverOverlap() {
    DrawGate gate;
    gate.beginTiming({});
    QVERIFY(!gate.tryToBeginDrawing());
    QVERIFY(gate.endTiming());

    std::atomic<bool> drawn = false;
    bool drawnBeforeTiming = false;
    std::jthread tuner([&] {
      gate.beginTiming({});
      drawnBeforeTiming = drawn;
    });
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    drawn = true;
    gate.endDrawing();
    tuner.join();
    QVERIFY(drawnBeforeTiming);
    QVERIFY(!gate.endTiming());
  }

  void oneRunShowsEveryTrial() {
    const RunSet set = read({1});
    const Figures figures(set, {});
    const Figure throughput = figures.throughput();
    QCOMPARE(throughput.series.at(0).points.size(), 18);
    QCOMPARE(throughput.series[0].points.front().y, 2.0);
    QCOMPARE(throughput.series[0].points.back().y, 4.0);
    QCOMPARE(throughput.series.at(1).points, (std::vector<ChartPoint>{{8, 0, 7}, {18, 0, 17}}));
    QCOMPARE(throughput.series.at(2).points.back().x, 20.0);
    QCOMPARE(throughput.series[2].points.back().y, 4.0);
    QCOMPARE(Figures(set, {.byTime = true}).throughput().series[2].points.back().x, 10.0);

    QCOMPARE(figures.latency().series.at(0).points.back().y, 0.5);
    QCOMPARE(figures.modelError().series.at(0).points.back().y, 1.0);  // Scores rise with speed.
    QCOMPARE(figures.predictions().series.at(0).points.back().x, (1 - 0.5 * 9 / 19) / 0.5);
    QCOMPARE(figures.failures().categories.at(0), "Crash");
    QCOMPARE(figures.failures().series.at(0).points, (std::vector<ChartPoint>{{2, 0}}));
    QCOMPARE(figures.phases().series.at(5).points.at(0).x, 8.0);
    QCOMPARE(figures.features().categories, (QStringList{"register_pressure", "tail_waste"}));
    QCOMPARE(figures.features().series.at(0).points.at(0).x, 75.0);
  }

  void seedsMakeABand() {
    const RunSet set = read({1, 2, 3, 4});
    const Figure figure = Figures(set, {}).throughput();
    QCOMPARE(figure.series.size(), 2);
    QCOMPARE(figure.series[0].points.back().y, 4.0);
    QCOMPARE(figure.series[0].low.back().y, 2.5);
    QCOMPARE(figure.series[0].high.back().y, 8.0);
    QCOMPARE(figure.series[1].points.back().y, 5.0);
    QVERIFY(figure.series[1].low.empty());
    QCOMPARE(Figures(set, {.groupSeeds = false}).throughput().series.size(), 4);
  }

  void aLiveRunCarriesOnFromItsRecords() {
    RunSet set = read({1});
    set.add({.trial = 21,
             .taskRow = set.first().tasks[0].task,
             .row = {.schedule = "text"},
             .elapsedSeconds = 11,
             .gflops = 5,
             .taskBestGflops = 5,
             .modelSeconds = 4e-4,
             .modelGflops = 5});
    QCOMPARE(set.first().tasks.size(), 1);
    QCOMPARE(set.first().summary.trials, 21);
    QCOMPARE(*set.first().defaultSeconds, 1e-3);
    const Figure figure = Figures(set, {.task = 0}).throughput();
    QCOMPARE(figure.series.at(0).points.back(), (ChartPoint{21, 5, 20}));
    QCOMPARE(figure.series.at(2).points.back().y, 5.0);
  }

  void tablesAreSound() {
    RunsModel runs;
    BudgetModel budget;
    TrialsModel trials;
    SummaryModel summary;
    for (QAbstractItemModel* model :
         std::initializer_list<QAbstractItemModel*>{&runs, &budget, &trials, &summary}) {
      new QAbstractItemModelTester(model, model);
    }
    runs.setRuns(listRuns(database_));
    runs.update({.id = 9, .isLive = true});
    QCOMPARE(textAt(runs, 0, RunsModel::State), "Running");
    QCOMPARE(textAt(runs, 1, RunsModel::Name), "lgb, seed 0");

    const auto one = std::make_shared<RunSet>(read({1}));
    budget.setRuns(*one);
    QCOMPARE(textAt(budget, 1, BudgetModel::Trials), "20");
    QCOMPARE(textAt(budget, 1, BudgetModel::Gain), "2.00×");
    trials.setTrials(one, std::nullopt);
    trials.sort(TrialsModel::Result, Qt::DescendingOrder);
    QCOMPARE(textAt(trials, 0, TrialsModel::Result), "4.0");
    QCOMPARE(textAt(trials, 19, TrialsModel::Result), "Crash");
    one->add({.trial = 21, .taskRow = one->first().tasks[0].task, .gflops = 1});
    trials.setTrials(one, std::nullopt);
    QCOMPARE(trials.trialAt(20), 20);

    summary.setComparison(read({1, 2, 3, 4}).comparison);
    QCOMPARE(textAt(summary, 0, SummaryModel::Runs), "3");
    QCOMPARE(textAt(summary, 0, SummaryModel::Latency), "500 µs");
    QCOMPARE(textAt(summary, 1, SummaryModel::TrialsToNearBest), "never");
  }

  void csvKeepsTextAsText() {
    renameRun(database_, 4, "=1+1, fast");
    const QStringList lines = QString::fromStdString(trialsAsCsv(read({4}))).trimmed().split('\n');
    QCOMPARE(lines.size(), 21);
    QVERIFY2(lines[8].startsWith("4,\"'=1+1, fast\",lgb,0,8,"), qPrintable(lines[8]));
    QVERIFY2(lines[8].trimmed().endsWith(",8,4,,,,crash,\"signal 11, \"\"made up\"\"\""),
             qPrintable(lines[8]));
    const QString summary = QString::fromStdString(summaryAsCsv(read({1, 2, 3})));
    QVERIFY2(summary.contains(",3,0.0005,0.00025,0.0008,10,10,10,"), qPrintable(summary));
  }
};

}  // namespace hone

QTEST_GUILESS_MAIN(hone::TuningDataTest)
#include "tuning_data_test.moc"
