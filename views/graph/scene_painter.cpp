#include "views/graph/scene_painter.h"

#include <QPainter>
#include <QPainterPath>

#include "views/common/theme.h"
#include "views/graph/scene.h"

namespace hone {
namespace {

constexpr double kLeastScaleForText = 0.35;
constexpr double kPadding = 9;
constexpr double kArrowLength = 6;
constexpr double kOverhang = 20;  // How far labels, badges and selection rings reach past a box.

// Sized in scene units and unhinted, so that text keeps its width in its box at every zoom.
QFont sceneFont(QFont font, int pixels, bool bold) {
  font.setPixelSize(pixels);
  font.setBold(bold);
  font.setHintingPreference(QFont::PreferVerticalHinting);
  return font;
}

class ScenePainter {
 public:
  ScenePainter(QPainter& painter, const Scene& scene, const std::set<int>& selected)
      : painter_(painter),
        scene_(scene),
        selected_(selected),
        detailed_(painter.transform().m11() >= kLeastScaleForText),
        titleFont_(sceneFont(painter.font(), 12, true)),
        smallFont_(sceneFont(painter.font(), 11, false)),
        badgeFont_(sceneFont(painter.font(), 10, true)) {}

  void paint(const QRectF& visible) {
    painter_.setRenderHint(QPainter::Antialiasing, detailed_);
    const QRectF reach = visible.adjusted(-kOverhang, -kOverhang, kOverhang, kOverhang);
    for (const WireSegment& wire : scene_.layout.wires) {
      if (QRectF(wire.from, wire.to).normalized().adjusted(-1, 0, 1, 0).intersects(reach)) {
        paintWire(wire);
      }
    }
    for (int box = 0; box < std::ssize(scene_.boxes); ++box) {
      if (scene_.layout.boxes[box].intersects(reach)) {
        paintBox(scene_.boxes[box], scene_.layout.boxes[box], selected_.contains(box));
      }
    }
  }

 private:
  void paintWire(const WireSegment& wire) {
    const QColor color = selected_.contains(wire.source) ? theme().accent : theme().wire;
    painter_.setPen(QPen(color, detailed_ ? 1.3 : 0));
    if (!detailed_) {
      painter_.drawLine(wire.from, wire.to);
      return;
    }
    const QPointF end = wire.to - QPointF(0, wire.target ? kArrowLength : 0);
    const double middle = (wire.from.y() + end.y()) / 2;
    QPainterPath path(wire.from);
    path.cubicTo({wire.from.x(), middle + (end.y() - middle) / 2}, {end.x(), middle - (end.y() - middle) / 2},
                 end);
    painter_.strokePath(path, painter_.pen());
    if (wire.target) {
      const QPointF head[] = {wire.to, end - QPointF(3.5, 0), end + QPointF(3.5, 0)};
      painter_.setPen(Qt::NoPen);
      painter_.setBrush(color);
      painter_.drawPolygon(head, 3);
    }
  }

  static QColor fillOf(const SceneBox& box) {
    if (box.mark != Mark::None) {
      return theme().tint(styleOf(box.mark).color, 0.08F);
    }
    switch (box.kind) {
      case SceneBox::Kind::Kernel:
        return theme().tint(theme().accent, 0.07F);
      case SceneBox::Kind::Operator:
        return theme().surface;
      default:
        return theme().tint(theme().wire, 0.2F);
    }
  }

  void paintBox(const SceneBox& box, const QRectF& rect, bool selected) {
    const MarkStyle style = styleOf(box.mark);
    if (!detailed_) {
      const QColor color = box.mark == Mark::None ? theme().tint(theme().wire, 0.6F) : style.color;
      painter_.fillRect(rect, selected ? theme().accent : color);
      return;
    }
    const double radius = box.kind == SceneBox::Kind::Terminal ? 14 : 5;
    if (selected) {
      QColor halo = theme().accent;
      halo.setAlphaF(0.2F);
      painter_.setBrush(Qt::NoBrush);
      for (const QPen& pen : {QPen(halo, 10), QPen(theme().accent, 2)}) {
        painter_.setPen(pen);
        painter_.drawRoundedRect(rect.adjusted(-2.5, -2.5, 2.5, 2.5), radius + 2, radius + 2);
      }
    }
    painter_.setPen(QPen(style.color, box.mark == Mark::None ? 1 : 1.5, style.outline));
    painter_.setBrush(fillOf(box));
    painter_.drawRoundedRect(rect, radius, radius);

    const QRectF line(rect.left() + kPadding, rect.top() + 5, rect.width() - 2 * kPadding, 15);
    paintText(line, box.title, titleFont_, theme().text);
    paintText(line.translated(0, 15), box.name, smallFont_, theme().mutedText, Qt::ElideMiddle);
    paintText(line.translated(0, 29), box.constants, smallFont_, theme().teal);
    const QRectF besideWire(rect.center().x() + 5, rect.bottom() + 4, rect.width() / 2 + 14,
                            kWireStubLength - 2);
    paintText(besideWire, box.shape, smallFont_, theme().mutedText);
    if (box.mark != Mark::None) {
      paintBadge(rect, style);
    }
  }

  void paintText(const QRectF& line, const QString& text, const QFont& font, const QColor& color,
                 Qt::TextElideMode elide = Qt::ElideRight) {
    painter_.setFont(font);
    painter_.setPen(color);
    painter_.drawText(line, Qt::AlignVCenter | Qt::TextSingleLine | Qt::TextDontClip,
                      QFontMetricsF(font).elidedText(text, elide, line.width()));
  }

  void paintBadge(const QRectF& box, const MarkStyle& style) {
    const double width = QFontMetricsF(badgeFont_).horizontalAdvance(style.label) + 10;
    const QRectF badge(box.right() - width + 6, box.top() - 9, width, 14);
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(style.color);
    painter_.drawRoundedRect(badge, 7, 7);
    painter_.setFont(badgeFont_);
    painter_.setPen(theme().surface);
    painter_.drawText(badge, Qt::AlignCenter, style.label);
  }

  QPainter& painter_;
  const Scene& scene_;
  const std::set<int>& selected_;
  const bool detailed_;
  const QFont titleFont_;
  const QFont smallFont_;
  const QFont badgeFont_;
};

}  // namespace

void paintScene(QPainter& painter, const Scene& scene, const QRectF& visible,
                const std::set<int>& selectedBoxes) {
  ScenePainter(painter, scene, selectedBoxes).paint(visible);
}

}  // namespace hone
