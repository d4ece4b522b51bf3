#include "views/common/theme.h"

#include <QApplication>
#include <QPalette>
#include <QProxyStyle>
#include <QStyleOption>
#include <QToolTip>
#include <algorithm>
#include <cmath>

namespace hone {
namespace {

// Widgets opt in through their "role" property; see setRole().
constexpr const char* kStyleSheet = R"(
QFrame[role="bar"] { background: @surface; border-bottom: 1px solid @border; }
QMenuBar { background: @surface; }
QStatusBar { border-top: 1px solid @border; }
QStatusBar::item { border: none; }
QMainWindow::separator { background: @border; width: 3px; height: 3px; }
QMainWindow::separator:hover { background: @accent; }
QMainWindow > QTabBar { qproperty-drawBase: 0; }
QMainWindow > QTabBar::tab { padding: 4px 10px; color: @muted; background: @window; border: none;
                             border-top: 2px solid transparent; }
QMainWindow > QTabBar::tab:selected { color: @text; background: @surface; border-top-color: @accent; }
QToolBar { background: @surface; border: none; border-bottom: 1px solid @border; spacing: 2px; padding: 2px; }
QToolTip { background: @surface; color: @text; border: 1px solid @faint; }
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
QFrame[role="notice"] { background: @selection; border-bottom: 1px solid @accent; }
*[role="card"] { background: @canvas; border: 1px solid @border; border-radius: 6px; text-align: left; }
*[role="card"]:hover, *[role="card"]:focus { background: @selection; border-color: @accent; outline: none; }
QLabel[role="complaint"] { color: @red; }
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
      {"@pressed", colors.dark ? colors.accent.lighter(120) : colors.accent.darker(120)},
      {"@selection", colors.tint(colors.accent, colors.dark ? 0.28F : 0.18F)},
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
  palette.setColor(QPalette::AlternateBase, colors.canvas);
  palette.setColor(QPalette::Link, colors.accent);
  palette.setColor(QPalette::LinkVisited, colors.accent);
  palette.setColor(QPalette::ToolTipBase, colors.surface);
  palette.setColor(QPalette::ToolTipText, colors.text);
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

const Theme kLight{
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

const Theme kDark{
    .dark = true,
    .window = QColor(0x2b3039),
    .surface = QColor(0x1e2228),
    .canvas = QColor(0x181b20),
    .border = QColor(0x3f4652),
    .text = QColor(0xe1e5eb),
    .mutedText = QColor(0x9ea8b6),
    .wire = QColor(0x727d8c),
    .accent = QColor(0x6aa7ff),
    .red = QColor(0xff7f78),
    .green = QColor(0x5cc883),
    .amber = QColor(0xe8ad4c),
    .violet = QColor(0xb896f8),
    .teal = QColor(0x4cc6d0),
};

const Theme* current = &kLight;

// Fusion outlines a field in a darker shade of the window's colour, which on a dark surface is no outline.
class OutlinedFusion : public QProxyStyle {
 public:
  OutlinedFusion() : QProxyStyle(QStringLiteral("Fusion")) {}

  void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                     const QWidget* widget) const override {
    const auto draw = [&](const QStyleOption& shown) {
      QProxyStyle::drawPrimitive(element, &shown, painter, widget);
    };
    const bool isField =
        element == PE_FrameLineEdit || element == PE_IndicatorCheckBox || element == PE_IndicatorRadioButton;
    if (!isField ||
        !(drawOutlined<QStyleOptionFrame>(option, draw) || drawOutlined<QStyleOptionButton>(option, draw))) {
      draw(*option);
    }
  }

  void drawComplexControl(ComplexControl control, const QStyleOptionComplex* option, QPainter* painter,
                          const QWidget* widget) const override {
    const auto draw = [&](const QStyleOptionComplex& shown) {
      QProxyStyle::drawComplexControl(control, &shown, painter, widget);
    };
    if (!drawOutlined<QStyleOptionSpinBox>(option, draw) &&
        !drawOutlined<QStyleOptionComboBox>(option, draw)) {
      draw(*option);
    }
  }

 private:
  template <typename Option, typename Draw>
  static bool drawOutlined(const QStyleOption* option, const Draw& draw) {
    const auto* typed = qstyleoption_cast<const Option*>(option);
    if (typed == nullptr || !current->dark) {
      return false;
    }
    Option outlined = *typed;
    outlined.palette.setColor(QPalette::Window, current->wire);
    draw(outlined);
    return true;
  }
};

// Its name is the theme's, so Qt's own signal carries the news.
QObject& themeNotifier() {
  static QObject notifier;
  return notifier;
}

}  // namespace

QColor Theme::tint(const QColor& color, float amount) const {
  return QColor::fromRgbF(std::lerp(surface.redF(), color.redF(), amount),
                          std::lerp(surface.greenF(), color.greenF(), amount),
                          std::lerp(surface.blueF(), color.blueF(), amount));
}

QColor Theme::series(int index) const {
  const QColor pink(dark ? 0xf48cc8 : 0xc2307f);
  const QColor colors[] = {accent, amber, green, violet, teal, red, pink, mutedText};
  return colors[static_cast<size_t>(index) % std::size(colors)];
}

QColor Theme::heat(double fraction) const {
  const auto amount = static_cast<float>(std::clamp(fraction, 0.0, 1.0));
  return tint(QColor::fromHsvF(std::lerp(0.12F, 0.02F, amount), dark ? 0.9F : 0.7F, dark ? 0.7F : 1.0F),
              std::sqrt(amount));
}

const Theme& theme() { return *current; }

void applyTheme(ThemeName name) {
  current = name == ThemeName::Dark ? &kDark : &kLight;
  if (qApp->styleSheet().isEmpty()) {
    QApplication::setStyle(new OutlinedFusion);
  }
  QApplication::setPalette(paletteFor(theme()));
  QToolTip::setPalette(paletteFor(theme()));
  qApp->setStyleSheet(styleSheetFor(theme()));
  themeNotifier().setObjectName(theme().dark ? "dark" : "light");
}

void onThemeChanged(QObject* owner, std::function<void()> update) {
  QObject::connect(&themeNotifier(), &QObject::objectNameChanged, owner, std::move(update));
}

}  // namespace hone
