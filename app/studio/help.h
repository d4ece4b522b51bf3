#pragma once

#include <QString>

class QMainWindow;

namespace hone {

void showShortcuts(QMainWindow* window);  // Those in its menus.
void showAbout(QMainWindow* window);
QString translationNote();

}  // namespace hone
