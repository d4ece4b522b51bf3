#include "views/common/theme.h"

#include <QApplication>
#include <QPalette>
#include <cmath>

namespace hone {
namespace {

// Widgets opt in through their "role" property; see setRole().
constexpr const char* kStyleSheet = R"(
QFrame[role="bar"] { background: @surface; border-bottom: 1px solid @border; }
QMenuBar { background: @surface; }
QStatusBar { border-top: 1px solid @border; }
QStatusBar::item { border: none; }
QSplitter::handle { background: @border; }
QDialogButtonBox { dialogbuttonbox-buttons-have-icons: 0; }
QTreeView[role="flat"], QPlainTextEdit { border: none; outline: none; }
QTreeView[role="flat"]::item { padding: 4px 4px; border: none; }
QTreeView[role="flat"]::item:selected { background: @border; color: @text; }
QTreeView[role="flat"]::item:selected:active { background: @selection; }
QScrollBar { background: @canvas; border: none; }
QScrollBar:vertical { width: 12px; }
QScrollBar:horizontal { height: 12px; }
QScrollBar::handle { background: @border; border-radius: 4px; margin: 2px; }
QScrollBar::handle:vertical { min-height: 28px; }
QScrollBar::handle:horizontal { min-width: 28px; }
QScrollBar::handle:hover { background: @muted; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
QHeaderView::section { background: @surface; color: @muted; border: none; border-bottom: 1px solid @border;
                       padding: 4px 7px; }
QHeaderView[showSortIndicator="true"]::up-arrow, QHeaderView[showSortIndicator="true"]::down-arrow {
  subcontrol-position: top center; width: 14px; height: 8px; }
QTabBar[role="workspaces"]::tab { padding: 10px 18px; color: @muted; border-bottom: 2px solid transparent; }
QTabBar[role="workspaces"]::tab:hover { color: @text; }
QTabBar[role="workspaces"]::tab:selected { color: @accent; border-bottom-color: @accent; }
QTabBar[role="workspaces"]::tab:disabled { color: @faint; border-bottom-color: transparent; }
*[role="header"] { background: @window; border-bottom: 1px solid @border; }
*[role="surface"] { background: @surface; }
QLabel[role="heading"] { font-weight: bold; }
QLabel[role="muted"] { color: @muted; }
QLabel[role="figure"] { font-size: 16pt; }
QLabel[role="title"] { font-size: 26pt; font-weight: bold; }
*[role="primary"] { background: @accent; color: @surface; border: none; border-radius: 4px; padding: 5px 14px; }
*[role="primary"]:hover, *[role="primary"]:focus { background: @pressed; }
*[role="primary"]:disabled { background: @border; color: @muted; }
QFrame[role="error"] { background: @errorTint; border-bottom: 1px solid @red; }
QFrame[role="success"] { background: @successTint; border-bottom: 1px solid @green; }
QProgressBar { border: none; border-radius: 3px; background: @border; max-height: 6px; }
QProgressBar::chunk { border-radius: 3px; background: @accent; }
)";

QString styleSheetFor(const Theme& colors) {
  const std::pair<const char*, QColor> variables[] = {
      {"@window", colors.window},
      {"@surface", colors.surface},
      {"@canvas", colors.canvas},
      {"@border", colors.border},
      {"@text", colors.text},
      {"@muted", colors.mutedText},
      {"@faint", colors.wire},
      {"@accent", colors.accent},
      {"@pressed", colors.accent.darker(120)},
      {"@selection", colors.tint(colors.accent, 0.18F)},
      {"@red", colors.red},
      {"@green", colors.green},
      {"@errorTint", colors.tint(colors.red)},
      {"@successTint", colors.tint(colors.green)},
  };
  QString sheet = QString::fromLatin1(kStyleSheet);
  for (const auto& [name, color] : variables) {
    sheet.replace(QLatin1String(name), color.name());
  }
  return sheet;
}

QPalette paletteFor(const Theme& colors) {
  QPalette palette(colors.window, colors.window);
  palette.setColor(QPalette::Base, colors.surface);
  palette.setColor(QPalette::Highlight, colors.accent);
  palette.setColor(QPalette::HighlightedText, colors.surface);
  palette.setColor(QPalette::PlaceholderText, colors.mutedText);
  for (const QPalette::ColorRole role : {QPalette::Text, QPalette::WindowText, QPalette::ButtonText}) {
    palette.setColor(role, colors.text);
    palette.setColor(QPalette::Disabled, role, colors.wire);
  }
  return palette;
}

}  // namespace

QColor Theme::tint(const QColor& color, float amount) const {
  return QColor::fromRgbF(std::lerp(surface.redF(), color.redF(), amount),
                          std::lerp(surface.greenF(), color.greenF(), amount),
                          std::lerp(surface.blueF(), color.blueF(), amount));
}

const Theme& theme() {
  static const Theme kLight{
      .window = QColor(0xf2f4f7),
      .surface = QColor(0xffffff),
      .canvas = QColor(0xfafbfc),
      .border = QColor(0xd6dae1),
      .text = QColor(0x1d232b),
      .mutedText = QColor(0x5f6a78),
      .wire = QColor(0x8d97a5),
      .accent = QColor(0x1f63d0),
      .red = QColor(0xc42b2b),
      .green = QColor(0x1b7d3c),
      .amber = QColor(0xa86400),
      .violet = QColor(0x7a45cc),
      .teal = QColor(0x0b7580),
  };
  return kLight;
}

void applyTheme(QApplication& application) {
  QApplication::setStyle(QStringLiteral("Fusion"));
  QApplication::setPalette(paletteFor(theme()));
  application.setStyleSheet(styleSheetFor(theme()));
}

}  // namespace hone
