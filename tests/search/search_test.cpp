#include <fmt/core.h>

#include <QTest>
#include <cmath>
#include <numeric>
#include <set>

#include "kernel/text.h"
#include "search/task_scheduler.h"
#include "search/tuner.h"
#include "store/records.h"
#include "support/files.h"

using namespace hone;

namespace {

// Knob `x` splits the first axis, `y` the second and `z` the third. The guess is 1, 1, 1.
TuningTask splitTask(int choicesPerKnob, int length = 64) {
  std::vector<int64_t> choices(choicesPerKnob);
  std::iota(choices.begin(), choices.end(), 1);
  const auto instantiate = [](const Decisions& decisions) {
    return parseSchedule(fmt::format("schedule 1\nsplit out x {}\nsplit out y {}\nsplit out z {}\n",
                                     decisions[0], decisions[1], decisions[2]));
  };
  const Sketch sketch{"split", {{"x", choices}, {"y", choices}, {"z", choices}}, {1, 1, 1}, instantiate};
  const std::string text = fmt::format(
      "kernel 1\ninput a: f32[64, 64, {0}]\nout[x: 64, y: 64, z: {0}] = a[x, y, z] * 2.0\n", length);
  return {
      .name = "scale", .kernel = std::make_shared<Kernel>(parseKernel(text)), .space = SearchSpace({sketch})};
}

Decisions factorsOf(const Schedule& schedule) {
  Decisions factors;
  for (const Step& step : schedule.steps) {
    factors.push_back(std::stoll(step.operands.back()));
  }
  return factors;
}

// 1 at factors 9, 20 and 14, and more away from them.
double bowl(const Decisions& factors) {
  return 1 + 0.05 * static_cast<double>(std::abs(factors[0] - 9) + std::abs(factors[1] - 20) +
                                        std::abs(factors[2] - 14));
}

// A machine whose timings, in microseconds, are a given function of the split factors.
class ImaginedMachine : public Measurer {
 public:
  std::function<double(const Decisions&)> timeOf = bowl;
  std::function<std::string(const Decisions&)> failureOf = [](const Decisions&) { return ""; };
  double slowdownPerCall = 1;

  Measurement build(const Kernel&, const Schedule&) override { return {}; }
  Measurement check(const Kernel&, const Schedule& schedule, std::optional<double>) override {
    return {.failure = failureOf(factorsOf(schedule)), .seconds = {1e-6}};
  }
  Measurement time(const Kernel&, std::span<const Schedule> schedules, const TimingEffort&, double) override {
    slowness_ *= slowdownPerCall;
    Measurement result;
    for (const Schedule& schedule : schedules) {
      result.seconds.push_back(timeOf(factorsOf(schedule)) * slowness_ * 1e-6);
    }
    return result;
  }

 private:
  double slowness_ = 1;
};

struct Experiment {
  void run(int trials, const char* search = "evolution", uint64_t seed = 0) {
    RunLog log(file, {.target = Target().name()});
    const std::unique_ptr<CostModel> model = makeCostModel({"lgb", seed});
    tuneTasks(tasks, {Target(), 1, seed, strategyNamed(search), *model, machine, log, onTrial},
              {.trials = trials, .stop = stop.get_token()});
    rows = TuningRecords(file).trials(log.run());
  }
  Decisions record() const {
    return factorsOf(TuningRecords(file).bestSchedule(*tasks[0].kernel, Target(), 1).value());
  }

  std::vector<TuningTask> tasks;
  ImaginedMachine machine;
  std::function<void(size_t)> onTrial;
  std::stop_source stop;
  TemporaryFolder folder = TemporaryFolder();
  std::filesystem::path file = folder.path() / "records.db";
  std::vector<TrialRow> rows;
};

}  // namespace

class SearchTest : public QObject {
  Q_OBJECT

 private slots:
  void mutationStaysInTheSpaceAndMostlyNearby() {
    const SearchSpace space = splitTask(20).space;
    Random random(0);
    int nearby = 0;
    for (int i = 0; i < 1000; ++i) {
      const Point parent = space.sample(random);
      const Decisions child = space.mutate(parent, random).decisions;
      int64_t distance = 0;
      for (size_t knob = 0; knob < 3; ++knob) {
        QVERIFY(child[knob] >= 1 && child[knob] <= 20);
        distance += std::abs(child[knob] - parent.decisions[knob]);
      }
      QVERIFY(distance > 0);
      nearby += distance <= 2 ? 1 : 0;
    }
    QVERIFY(nearby > 500 && nearby < 900);
  }

  void evolutionBeatsRandomSearch() {
    double guidedExcess = 0;
    double blindExcess = 0;
    for (uint64_t seed = 0; seed < 3; ++seed) {
      Experiment guided{{splitTask(32)}};
      guided.run(150, "evolution", seed);
      guidedExcess += bowl(guided.record()) - 1;
      Experiment blind{{splitTask(32)}};
      blind.run(150, "random", seed);
      blindExcess += bowl(blind.record()) - 1;
    }
    QVERIFY(guidedExcess < blindExcess / 2);
  }

