#include <malloc.h>

#include <QTest>
#include <set>

#include "search/experiment.h"
#include "search/task_scheduler.h"

using namespace hone;

namespace {

std::vector<TuningTask> measuredTasks(size_t count) {
  std::vector<TuningTask> tasks(count, splitTask(2));
  for (TuningTask& task : tasks) {
    task.trials = {{.relativeTime = 1}};
    task.champion = 0;
    task.unitSeconds = 1;
    task.history = {1, 1, 1};
  }
  return tasks;
}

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
    experiment.onTrial = [&](size_t, const TrialRow&) {
      if (++trials == 17) {
        experiment.stop.request_stop();
      }
    };
    experiment.run(1000);
    QCOMPARE(experiment.rows.size(), 17U);
    QCOMPARE(experiment.record(),
             experiment.tasks[0].trials.at(*experiment.tasks[0].champion).choice.point.decisions);
  }

  void timeGoesToHeavyAndImprovingTasks() {
    std::vector<TuningTask> tasks = measuredTasks(2);
    tasks[1].weight = 2;
    QCOMPARE(pickTask(tasks), 1U);
    tasks[0].history = {4, 2, 1};
    QCOMPARE(pickTask(tasks), 0U);
    tasks[0].isExhausted = true;
    QCOMPARE(pickTask(tasks), 1U);
    tasks[1].isExhausted = true;
    QVERIFY(!pickTask(tasks));
  }

  void aTaskFarBehindItsPeersGoesFirstButNotForever() {
    std::vector<TuningTask> tasks = measuredTasks(2);
    tasks[0].weight = 15;
    tasks[1].unitSeconds = 10;
    QCOMPARE(pickTask(tasks), 1U);
    tasks[1].history.assign(9, 1);
    QCOMPARE(pickTask(tasks), 0U);
  }

  void aTaskAtItsLimitIsLeftForOneThatIsNot() {
    std::vector<TuningTask> tasks = measuredTasks(2);
    tasks[0].weight = 10;
    QCOMPARE(pickTask(tasks), 0U);
    QVERIFY(!prospectsOf(tasks).largestShare);
    tasks[0].leastSeconds = 0.98;
    tasks[1].leastSeconds = 0.5;
    QCOMPARE(pickTask(tasks), 1U);
    QCOMPARE(prospectsOf(tasks).largestShare.value(), (10 * 0.02 + 0.5) / 11);
    tasks[0].leastSeconds = 3;  // It cannot be right.
    QCOMPARE(pickTask(tasks), 0U);
  }

  void withNoBudgetARunStopsOnceItGainsNoMore() {
    Experiment experiment{{splitTask(32)}};
    experiment.stopsWhenLittleIsLeft = true;
    experiment.run(100'000);
    QVERIFY(experiment.rows.size() < 600);
    QVERIFY(bowl(experiment.record()) < 1.11);
    QVERIFY(prospectsOf(experiment.tasks).expectedShare < 0.01);
  }

  void descentEndsAtALocalOptimum() {
    Experiment experiment{{splitTask(32)}};
    experiment.costModel = "random";
    experiment.run(500);
    QCOMPARE(experiment.record(), Decisions({9, 20, 14}));
    QVERIFY(std::ranges::count(experiment.rows, "descent", &TrialRow::origin) > 0 ||
            experiment.tasks[0].trialsAtLastGain < 425);

    TuningTask task = measuredTasks(1).front();
    task.trials[0].choice.point = task.space.guess(0);
    Random random(0);
    const Target target;
    Round round(task, {target, 1, nullptr, random}, 1);
    std::set<Decisions> steps;
    for (const Candidate& step : proposeByDescent(round, 16)) {
      steps.insert(step.choice.point.decisions);
    }
    QCOMPARE(steps, std::set<Decisions>({{2, 1, 1}, {1, 2, 1}, {1, 1, 2}}));
  }

  void earlyStoppingCountsFromTheLastGain() {
    Experiment flat{{splitTask(32)}};
    flat.machine.timeOf = [](const Decisions&) { return 1; };
    flat.earlyStopping = 21;
    flat.run(1000);
    QCOMPARE(flat.rows.size(), 22U);

    Experiment gaining{{splitTask(32)}};
    gaining.earlyStopping = 21;
    gaining.run(1000);
    QVERIFY(gaining.tasks[0].trialsAtLastGain > 1);
    QCOMPARE(gaining.rows.size(), gaining.tasks[0].trialsAtLastGain + 21);
  }

  void aResumedRunKeepsItsChampionAndRepeatsNothing() {
    Experiment experiment{{splitTask(5)}};
    experiment.run(40);
    const std::vector<TrialRow> before = experiment.rows;
    const Decisions champion = experiment.record();

    experiment.resumed = 1;
    experiment.tasks = {splitTask(5)};
    experiment.run(40);
    QCOMPARE(experiment.rows, before);
    QCOMPARE(bowl(experiment.record()), bowl(champion));

    experiment.tasks = {splitTask(5)};
    experiment.experience = {};
    experiment.run(1000);
    std::set<std::string> schedules;
    for (const TrialRow& row : experiment.rows) {
      schedules.insert(row.schedule);
      QCOMPARE(row.relativeTime.value(), bowl(factorsOf(parseSchedule(row.schedule))) / bowl({1, 1, 1}));
    }
    QCOMPARE(experiment.rows.size(), 125U);
    QCOMPARE(schedules.size(), 125U);
    QVERIFY(experiment.rows.at(40).predicted);
    QCOMPARE(experiment.record(), Decisions({5, 5, 5}));
  }

  void aResumedRunBreedsLittleUntilItKnowsWhatThatCosts() {
    TuningTask task = splitTask(2);
    Random random(0);
    const Target target;
    QCOMPARE(Round(task, {target, 1, nullptr, random}, 0).affordableAdmissions(), 0.0);
  }

  void earlierRecordsAreAStartForTheSameAndSimilarKernels() {
    Experiment earlier{{splitTask(32)}};
    earlier.run(100);

    // The same kernel, in a space that no longer holds the record.
    Experiment same{{splitTask(2)}};
    inheritRecords(same.tasks, TuningRecords(earlier.file), Target(), 1, same.experience);
    same.run(3);
    QCOMPARE(same.rows.at(1).origin, "record");
    QVERIFY(same.rows.at(2).predicted);
    QCOMPARE(same.record(), earlier.record());

    Experiment similar{{splitTask(32, 48)}};
    inheritRecords(similar.tasks, TuningRecords(earlier.file), Target(), 1, similar.experience);
    similar.run(2);
    QCOMPARE(similar.rows.at(1).origin, "similar");
    QCOMPARE(similar.record(), earlier.record());
  }

  // Evolution with random scores keeps features and a population, but spends no time on training.
  void memoryIsFlatOverTenThousandTrials() {
    Experiment experiment{{splitTask(64)}};
    experiment.costModel = "random";
    std::vector<double> heapBytes;
    experiment.onTrial = [&, trials = 0](size_t, const TrialRow&) mutable {
      if (++trials % 2500 == 0) {
        const auto heap = mallinfo2();
        heapBytes.push_back(static_cast<double>(heap.uordblks + heap.hblkhd));
      }
    };
    experiment.run(10'000);
    QCOMPARE(heapBytes.size(), 4U);
    // What remains is a key and the decisions of each trial, and SQLite's page cache filling.
    QCOMPARE_LT(heapBytes.back() - heapBytes.front(), 4e6);
  }
};

QTEST_GUILESS_MAIN(SearchTest)
#include "search_test.moc"
