#include "views/graph/graph_canvas.h"

#include <QApplication>
#include <QPainter>
#include <QScrollBar>
#include <QWheelEvent>
#include <algorithm>
#include <cmath>

#include "views/common/theme.h"
#include "views/common/widgets.h"
#include "views/graph/scene_painter.h"

namespace hone {
namespace {

constexpr double kLeastZoom = 0.005;
constexpr double kMostZoom = 3;
constexpr double kZoomPerWheelUnit = 1.0015;
constexpr int kScrollStep = 32;

// A scene smaller than the view is centred in it.
void setRange(QScrollBar* bar, double start, double length, int viewLength) {
  const double spare = std::max(0.0, viewLength - length);
  const int first = qRound(start - spare / 2);
  bar->setRange(first, first + qRound(length + spare - viewLength));
  bar->setPageStep(viewLength);
  bar->setSingleStep(kScrollStep);
}

}  // namespace

GraphCanvas::GraphCanvas() {
  setFrameShape(QFrame::NoFrame);
  // A bar that came and went would resize the view while it zooms.
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  QPalette colors = viewport()->palette();
  colors.setColor(viewport()->backgroundRole(), theme().canvas);
  viewport()->setPalette(colors);
}

void GraphCanvas::setScene(std::shared_ptr<const Scene> scene) {
  scene_ = std::move(scene);
  selected_.clear();
  updateScrollRanges();
  place({trunkX(), bounds().top()}, {viewCenter().x(), 0});
  viewport()->update();
}

// A network's main line runs down from its first input.
double GraphCanvas::trunkX() const {
  return scene_ && !scene_->boxes.empty() ? scene_->layout.boxes[0].center().x() : 0;
}

void GraphCanvas::select(std::span<const NodeId> nodes) {
  const std::vector<int> boxes = scene_ ? scene_->boxesOf(nodes) : std::vector<int>();
  selected_ = {boxes.begin(), boxes.end()};
  viewport()->update();
}

// All of the selection if that fits in the view, and otherwise its last box.
QRectF GraphCanvas::selectionRect() const {
  QRectF all;
  for (const int box : selected_) {
    all |= scene_->layout.boxes[box];
  }
  const bool fits =
      all.width() * zoom_ <= viewport()->width() && all.height() * zoom_ <= viewport()->height();
  return fits ? all : scene_->layout.boxes[*selected_.rbegin()];
}

bool GraphCanvas::showsSelection() const {
  return selected_.empty() || QRectF(viewport()->rect()).contains(sceneToView().mapRect(selectionRect()));
}

void GraphCanvas::centerOnSelection() {
  if (!selected_.empty()) {
    place(selectionRect().center(), viewCenter());
  }
}

void GraphCanvas::setZoom(double zoom) {
  // At the top of a graph, its first node stays in view.
  const bool atTop = verticalScrollBar()->value() == verticalScrollBar()->minimum();
  zoomAround(zoom, {viewCenter().x(), atTop ? 0 : viewCenter().y()});
}

double GraphCanvas::zoomToFit() const {
  return scene_ ? std::min(
                      {1.0, viewport()->width() / bounds().width(), viewport()->height() / bounds().height()})
                : 1;
}

void GraphCanvas::follow(const GraphCanvas& leader, const std::function<double(double)>& toOwnHeight) {
  zoom_ = leader.zoom_;
  updateScrollRanges();
  // The line on which the two agree slides down the view as the leader scrolls, so both reach their ends
  // together.
  const QScrollBar& bar = *leader.verticalScrollBar();
  const double scrolled = (bar.value() - bar.minimum()) / std::max(1.0, 1.0 * bar.maximum() - bar.minimum());
  const QPointF there = leader.toScene({leader.viewCenter().x(), scrolled * leader.viewport()->height()});
  place({there.x() - leader.trunkX() + trunkX(), toOwnHeight(there.y())},
        {viewCenter().x(), scrolled * viewport()->height()});
  viewport()->update();
}

QTransform GraphCanvas::sceneToView() const {
  return QTransform::fromTranslate(-horizontalScrollBar()->value(), -verticalScrollBar()->value())
      .scale(zoom_, zoom_);
}

void GraphCanvas::paintEvent(QPaintEvent* /*event*/) {
  if (!scene_) {
    paintPlaceholder(viewport(), tr("Laying out the graph…"));
    return;
  }
  QPainter painter(viewport());
  painter.setTransform(sceneToView());
  paintScene(painter, *scene_, sceneToView().inverted().mapRect(QRectF(viewport()->rect())), selected_);
}

void GraphCanvas::resizeEvent(QResizeEvent* event) {
  const QSignalBlocker notTheUsersMove(this);
  const double x = (horizontalScrollBar()->value() + event->oldSize().width() / 2.0) / zoom_;
  updateScrollRanges();
  place({x, toScene({}).y()}, {viewCenter().x(), 0});
}

void GraphCanvas::scrollContentsBy(int /*dx*/, int /*dy*/) {
  viewport()->update();
  emit moved();
}

void GraphCanvas::wheelEvent(QWheelEvent* event) {
  if (event->modifiers().testFlag(Qt::ControlModifier)) {
    zoomAround(zoom_ * std::pow(kZoomPerWheelUnit, event->angleDelta().y()), event->position());
  } else {
    QAbstractScrollArea::wheelEvent(event);
  }
}

void GraphCanvas::mousePressEvent(QMouseEvent* event) {
  drag_ = Drag{event->position(), toScene(event->position())};
}

void GraphCanvas::mouseMoveEvent(QMouseEvent* event) {
  if (!drag_) {
    return;
  }
  drag_->panning |=
      (event->position() - drag_->pressedAt).manhattanLength() >= QApplication::startDragDistance();
  if (drag_->panning) {
    viewport()->setCursor(Qt::ClosedHandCursor);
    place(drag_->grabbed, event->position());
  }
}

void GraphCanvas::mouseReleaseEvent(QMouseEvent* event) {
  viewport()->unsetCursor();
  const std::optional<Drag> drag = std::exchange(drag_, std::nullopt);
  if (!drag || drag->panning) {
    return;
  }
  if (const std::optional<NodeId> node = nodeAt(event->position())) {
    emit nodeClicked(*node);
  } else {
    emit backgroundClicked();
  }
}

void GraphCanvas::mouseDoubleClickEvent(QMouseEvent* event) {
  if (const std::optional<NodeId> node = nodeAt(event->position())) {
    emit nodeActivated(*node);
  }
}

std::optional<NodeId> GraphCanvas::nodeAt(QPointF viewPoint) const {
  const std::optional<int> box = scene_ ? scene_->boxAt(toScene(viewPoint)) : std::nullopt;
  return box ? std::optional(scene_->boxes[*box].node) : std::nullopt;
}

void GraphCanvas::updateScrollRanges() {
  setRange(horizontalScrollBar(), bounds().left() * zoom_, bounds().width() * zoom_, viewport()->width());
  setRange(verticalScrollBar(), bounds().top() * zoom_, bounds().height() * zoom_, viewport()->height());
}

void GraphCanvas::zoomAround(double zoom, QPointF viewPoint) {
  const QPointF fixed = toScene(viewPoint);
  zoom_ = std::clamp(zoom, kLeastZoom, kMostZoom);
  updateScrollRanges();
  place(fixed, viewPoint);
  viewport()->update();
  emit moved();
}

void GraphCanvas::place(QPointF scenePoint, QPointF viewPoint) {
  const QPoint scroll = (scenePoint * zoom_ - viewPoint).toPoint();
  horizontalScrollBar()->setValue(scroll.x());
  verticalScrollBar()->setValue(scroll.y());
}

}  // namespace hone
