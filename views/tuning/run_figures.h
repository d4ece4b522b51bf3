#pragma once

#include <QFrame>
#include <optional>

class QLabel;

namespace hone {

// Where a run stands. Times are sums over the model's kernels.
struct RunFigures {
  int trials = 0;
  int failedTrials = 0;
  double elapsedSeconds = 0;
  std::optional<double> untunedSeconds;
  std::optional<double> tunedSeconds;
};

// A row of large figures.
class RunFiguresBar : public QFrame {
  Q_OBJECT

 public:
  RunFiguresBar();

  void setFigures(const RunFigures& figures);

 private:
  QLabel* addFigure(const char* id, const QString& caption);

  QLabel* trials_;
  QLabel* failed_;
  QLabel* elapsed_;
  QLabel* untuned_;
  QLabel* tuned_;
  QLabel* speedUp_;
};

}  // namespace hone
