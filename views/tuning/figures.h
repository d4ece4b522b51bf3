#pragma once

#include <QCoreApplication>
#include <optional>

#include "views/tuning/chart/figure.h"
#include "views/tuning/run_set.h"

namespace hone {

struct FigureOptions {
  std::optional<int> task;  // Position in RunAnalysis::tasks; unset for the whole model.
  bool byTime = false;      // Otherwise by trials.
  bool groupSeeds = true;   // Runs that differ only by seed make one median line in a band.
};

// The charts of a set of runs. A point's tag is its position in RunSet::trials.
class Figures {
  Q_DECLARE_TR_FUNCTIONS(Figures)

 public:
  Figures(const RunSet& set, const FigureOptions& options);

  Figure throughput() const;
  Figure latency() const;
  Figure modelError() const;
  Figure predictions() const;
  Figure failures() const;
  Figure phases() const;
  Figure features() const;

 private:
  // Runs that are drawn as one.
  struct Line {
    QString name;
    int color = 0;
    std::vector<size_t> runs;
  };

  bool isOverlay() const { return set_.comparison.runs.size() > 1; }
  bool shows(const PlottedTrial& trial) const { return !options_.task || trial.task == *options_.task; }
  static void addChoices(Figure& figure, const RunAnalysis& run, double unit);
  CurveAxis axis() const;
  Figure againstAxis(const QString& yTitle) const;
  std::vector<Series> seriesForLines(Series::Style style) const;

  const RunSet& set_;
  FigureOptions options_;
  std::vector<Line> lines_;
  std::vector<size_t> lineOfRun_;
};

QString labelOf(const RunGroup& group, const Comparison& comparison);

}  // namespace hone
