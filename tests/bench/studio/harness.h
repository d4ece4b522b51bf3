#pragma once

#include <QElapsedTimer>
#include <QString>
#include <QTimer>
#include <functional>

#include "studio/studio_user.h"

namespace hone {

// The whole of a benchmark's main(). It sets the application up as the window tests do, and calls `measure`.
int runBenchmark(int argc, char** argv, const std::function<void()>& measure);

// The exported file of "resnet50v2" or "vgg16".
QString networkFile(const char* network);

// Each prints one row of the table. A missed goal makes the program's exit status 1.
void reportAtMost(const QString& what, double value, double goal, const char* unit);
void reportAtLeast(const QString& what, double value, double goal, const char* unit);
void reportFigure(const QString& what, double value, const char* unit);

// Runs the event loop, asleep between events as the real program is, until `condition` holds. It is checked
// each millisecond. StudioUser::waitUntil() naps for 10 ms at a time, which would blur a timing.
void spinUntil(const char* what, const std::function<bool()>& condition);
void spinFor(int milliseconds);

// The longest time, since it was made, for which the GUI thread did not get back to its event loop.
class StallMeter {
 public:
  StallMeter();

  double longestMilliseconds() const;

 private:
  QTimer ticker_;
  QElapsedTimer sinceTick_;
  qint64 longestNanoseconds_ = 0;
};

}  // namespace hone
