#include "bench/studio/harness.h"

#include <fmt/core.h>

#include <QApplication>
#include <QEventLoop>
#include <algorithm>
#include <cstdio>

namespace hone {
namespace {

constexpr int kPatienceMilliseconds = 600'000;

bool missedAGoal = false;

void printRow(const QString& what, double value, const char* unit, const std::string& goal, bool met) {
  fmt::print("| {} | {:.1f} {} | {}{} |\n", what.toStdString(), value, unit, goal, met ? "" : ", missed");
  std::fflush(stdout);
  missedAGoal = missedAGoal || !met;
}

}  // namespace

int runBenchmark(int argc, char** argv, const std::function<void()>& measure) {
  const QApplication application(argc, argv);
  prepareStudioTests();
  int status = 0;
  try {
    measure();
    status = missedAGoal ? 1 : 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    status = 2;
  }
  forgetStudioState();
  return status;
}

QString networkFile(const char* network) {
  const std::string variable = std::string("HONE_BENCH_") + network;
  expect(qEnvironmentVariableIsSet(variable.c_str()), variable + " is set, as ./dev bench studio does");
  return qEnvironmentVariable(variable.c_str());
}

void reportAtMost(const QString& what, double value, double goal, const char* unit) {
  printRow(what, value, unit, fmt::format("at most {}", goal), value <= goal);
}

void reportAtLeast(const QString& what, double value, double goal, const char* unit) {
  printRow(what, value, unit, fmt::format("at least {}", goal), value >= goal);
}

void reportFigure(const QString& what, double value, const char* unit) {
  printRow(what, value, unit, "", true);
}

void spinUntil(const char* what, const std::function<bool()>& condition) {
  QElapsedTimer waited;
  waited.start();
  QTimer waker;
  waker.setTimerType(Qt::PreciseTimer);
  waker.start(1);
  while (!condition()) {
    expect(!waited.hasExpired(kPatienceMilliseconds), what);
    QApplication::processEvents(QEventLoop::WaitForMoreEvents);
  }
}

void spinFor(int milliseconds) {
  QEventLoop loop;
  QTimer::singleShot(milliseconds, &loop, &QEventLoop::quit);
  loop.exec();
}

StallMeter::StallMeter() {
  QObject::connect(&ticker_, &QTimer::timeout, [this] {
    longestNanoseconds_ = std::max(longestNanoseconds_, sinceTick_.nsecsElapsed());
    sinceTick_.start();
  });
  ticker_.setTimerType(Qt::PreciseTimer);
  ticker_.start(2);
  sinceTick_.start();
}

double StallMeter::longestMilliseconds() const {
  return static_cast<double>(std::max(longestNanoseconds_, sinceTick_.nsecsElapsed())) / 1e6;
}

}  // namespace hone
