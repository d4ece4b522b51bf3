#include <QApplication>
#include <QCommandLineParser>
#include <clocale>

#include "app/studio/main_window.h"
#include "views/common/theme.h"

namespace {

int runWindow(const QStringList& files) {
  hone::MainWindow window;
  window.show();
  if (!files.isEmpty()) {
    window.openFile(files.first());
  }
  return QApplication::exec();
}

}  // namespace

int main(int argc, char** argv) {
  QApplication application(argc, argv);
  QApplication::setApplicationName("hone");
  QApplication::setApplicationVersion(HONE_VERSION);
  // Qt adopts the user's C locale, in which the compiler's libraries might read and write decimal commas.
  std::setlocale(LC_NUMERIC, "C");

  QCommandLineParser parser;
  parser.setApplicationDescription(
      QApplication::translate("main", "Inspect, tune and export an ONNX model."));
  parser.addHelpOption();
  parser.addVersionOption();
  parser.addPositionalArgument("MODEL", QApplication::translate("main", "An .onnx or .hk file."), "[MODEL]");
  parser.process(application);
  if (parser.positionalArguments().size() > 1) {
    parser.showHelp(1);
  }

  hone::applyTheme(application);
  const int status = runWindow(parser.positionalArguments());
  hone::waitForBackgroundWork();
  return status;
}
