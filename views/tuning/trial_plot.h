#pragma once

#include <QWidget>

class QCustomPlot;

namespace hone {

// Series against the trial number. Adding is cheap; only redraw() draws.
class TrialPlot : public QWidget {
 public:
  enum class Style : uint8_t { Points, Steps, Line };

  TrialPlot(const char* id, const QString& valueTitle, const QString& placeholder);

  int addSeries(const QString& name, Style style, const QColor& color);
  void add(int series, int trial, double value);
  int pointCount(int series) const;
  void clear();
  void redraw(int trials);

 private:
  QCustomPlot* plot_;
  QWidget* placeholder_;
  double highest_ = 0;
};

}  // namespace hone
