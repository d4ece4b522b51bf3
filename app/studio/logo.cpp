#include "app/studio/logo.h"

#include <QPainter>

#include "views/common/theme.h"

namespace hone {

QPixmap drawLogo(int size) {
  QPixmap logo(size, size);
  logo.fill(Qt::transparent);
  QPainter painter(&logo);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setWindow(0, 0, 64, 64);
  painter.setPen(Qt::NoPen);
  painter.setBrush(theme().accent);
  painter.drawRoundedRect(0, 0, 64, 64, 14, 14);
  painter.setBrush(Qt::white);
  for (int bar = 0; bar < 3; ++bar) {
    const int top = 15 + 13 * bar;
    const int right = 53 - 11 * bar;
    painter.drawPolygon(QPolygon({{13, top}, {right, top}, {right - 7, top + 8}, {13, top + 8}}));
  }
  return logo;
}

}  // namespace hone
