#include "views/kernels/code_pane.h"

#include <QFontDatabase>
#include <QPainter>

#include "views/common/theme.h"

namespace hone {

QFont codeFont() { return QFontDatabase::systemFont(QFontDatabase::FixedFont); }

QColor kinshipTint(Kinship kinship) {
  return theme().tint(theme().accent, kinship == Kinship::Counterpart ? 0.2F : 0.06F);
}

QColor searchTint() { return theme().tint(theme().amber, 0.35F); }

void paintKinshipBar(QPainter& painter, const QRect& gutter, Kinship kinship) {
  if (kinship != Kinship::None) {
    const int width = kinship == Kinship::Counterpart ? 3 : 1;
    painter.fillRect(gutter.right() + 1 - width, gutter.top(), width, gutter.height(), theme().accent);
  }
}

}  // namespace hone
