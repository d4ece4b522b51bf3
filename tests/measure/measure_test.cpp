#include <unistd.h>

#include <QTest>
#include <cmath>
#include <set>

#include "codegen/targets.h"
#include "kernel/evaluate.h"
#include "kernel/symbols.h"
#include "kernel/text.h"
#include "measure/output_check.h"
#include "measure/recent_cache.h"
#include "measure/timing.h"
#include "measure/weight_ring.h"
#include "measure/worker_measurer.h"
#include "sketch/sketch.h"
#include "support/error.h"
#include "support/files.h"
#include "support/progress.h"

using namespace hone;

namespace {

const char* const kWorker = HONE_BIN_DIR "/hone-worker";

Kernel productKernel() {
  return parseKernel(
      "kernel 1\ninput a: f32[37, 50]\nweight b: f32[50, 41]\n"
      "out[i: 37, j: 41] = sum(k: 50) a[i, k] * b[k, j]\n");
}

std::vector<Tensor> argumentsOf(const Kernel& kernel) {
  return {Tensor::random(kernel.parameters[0].type, 1), Tensor::random(kernel.parameters[1].type, 2)};
}

// Behaves as each schedule's verb tells it to, and otherwise answers with its process id as the time.
std::filesystem::path writeStandIn(const TemporaryFolder& folder) {
  const std::filesystem::path script = folder.path() / "worker";
  writeFile(script, R"(#!/bin/sh
ulimit -c 0
while read -r request; do
  case "$request" in
    *crash*) kill -SEGV $$ ;;
    *quit*) exit 3 ;;
    *hang*) sleep 1000 ;;
    *babble*) echo 'not JSON' ;;
    *wrong*) echo '{"version":2,"wasDisturbed":false,"failure":"wrong","detail":"element 0","seconds":[]}' ;;
    *) echo '{"version":2,"wasDisturbed":false,"failure":"","detail":"","seconds":['$$']}' ;;
  esac
done
)");
  std::filesystem::permissions(script, std::filesystem::perms::owner_all);
  return script;
}

Schedule saying(const char* verb) { return {{{verb, {}}}}; }

pid_t standInId(WorkerMeasurer& measurer) {
  return static_cast<pid_t>(measurer.check(productKernel(), {}, std::nullopt).seconds.at(0));
}

}  // namespace

class MeasureTest : public QObject {
  Q_OBJECT

 private slots:
  void theWorkerBuildsChecksAndTimes() {
    const Kernel kernel = productKernel();
    const Target target = resolveTarget("host");
    WorkerMeasurer measurer(kWorker, {target, 2, 1 << 20});
    const std::vector<Schedule> schedules = {defaultSchedule(kernel, target), {}};
    measurer.buildAhead(kernel, std::array{schedules[0], saying("nonsense"), schedules[1]});
    for (const Schedule& schedule : schedules) {
      QCOMPARE(QString::fromStdString(measurer.build(kernel, schedule).detail), "");
      const Measurement checked = measurer.check(kernel, schedule, std::nullopt);
      QCOMPARE(QString::fromStdString(checked.detail), "");
      QCOMPARE(checked.seconds.size(), 1U);
    }
    const Measurement timed = measurer.time(kernel, schedules, {.minPasses = 3, .maxPasses = 3}, 1e-3);
    QCOMPARE(QString::fromStdString(timed.detail), "");
    QCOMPARE(timed.seconds.size(), 2U);

    const Measurement illegal = measurer.build(kernel, {{{"vectorize", {"out", "nowhere"}}}});
    QCOMPARE(illegal.failure, kErrorFailure);
    QVERIFY2(illegal.detail.find("nowhere") != std::string::npos, illegal.detail.c_str());
  }

