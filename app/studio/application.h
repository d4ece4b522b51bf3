#pragma once

#include <QString>

#include "views/common/theme.h"

namespace hone {

// Applies the remembered language and theme. Call it once the QApplication has its name.
void setUpApplication();

// "en", "zh_CN", "zh_TW", or empty to follow the system. A change shows from the next start.
QString chosenLanguage();
void chooseLanguage(const QString& language);

void chooseTheme(ThemeName name);  // Applies and remembers it.

// Where the samples are, both in the build folder and once installed.
QString samplesFolder();

}  // namespace hone
