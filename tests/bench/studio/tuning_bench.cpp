// Does the window stay responsive while it plots and tunes, and does its drawing disturb the timings?

#include <QComboBox>
#include <QTest>
#include <QTreeView>
#include <algorithm>
#include <array>
#include <map>

#include "bench/studio/harness.h"
#include "driver/tune/runs.h"
#include "driver/tune/tune.h"
#include "studio/tuning_records.h"
#include "support/files.h"
#include "views/common/text.h"
#include "views/tuning/chart/chart.h"
#include "views/tuning/tuning_workspace.h"

namespace hone {
namespace {

constexpr double kStallGoal = 100;
constexpr int kPlottedTrials = 50'000;
constexpr int kTuningSeconds = 30;
constexpr int kTimedSchedules = 60;
constexpr int kTurns = 4;

constexpr const char* kProduct = R"(kernel 1
input a: f32[384, 384]
weight b: f32[384, 384]
out[i: 384, j: 384] = sum(k: 384) a[i, k] * b[k, j]
)";

// Seldom wakes, since waking would be a disturbance of its own.
void sleepUntil(const std::function<bool()>& condition) {
  while (!condition()) {
    spinFor(250);
  }
}

void openForTuning(StudioUser& user, const QString& file) {
  user.open(file);
  user.press(Qt::Key_3, Qt::ControlModifier);
  spinFor(500);
}

void plotManyTrials() {
  StudioUser user;
  openForTuning(user, HONE_SAMPLE_MODEL);
  const Model& model = *user.document().model();
  const TemporaryFolder folder;
  const auto perTask = static_cast<int>((kPlottedTrials + model.tasks.size() - 1) / model.tasks.size());
  storeRun(folder.path() / "many.db", model, {.trialsPerTask = perTask, .scatter = 3});
  const auto* workspace = user.find<TuningWorkspace>();

  const StallMeter meter;
  user.document().setRecordsFile(pathText(folder.path() / "many.db"));
  spinUntil("the trials are shown", [&] { return workspace->shownRuns().trials.size() >= kPlottedTrials; });
  const auto act = [](const std::function<void()>& action) {
    spinFor(100);
    action();
    spinFor(100);
  };
  act([&] { user.chooseItem("axis", 1); });
  act([&] { user.clickRow("budget", 1); });
  act([&] { user.clickRow("budget", 0); });
  act([&] { user.window().resize(user.window().size() - QSize(40, 20)); });
  for (Dock* dock : workspace->docks()) {
    act([dock] { dock->reveal(); });
  }
  act([&] { user.find<QTreeView>("trialList")->sortByColumn(TrialsModel::Result, Qt::DescendingOrder); });
  QWidget* canvas = user.find<Chart>("throughputChart")->findChild<QWidget*>();
  const QPoint middle = canvas->rect().center();
  QTest::mousePress(canvas, Qt::LeftButton, {}, middle);
  for (int step = 1; step <= 10; ++step) {
    act([&] { QTest::mouseMove(canvas, middle + QPoint(10 * step, 0)); });
  }
  QTest::mouseRelease(canvas, Qt::LeftButton, {}, middle + QPoint(100, 0));
  reportAtMost("Longest stall with 50,000 trials plotted", meter.longestMilliseconds(), kStallGoal, "ms");
}

void tuneLargeNetwork() {
  StudioUser user;
  openForTuning(user, networkFile("vgg16"));
  user.type("seconds", QString::number(kTuningSeconds));
  const StallMeter meter;
  user.click("startTuningButton");
  sleepUntil([&] { return !user.document().jobs().isTiming(); });
  spinFor(1000);
  expect(!user.find<TuningWorkspace>()->shownRuns().trials.empty(), "VGG-16 was tuned");
  reportAtMost("Longest stall while tuning VGG-16", meter.longestMilliseconds(), kStallGoal, "ms");
}

double medianOf(std::vector<double> values) {
  expect(!values.empty(), "the runs share schedules");
  std::ranges::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

// A seeded random search tries the same schedules each time. Each turn times them with the window idle, with
// it drawing, and with it idle again; the two idle runs show what the machine's noise alone does.
void measureDisturbance() {
  const TemporaryFolder folder;
  writeFile(folder.path() / "product.hk", kProduct);
  StudioUser user;
  openForTuning(user, pathText(folder.path() / "product.hk"));
  user.type("trials", QString::number(kTimedSchedules));
  user.click("moreSettings");
  user.chooseItem("search", user.find<QComboBox>("search")->findData("random"));
  user.click("timeModel");

  const Document& document = user.document();
  const TuneOptions options{.target = document.target(),
                            .database = folder.path() / "idle.db",
                            .worker = document.worker(),
                            .budget = {.trials = kTimedSchedules},
                            .search = "random",
                            .timeModel = false};
  enum Condition { Idle, Drawing, IdleAgain };
  std::map<std::string, std::array<std::vector<double>, 3>> seconds;  // By schedule and condition.
  std::array<std::vector<double>, 3> wallSeconds;
  for (int turn = 0; turn < kTurns; ++turn) {
    for (const Condition condition : {Idle, Drawing, IdleAgain}) {
      if (condition == Drawing) {
        user.click("startTuningButton");
        sleepUntil([&] { return !document.jobs().isTiming(); });
        spinFor(1000);
      } else {
        tune(*document.model(), options);
      }
      const TuningRecords records(condition == Drawing ? toPath(document.recordsFile()) : options.database);
      const RunSummary run = records.runs().back();
      wallSeconds[condition].push_back(run.seconds);
      for (const TrialRow& trial : records.trials(run.id)) {
        if (trial.seconds) {
          seconds[trial.schedule][condition].push_back(*trial.seconds);
        }
      }
    }
  }

  std::erase_if(seconds, [](const auto& entry) {
    return std::ranges::any_of(entry.second, &std::vector<double>::empty);
  });
  const auto percentOverIdle = [&](Condition condition) {
    std::vector<double> ratios;
    for (const auto& [schedule, times] : seconds) {
      ratios.push_back(medianOf(times[condition]) / medianOf(times[Idle]));
    }
    return 100 * (medianOf(ratios) - 1);
  };
  reportFigure(QString("Change in %1 schedules' times with the window drawing").arg(seconds.size()),
               percentOverIdle(Drawing), "%");
  reportFigure("The same between runs without it", percentOverIdle(IdleAgain), "%");
  reportFigure("Change in a run's length with the window drawing",
               100 * (medianOf(wallSeconds[Drawing]) / medianOf(wallSeconds[Idle]) - 1), "%");
}

}  // namespace
}  // namespace hone

int main(int argc, char** argv) {
  return hone::runBenchmark(argc, argv, [] {
    hone::plotManyTrials();
    hone::tuneLargeNetwork();
    hone::measureDisturbance();
  });
}