  void aKernelWithSymbolsIsBuiltForEverySizeAndRunAtItsEstimates() {
    const Kernel kernel = parseKernel(
        "kernel 3\nestimate $0: 1\nestimate $1: 37\ninput a: f32[$0, $1 + 1]\n"
        "twice[n: $0, y: $1 + 1] = a[n, y] * 2.0\nout[n: $0, y: $1] = twice[n, y] + twice[n, y + 1]\n");
    WorkerMeasurer measurer(kWorker, {resolveTarget("host"), 1, 1 << 20});
    const std::vector<Schedule> schedules = {parseSchedule("schedule 1\nvectorize out y\n"), {}};
    for (const Schedule& schedule : schedules) {
      QCOMPARE(measurer.check(kernel, schedule, std::nullopt).detail.c_str(), "");
    }
    QCOMPARE(measurer.time(kernel, schedules, {}, 1e-3).seconds.size(), 2U);

    const Schedule forOneImage =
        parseSchedule("schedule 1\nreorder out y n\ncompute_at twice out y\nfold_storage twice y\n");
    QVERIFY(!measurer.build(bindSymbols(kernel), forOneImage).failed());
    QCOMPARE(measurer.build(kernel, forOneImage).failure, kErrorFailure);
  }

  void aMissingWorkerIsAUserError() {
    const TemporaryFolder folder;
    QVERIFY_THROWS_EXCEPTION(UserError, WorkerMeasurer(folder.path() / "absent", {}));
  }

  void aBadCandidateCostsOnlyItsWorker_data() {
    QTest::addColumn<QByteArray>("verb");
    QTest::addColumn<QString>("failure");
    QTest::addColumn<QString>("detail");
    QTest::newRow("crash") << QByteArray("crash") << "crash" << "signal 11";
    QTest::newRow("quit") << QByteArray("quit") << "crash" << "status 3";
    QTest::newRow("hang") << QByteArray("hang") << "timeout" << "still running";
    QTest::newRow("wrong") << QByteArray("wrong") << "wrong" << "element 0";
  }

  void aBadCandidateCostsOnlyItsWorker() {
    QFETCH(QByteArray, verb);
    const TemporaryFolder folder;
    WorkerMeasurer measurer(writeStandIn(folder), {});
    const pid_t first = standInId(measurer);
    QCOMPARE(standInId(measurer), first);
    QCOMPARE(getpgid(first), first);

    const Measurement result = measurer.check(productKernel(), saying(verb), 1e-3);
    QTEST(QString::fromStdString(result.failure), "failure");
    QFETCH(QString, detail);
    QVERIFY2(QString::fromStdString(result.detail).contains(detail), result.detail.c_str());
    QCOMPARE(getpgid(first), -1);
    QVERIFY(standInId(measurer) != first);
  }

  void aMalformedAnswerIsAFaultInHone() {
    const TemporaryFolder folder;
    WorkerMeasurer measurer(writeStandIn(folder), {});
    QVERIFY_THROWS_EXCEPTION(InternalError, measurer.build(productKernel(), saying("babble")));
  }

  void aStopInterruptsAHangingCandidate() {
    const TemporaryFolder folder;
    int asked = 0;
    WorkerMeasurer measurer(writeStandIn(folder), {}, [&] { return ++asked == 4; });
    QVERIFY_THROWS_EXCEPTION(Cancelled, measurer.check(productKernel(), saying("hang"), std::nullopt));
    QVERIFY(standInId(measurer) > 0);
  }

  void theCheckFindsAnyOneWrongElement() {
    const Kernel kernel = productKernel();
    const std::vector<Tensor> arguments = argumentsOf(kernel);
    const Tensor output = evaluate(kernel, arguments);
    const std::span<float> values = output.values<float>();
    OutputCheck check(kernel, arguments);
    const auto isFoundWith = [&](size_t element, float value) {
      const float right = std::exchange(values[element], value);
      const bool found = check.findFault(output).has_value();
      values[element] = right;
      return found;
    };

    for (size_t corner : {0, 40, 36 * 41, 37 * 41 - 1}) {
      QVERIFY(isFoundWith(corner, values[corner] + 0.05F));
    }
    QVERIFY(!isFoundWith(0, values[0] + 1e-4F));
    for (size_t element = 0; element < values.size(); ++element) {
      QVERIFY(isFoundWith(element, element % 2 == 0 ? values[element] + 0.05F : NAN));
    }
  }

