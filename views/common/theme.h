#pragma once

#include <QColor>

class QApplication;

namespace hone {

// Every colour that the window uses, by purpose.
struct Theme {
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
};

const Theme& theme();
void applyTheme(QApplication& application);

}  // namespace hone
