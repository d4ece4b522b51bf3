#include <QApplication>
#include <QCommandLineParser>

#include "app/studio/application.h"
#include "app/studio/main_window.h"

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
  hone::setUpApplication();

  QCommandLineParser parser;
  parser.setApplicationDescription(
      QApplication::translate("main", "Inspect, tune and export an ONNX model."));
  parser.addHelpOption();
  parser.addVersionOption();
  parser.addPositionalArgument(
      "MODEL",
      QApplication::translate("main", "An .onnx model, a Darknet .cfg, an .hk kernel or a .hone project."),
      "[MODEL]");
  parser.process(application);
  if (parser.positionalArguments().size() > 1) {
    parser.showHelp(1);
  }

  const int status = runWindow(parser.positionalArguments());
  hone::waitForBackgroundWork();
  return status;
}
