#include "app/studio/application.h"

#include <QApplication>
#include <QDir>
#include <QIcon>
#include <QLibraryInfo>
#include <QPalette>
#include <QSettings>
#include <QTranslator>
#include <clocale>

#include "views/common/settings.h"

namespace hone {
namespace {

// The first of the user's languages that Hone speaks. Chinese goes by script, so that Hong Kong gets the
// traditional text and Singapore the simplified.
QString systemLanguage() {
  for (const QString& name : QLocale::system().uiLanguages()) {
    const QLocale locale(name);
    if (locale.language() == QLocale::Chinese) {
      return locale.script() == QLocale::TraditionalHanScript ? "zh_TW" : "zh_CN";
    }
    if (locale.language() == QLocale::English) {
      break;
    }
  }
  return "en";
}

void installTranslations(const QString& language) {
  qDeleteAll(qApp->findChildren<QTranslator*>());
  if (language == "en") {
    return;
  }
  for (const QString& file : {QLibraryInfo::path(QLibraryInfo::TranslationsPath) + "/qtbase_" + language,
                              ":/translations/hone_" + language}) {
    auto* translator = new QTranslator(qApp);
    if (translator->load(file)) {
      QApplication::installTranslator(translator);
    }
  }
}

}  // namespace

void setUpApplication() {
  // Qt adopts the user's C locale, in which XGBoost, LightGBM and LLVM might read and write decimal commas.
  // The window's own numbers follow QLocale, which this leaves alone.
  std::setlocale(LC_NUMERIC, "C");
  installTranslations(chosenLanguage().isEmpty() ? systemLanguage() : chosenLanguage());

  const bool desktopIsDark = QApplication::palette().window().color().lightnessF() < 0.5F;
  const QString name = openSettings().value("theme", desktopIsDark ? "dark" : "light").toString();
  applyTheme(name == "dark" ? ThemeName::Dark : ThemeName::Light);
  QApplication::setWindowIcon(QIcon(":/hone.svg"));
  QApplication::setDesktopFileName("hone");
}

QString chosenLanguage() { return openSettings().value("language").toString(); }

void chooseLanguage(const QString& language) { openSettings().setValue("language", language); }

void chooseTheme(ThemeName name) {
  applyTheme(name);
  openSettings().setValue("theme", name == ThemeName::Dark ? "dark" : "light");
}

QString samplesFolder() {
  const QDir above(QApplication::applicationDirPath() + "/..");
  return QDir::cleanPath(
      above.filePath(above.exists("share/hone/samples") ? "share/hone/samples" : "samples"));
}

}  // namespace hone