  void trialsAreDistinctAndScoredBeforehand() {
    Experiment guided{{splitTask(5)}};
    guided.run(60);
    std::set<std::string> schedules;
    for (const TrialRow& row : guided.rows) {
      schedules.insert(row.schedule);
    }
    QCOMPARE(schedules.size(), 60U);
    QVERIFY(!guided.rows.front().predicted);
    QVERIFY(guided.rows.back().predicted);
  }

  void defaultsComeFirstThenGuesses() {
    Experiment experiment{{splitTask(4), splitTask(4, 32)}};
    const auto fixed = [](const char* text) { return [=](const Decisions&) { return parseSchedule(text); }; };
    experiment.tasks[0].space =
        SearchSpace({{"first", {}, {}, fixed("schedule 1\nsplit out x 2\nsplit out y 2\nsplit out z 2\n")},
                     {"illegal", {}, {}, fixed("schedule 1\nsplit out nowhere 2\n")},
                     {"second", {}, {}, fixed("schedule 1\nsplit out x 3\nsplit out y 3\nsplit out z 3\n")}});
    experiment.run(3);
    std::string order;
    for (const TrialRow& row : experiment.rows) {
      order += row.sketch + " " + row.origin + "; ";
    }
    QCOMPARE(order, "first default; split default; second guess; ");
    QCOMPARE(TuningRecords(experiment.file).rounds(1).at(2).refused, 1);
  }

  void aSmallSpaceIsExhaustedDespiteDrift() {
    Experiment experiment{{splitTask(3)}};
    experiment.machine.slowdownPerCall = 1.3;
    experiment.run(1000);
    QCOMPARE(experiment.rows.size(), 27U);
    QCOMPARE(experiment.record(), Decisions({3, 3, 3}));
    for (const TrialRow& row : experiment.rows) {
      QCOMPARE(row.relativeTime.value(), bowl(factorsOf(parseSchedule(row.schedule))) / bowl({1, 1, 1}));
    }
  }

  void luckyFirstTimingsDoNotBeatTheDefault() {
    Experiment experiment{{splitTask(3)}};
    std::set<Decisions> timed;
    experiment.machine.timeOf = [&](const Decisions& factors) {
      return factors == Decisions{1, 1, 1} ? 1 : timed.insert(factors).second ? 0.5 : 1.1;
    };
    experiment.run(20);
    QCOMPARE(experiment.record(), Decisions({1, 1, 1}));
  }

  void aScheduleThatEverFailsIsNotChosen() {
    Experiment experiment{{splitTask(3)}};
    int flakyChecks = 0;
    experiment.machine.failureOf = [&](const Decisions& factors) {
      const bool flakes = factors == Decisions{2, 3, 3} && ++flakyChecks > 2;
      return factors[0] == 3 ? "crash" : flakes ? "wrong" : "";
    };
    experiment.run(1000);
    QCOMPARE(std::ranges::count(experiment.rows, "crash", &TrialRow::failure), 9);
    QCOMPARE(std::ranges::count(experiment.rows, "wrong", &TrialRow::failure), 1);
    QCOMPARE(bowl(experiment.record()), bowl({1, 3, 3}));
  }

  void aTaskWhereNothingWorksIsGivenUp() {
    Experiment experiment{{splitTask(32)}};
    experiment.machine.failureOf = [](const Decisions&) { return "error"; };
    experiment.run(1000);
    QVERIFY(experiment.rows.size() < 40);
    QVERIFY(!experiment.tasks[0].champion);
  }

  void aStopKeepsEveryFinishedTrial() {
    Experiment experiment{{splitTask(32)}};
    int trials = 0;
    experiment.onTrial = [&](size_t) {
      if (++trials == 17) {
        experiment.stop.request_stop();
      }
    };
    experiment.run(1000);
    QCOMPARE(experiment.rows.size(), 17U);
    QCOMPARE(TuningRecords(experiment.file).runs().at(0).state, "stopped");
    QCOMPARE(experiment.record(),
             experiment.tasks[0].trials.at(*experiment.tasks[0].champion).candidate.point.decisions);
  }

  void timeGoesToHeavyAndImprovingTasks() {
    std::vector<TuningTask> tasks(2, splitTask(2));
    for (TuningTask& task : tasks) {
      task.champion = 0;
      task.championSeconds = 1;
      task.history = {1, 1, 1};
    }
    tasks[1].weight = 2;
    QCOMPARE(pickTask(tasks), 1U);
    tasks[0].history = {1, 0.7, 0.4};
    QCOMPARE(pickTask(tasks), 0U);
    tasks[0].isExhausted = true;
    QCOMPARE(pickTask(tasks), 1U);
    tasks[1].isExhausted = true;
    QVERIFY(!pickTask(tasks));
  }
};

QTEST_GUILESS_MAIN(SearchTest)
#include "search_test.moc"
