#include "views/run/precision_curve.h"

#include <numeric>

#include "views/common/theme.h"

namespace hone {
namespace {

// A logarithmic axis has no 0, so float32 stands at about its own error.
constexpr double kErrorOfFloat = 1e-6;
constexpr int kDotSize = 9;
constexpr int kChosenSize = 17;

}  // namespace

PrecisionCurve::PrecisionCurve() : Plot([this] { return report_.builds.empty(); }, [this] { fill(); }) {
  setFocusPolicy(Qt::StrongFocus);
  setCursor(Qt::PointingHandCursor);
  setAccessibleName(tr("Speed against error"));
  xAxis->setScaleType(QCPAxis::stLogarithmic);
  xAxis->setTicker(QSharedPointer<QCPAxisTickerLog>::create());
}

void PrecisionCurve::show(const PrecisionReport& report) {
  report_ = report;
  invalidate();
}

QPointF PrecisionCurve::pointOf(size_t build) const {
  return {std::max(report_.builds[build].error, kErrorOfFloat), report_.speedOf(report_.builds[build])};
}

QPoint PrecisionCurve::positionOf(size_t build) {
  replot();
  return QPointF(xAxis->coordToPixel(pointOf(build).x()), yAxis->coordToPixel(pointOf(build).y())).toPoint();
}

std::vector<size_t> PrecisionCurve::byError() const {
  std::vector<size_t> order(report_.builds.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t build) { return std::pair(report_.builds[build].error, build); });
  return order;
}

void PrecisionCurve::fill() {
  styleAxis(xAxis, tr("Largest relative error on the samples"), font());
  styleAxis(yAxis, tr("Speed over float32"), font());
  xAxis->setNumberFormat("eb");
  xAxis->setNumberPrecision(0);
  const auto addDots = [&](const QColor& pen, const QBrush& brush, int size) {
    QCPGraph* dots = addGraph();
    dots->setLineStyle(QCPGraph::lsNone);
    dots->setScatterStyle({QCPScatterStyle::ssCircle, QPen(pen, 2), brush, static_cast<double>(size)});
    return dots;
  };
  // The line joins the builds that no more exact one beats.
  QCPGraph* front = addGraph();
  front->setPen(QPen(faded(theme().accent, 0.5F), 2));
  QCPGraph* within = addDots(theme().accent, theme().accent, kDotSize);
  QCPGraph* beyond = addDots(theme().amber, theme().surface, kDotSize);
  double fastest = 0;
  for (const size_t build : byError()) {
    const QPointF point = pointOf(build);
    (report_.builds[build].isWithinBound() ? within : beyond)->addData(point.x(), point.y());
    if (point.y() > fastest) {
      front->addData(point.x(), fastest = point.y());
    }
  }
  const QPointF chosen = pointOf(report_.chosen);
  addDots(theme().text, Qt::NoBrush, kChosenSize)->addData(chosen.x(), chosen.y());

  auto* bound = new QCPItemStraightLine(this);
  bound->setPen(QPen(theme().mutedText, 1, Qt::DashLine));
  bound->point1->setCoords(report_.maxError, 0);
  bound->point2->setCoords(report_.maxError, 1);
  auto* label = new QCPItemText(this);
  label->setText(tr("Your bound"));
  label->setFont(font());
  label->setColor(theme().mutedText);
  label->setPadding({6, 4, 6, 4});
  label->setPositionAlignment(Qt::AlignLeft | Qt::AlignBottom);
  label->position->setCoords(report_.maxError, 0);
  xAxis->setRange(std::min(kErrorOfFloat, report_.maxError) / 2,
                  5 * std::max(pointOf(byError().back()).x(), report_.maxError));
  yAxis->setRange(0, 1.15 * fastest);
}

void PrecisionCurve::mousePressEvent(QMouseEvent* event) {
  if (!report_.builds.empty()) {
    emit chosen(std::ranges::min(
        byError(), {}, [&](size_t build) { return (positionOf(build) - event->pos()).manhattanLength(); }));
  }
}

void PrecisionCurve::keyPressEvent(QKeyEvent* event) {
  const std::vector<size_t> order = byError();
  const int step = event->key() == Qt::Key_Right ? 1 : event->key() == Qt::Key_Left ? -1 : 0;
  if (step == 0 || order.empty()) {
    return Plot::keyPressEvent(event);
  }
  const auto position = std::ranges::find(order, report_.chosen) - order.begin() + step;
  emit chosen(order[std::clamp<ptrdiff_t>(position, 0, std::ssize(order) - 1)]);
}

}  // namespace hone
