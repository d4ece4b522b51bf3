#pragma once

#include <QWidget>

#include "views/run/model_runner.h"

class QGridLayout;
class QLabel;

namespace hone {

class OutputsModel;
class ResultFigure;
class Verdict;

// What one run found: times, the verdict, the best classes and each output.
class RunResults : public QWidget {
  Q_OBJECT

 public:
  explicit RunResults(Document& document);

  void setResult(const RunResult& result, RunRequest::Reference reference);

 signals:
  void saveRequested();

 private:
  void showTimes(const RunResult& result);
  void showClasses(const RunResult& result);

  QWidget* times_;
  ResultFigure* tuned_;
  ResultFigure* untuned_;
  ResultFigure* speedup_;
  Verdict* verdict_;
  QLabel* picture_;
  QGridLayout* classes_;
  OutputsModel* outputs_;
};

}  // namespace hone
