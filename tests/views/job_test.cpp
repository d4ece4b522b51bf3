#include "views/common/job.h"

#include <QSemaphore>
#include <QTest>
#include <QThread>
#include <atomic>

#include "support/error.h"

namespace hone {
namespace {

// Holds work at a known point, as a step of the compiler that never looks at its stop token would.
struct Gate {
  QSemaphore open;
  std::atomic<bool> sawStop = false;

  auto work(int result) {
    return [this, result](const JobContext& job) {
      open.acquire();
      sawStop = job.progress.stop.stop_requested();
      return result;
    };
  }
};

void drain() {
  waitForBackgroundWork();
  QCoreApplication::processEvents();
}

}  // namespace

class JobTest : public QObject {
  Q_OBJECT

  QList<int> results_;

  auto collect() {
    return [this](int result) { results_ << result; };
  }

 private slots:
  void init() { results_.clear(); }

  void newerRunOvertakesAStaleOne() {
    Gate gate;
    Job job(Job::Overlap::Allowed);
    job.start(gate.work(1), collect());
    job.start([](const JobContext&) { return 2; }, collect());
    QTRY_VERIFY(!job.isRunning());
    gate.open.release();
    drain();
    QCOMPARE(results_, QList{2});
    QVERIFY(gate.sawStop);
  }

  void onlyTheNewestRunWaits() {
    Gate gate;
    std::atomic<int> begun = 0;
    Job job;
    job.start(gate.work(0), collect());
    for (int run = 1; run <= 3; ++run) {
      job.start(
          [&begun, run](const JobContext&) {
            ++begun;
            return run;
          },
          collect());
    }
    gate.open.release();
    QTRY_COMPARE(results_, QList{3});
    QCOMPARE(begun.load(), 1);
  }

  void stopKeepsTheResultAndCancelDropsIt() {
    Gate gate;
    Job job;
    job.start(gate.work(1), collect());
    job.stop();
    QVERIFY(job.isStopping());
    gate.open.release();
    drain();
    QVERIFY(gate.sawStop);

    job.start(gate.work(2), collect());
    job.cancel();
    QVERIFY(!job.isRunning());
    gate.open.release();
    drain();
    QCOMPARE(results_, QList{1});
  }

  void staleRunPostsNothing() {
    Job job;
    job.start(
        [this](const JobContext& context) {
          context.post([this] { results_ << 1; });
          return 2;
        },
        collect());
    waitForBackgroundWork();
    job.cancel();
    drain();
    QVERIFY(results_.isEmpty());
  }

  void destructionDoesNotWait() {
    Gate gate;
    std::make_unique<Job>()->start(gate.work(1), collect());
    gate.open.release();
    drain();
    QVERIFY(gate.sawStop);
    QVERIFY(results_.isEmpty());
  }

  void tellsUsersMistakesFromOurs() {
    Job job;
    QList<Problem> problems;
    connect(&job, &Job::failed, this, [&](const Problem& problem) { problems << problem; });
    job.start([](const JobContext&) -> int { throw UserError("yours"); }, collect());
    drain();
    job.start([](const JobContext&) -> int { throw Cancelled(); }, collect());
    drain();
    job.start([](const JobContext&) -> int { throw InternalError("ours"); }, collect());
    drain();
    QCOMPARE(problems.size(), 2);
    QVERIFY(problems[0].message == "yours" && !problems[0].internal);
    QVERIFY(problems[1].message == "ours" && problems[1].internal);
    QVERIFY(!job.isRunning());
  }

  void largeValueIsFreedOnAnotherThread() {
    std::atomic<QThread*> freedOn = nullptr;
    shareLarge(std::shared_ptr<void>(nullptr, [&](void*) { freedOn = QThread::currentThread(); })).reset();
    drain();
    QVERIFY(freedOn != nullptr && freedOn != QThread::currentThread());
  }
};

}  // namespace hone

QTEST_GUILESS_MAIN(hone::JobTest)
#include "job_test.moc"
