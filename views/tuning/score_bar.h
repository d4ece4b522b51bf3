#pragma once

#include <QFrame>
#include <optional>

class QLabel;

namespace hone {

struct RunAnalysis;

// Where one run stands, as a row of large figures.
class ScoreBar : public QFrame {
  Q_OBJECT

 public:
  ScoreBar();

  void setRun(const RunAnalysis* run, std::optional<double> secondsLeft);

 private:
  QLabel* addFigure(const char* id, const QString& caption, const QString& help = {});

  QLabel* trials_;
  QLabel* failed_;
  QLabel* elapsed_;
  QLabel* left_;
  QLabel* basis_;
  QLabel* untuned_;
  QLabel* tuned_;
  QLabel* speedUp_;
};

}  // namespace hone