  void theCheckFindsAnUnwrittenElementInTheFirstOutput() {
    const Kernel kernel = productKernel();
    const std::vector<Tensor> arguments = argumentsOf(kernel);
    const Tensor right = evaluate(kernel, arguments);
    const Tensor output(right.type());
    OutputCheck::poison(output);
    for (size_t i = 0; i < right.values<float>().size(); ++i) {
      if (i != 700) {
        output.values<float>()[i] = right.values<float>()[i];
      }
    }
    QVERIFY(OutputCheck(kernel, arguments)
                .findFault(output)
                .value_or("")
                .starts_with("element 700 was not written"));
  }

  void theCheckAllowsFloat16AFewStepsAndNoMore() {
    const Kernel kernel =
        parseKernel("kernel 1\ninput a: f32[601]\ninput b: f32[]\nout[i: 601] = f16(a[i] + b[] + 3.0)\n");
    const std::vector<Tensor> arguments = argumentsOf(kernel);
    const Tensor output = evaluate(kernel, arguments);
    OutputCheck check(kernel, arguments);
    QVERIFY(!check.findFault(output));
    for (uint16_t& bits : output.values<uint16_t>()) {
      bits += 4;
      QVERIFY(!check.findFault(output));
      bits += 60;
      QVERIFY(check.findFault(output));
      bits -= 64;
    }
    OutputCheck::poison(output);
    QVERIFY(check.findFault(output).value_or("").starts_with("element 0 was not written"));
  }

  void theCheckTakesIntegersExactlyAndNaNsAsEqual() {
    for (const std::string body :
         {"i32[9]\nout[i: 9] = a[i] + b[i]", "f32[9]\nout[i: 9] = sqrt(a[i]) + b[i]"}) {
      const Kernel kernel =
          parseKernel(fmt::format("kernel 1\ninput a: {}\ninput b: {}\n", body.substr(0, 6), body));
      const std::vector<Tensor> arguments = argumentsOf(kernel);
      const Tensor output = evaluate(kernel, arguments);
      OutputCheck check(kernel, arguments);
      QVERIFY(!check.findFault(output));
      writeScalar(output.data(), output.type().dtype, 4, {.integer = output.at(4).integer + 1, .real = 9});
      QVERIFY(check.findFault(output));
    }
  }

  void timingIgnoresSpikesAndGivesUpOnLosers() {
    int samples = 0;
    const Sampler spiky = [&] { return ++samples % 2 == 0 ? 1.0 : 9.0; };
    const Sampler steady = [] { return 2.0; };
    QCOMPARE(timeInterleaved(std::array{spiky, steady}, {.minPasses = 9, .maxPasses = 9}),
             std::vector({1.0, 2.0}));

    samples = 0;
    const Sampler slow = [&] { return ++samples, 3.5; };
    timeInterleaved(std::array{slow, steady}, {.minPasses = 9, .maxPasses = 9, .giveUp = true});
    QCOMPARE(samples, 2);
  }

  void aSampleIsTheMeanOfAsManyRunsAsAskedFor() {
    int runs = 0;
    makeSampler([&] { ++runs; }, 1, 7)();
    QCOMPARE(runs, 7);
    std::array<std::byte, 256> memory{};
    makeColdSampler([&] { ++runs; }, {memory}, 3)();
    QCOMPARE(runs, 10);
  }

  void weightsComeRoundAfterTheModelsSizeOrTwiceTheCache() {
    const auto stretchesWith = [](int64_t modelBytes) {
      WeightRing ring(modelBytes, 8192);
      ring.reserve(1024);
      std::set<std::byte*> stretches;
      for (int i = 0; i < 100; ++i) {
        stretches.insert(ring.take(1024));
      }
      return stretches.size();
    };
    QCOMPARE(stretchesWith(1024), 1U);
    QCOMPARE(stretchesWith(5120), 5U);
    QCOMPARE(stretchesWith(1 << 30), 16U);
  }

  void theCacheDropsWhatWasUsedLongestAgo() {
    RecentCache<int> cache(10);
    std::string made;
    for (const std::string key : {"a", "b", "a", "c", "a", "b", "HUGE", "HUGE", "a"}) {
      cache.get(key, 4 * std::ssize(key), [&] { return made += key, std::make_shared<int>(); });
    }
    QCOMPARE(made, "abcbHUGEa");
  }
};

QTEST_GUILESS_MAIN(MeasureTest)
#include "measure_test.moc"
