#pragma once

#include <QColor>
#include <functional>

class QObject;

namespace hone {

// Every colour that the window uses, by purpose.
struct Theme {
  bool dark = false;
  QColor window;
  QColor surface;  // Lists, code, plots and graph boxes.
  QColor canvas;   // Behind a graph.
  QColor border;
  QColor text;
  QColor mutedText;
  QColor wire;
  QColor accent;
  QColor red;
  QColor green;
  QColor amber;
  QColor violet;
  QColor teal;

  // The surface with a little of `color` in it.
  QColor tint(const QColor& color, float amount = 0.1F) const;
  QColor series(int index) const;      // Distinct colours for curves; they repeat after eight.
  QColor heat(double fraction) const;  // From the surface at 0 to hot at 1. `text` is legible on all of it.
};

enum class ThemeName : uint8_t { Light, Dark };

// Read it when painting. Whatever keeps a colour must also follow onThemeChanged().
const Theme& theme();
void applyTheme(ThemeName name);

// Calls `update` after each change of theme, for as long as `owner` lives.
void onThemeChanged(QObject* owner, std::function<void()> update);

}  // namespace hone
