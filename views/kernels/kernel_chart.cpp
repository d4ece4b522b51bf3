#include "views/kernels/kernel_chart.h"

#include <QKeyEvent>
#include <QPainter>
#include <QToolTip>
#include <algorithm>

#include "views/common/text.h"
#include "views/common/theme.h"
#include "views/common/widgets.h"

namespace hone {

KernelChart::KernelChart(const char* id) {
  setObjectName(id);
  setFocusPolicy(Qt::StrongFocus);
}

void KernelChart::setPlaceholder(const QString& text) {
  placeholder_ = text;
  update();
}

void KernelChart::setCurrent(std::optional<int> item) {
  current_ = item;
  update();
}

QRectF KernelChart::plotArea() const {
  const int line = fontMetrics().height();
  return QRectF(rect()).adjusted(fontMetrics().horizontalAdvance("000.0 MiB") + 10, line + 8, -16,
                                 -2 * line - 6);
}

void KernelChart::paintFrame(QPainter& painter, const QString& caption, const QString& across) const {
  const QRectF area = plotArea();
  painter.setPen(theme().border);
  painter.setBrush(Qt::NoBrush);
  painter.drawRect(area);
  painter.setPen(theme().mutedText);
  painter.drawText(QRectF(8, 0, width() - 16, area.top()), Qt::AlignVCenter,
                   fontMetrics().elidedText(caption, Qt::ElideRight, width() - 16));
  painter.drawText(QRectF(area.left(), 0, area.width(), height() - 2), Qt::AlignHCenter | Qt::AlignBottom,
                   across);
}

void KernelChart::paintHorizontalTick(QPainter& painter, double x, const QString& label) const {
  const QRectF area = plotArea();
  painter.setPen(theme().tint(theme().border, 0.5F));
  painter.drawLine(QLineF(x, area.top(), x, area.bottom()));
  painter.setPen(theme().mutedText);
  painter.drawText(QRectF(x - 50, area.bottom() + 2, 100, fontMetrics().height()), Qt::AlignCenter, label);
}

void KernelChart::paintVerticalTick(QPainter& painter, double y, const QString& label) const {
  const QRectF area = plotArea();
  painter.setPen(theme().tint(theme().border, 0.5F));
  painter.drawLine(QLineF(area.left(), y, area.right(), y));
  painter.setPen(theme().mutedText);
  painter.drawText(QRectF(0, y - 20, area.left() - 5, 40), Qt::AlignRight | Qt::AlignVCenter, label);
}

void KernelChart::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), theme().surface);
  if (itemCount() > 0) {
    paintChart(painter);
  } else {
    painter.end();
    paintPlaceholder(this, placeholder_);
  }
}

// Of those under the point or just beside it, the one whose middle is nearest.
std::optional<int> KernelChart::itemAt(const QPointF& point) const {
  std::optional<int> best;
  std::pair<bool, double> bestDistance;
  for (int item = 0; item < itemCount(); ++item) {
    const QRectF area = rectOf(item);
    const std::pair distance(!area.contains(point), QLineF(area.center(), point).length());
    if (area.adjusted(-3, -3, 3, 3).contains(point) && (!best || distance < bestDistance)) {
      best = item;
      bestDistance = distance;
    }
  }
  return best;
}

bool KernelChart::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) {
    return QWidget::event(event);
  }
  const auto* help = static_cast<QHelpEvent*>(event);
  const std::optional<int> item = itemAt(help->pos());
  QToolTip::showText(help->globalPos(), item ? plainToolTip(describe(*item)) : QString(), this);
  return true;
}

void KernelChart::mousePressEvent(QMouseEvent* event) {
  if (const std::optional<int> item = itemAt(event->position())) {
    emit picked(*item);
  }
}

void KernelChart::keyPressEvent(QKeyEvent* event) {
  if (itemCount() > 0 && (event->key() == Qt::Key_Left || event->key() == Qt::Key_Right)) {
    emit picked(
        std::clamp(current_.value_or(-1) + (event->key() == Qt::Key_Left ? -1 : 1), 0, itemCount() - 1));
  } else {
    QWidget::keyPressEvent(event);
  }
}

}  // namespace hone
