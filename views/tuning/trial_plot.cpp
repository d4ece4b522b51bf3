#include "views/tuning/trial_plot.h"

#include <algorithm>
#include <qcustomplot.h>

#include "views/common/theme.h"
#include "views/common/widgets.h"

namespace hone {
namespace {

constexpr int kLeastTrialsShown = 10;
constexpr int kValueAxisWidth = 64;  // Fixed, so that stacked plots line up.

void styleAxis(QCPAxis* axis, const QString& title) {
  axis->setLabel(title);
  axis->setLabelColor(theme().mutedText);
  axis->setTickLabelColor(theme().mutedText);
  axis->setBasePen(QPen(theme().border));
  axis->setTickPen(Qt::NoPen);
  axis->setSubTicks(false);
  axis->grid()->setPen(QPen(theme().tint(theme().border, 0.55F), 0));
  axis->grid()->setZeroLinePen(Qt::NoPen);
}

// One line above the plot, where it hides no point.
void moveLegendAbove(QCustomPlot* plot) {
  auto* strip = new QCPLayoutGrid;
  plot->plotLayout()->insertRow(0);
  plot->plotLayout()->addElement(0, 0, strip);
  plot->plotLayout()->setRowStretchFactor(0, 0.001);
  plot->plotLayout()->setRowSpacing(0);
  strip->setMargins({kValueAxisWidth, 2, 0, 0});
  strip->addElement(0, 0, plot->legend);
  strip->addElement(0, 1, new QCPLayoutElement(plot));
  strip->setColumnStretchFactor(0, 0.001);
  plot->legend->setVisible(true);
  plot->legend->setFillOrder(QCPLayoutGrid::foColumnsFirst);
  plot->legend->setBorderPen(Qt::NoPen);
  plot->legend->setBrush(Qt::NoBrush);
  plot->legend->setTextColor(theme().text);
  plot->legend->setIconSize(20, 18);
}

}  // namespace

TrialPlot::TrialPlot(const char* id, const QString& valueTitle, const QString& placeholder)
    : plot_(new QCustomPlot), placeholder_(makeLabel(placeholder, "muted")) {
  setObjectName(id);
  setMinimumHeight(140);
  fillWith(this, plot_);
  (new QVBoxLayout(plot_))->addWidget(placeholder_, 0, Qt::AlignCenter);

  plot_->setLocale(QLocale());
  plot_->setBackground(theme().surface);
  plot_->axisRect()->setMinimumMargins({kValueAxisWidth, 6, 24, 6});
  styleAxis(plot_->xAxis, QCoreApplication::translate("TrialPlot", "Trials"));
  styleAxis(plot_->yAxis, valueTitle);
  auto wholeNumbers = QSharedPointer<QCPAxisTickerFixed>::create();
  wholeNumbers->setScaleStrategy(QCPAxisTickerFixed::ssMultiples);
  wholeNumbers->setTickCount(8);
  plot_->xAxis->setTicker(wholeNumbers);
  moveLegendAbove(plot_);
  redraw(0);
}

int TrialPlot::addSeries(const QString& name, Style style, const QColor& color) {
  QCPGraph* graph = plot_->addGraph();
  graph->setName(name);
  graph->setPen(QPen(color, 2));
  if (style == Style::Points) {
    graph->setLineStyle(QCPGraph::lsNone);
    graph->setScatterStyle(QCPScatterStyle(QCPScatterStyle::ssCircle, color, color, 4));
  } else {
    graph->setLineStyle(style == Style::Steps ? QCPGraph::lsStepLeft : QCPGraph::lsLine);
  }
  return plot_->graphCount() - 1;
}

void TrialPlot::add(int series, int trial, double value) {
  plot_->graph(series)->addData(trial, value);
  highest_ = std::max(highest_, value);
}

int TrialPlot::pointCount(int series) const { return plot_->graph(series)->dataCount(); }

void TrialPlot::clear() {
  for (int series = 0; series < plot_->graphCount(); ++series) {
    plot_->graph(series)->data()->clear();
  }
  highest_ = 0;
  redraw(0);
}

void TrialPlot::redraw(int trials) {
  placeholder_->setVisible(highest_ == 0);
  plot_->xAxis->setRange(0, std::max(trials, kLeastTrialsShown) * 1.02);
  plot_->yAxis->setRange(0, highest_ > 0 ? highest_ * 1.08 : 1);
  plot_->replot(QCustomPlot::rpQueuedReplot);
}

}  // namespace hone
