#include "app/studio/log_dock.h"

#include <QAction>
#include <QFontDatabase>
#include <QTime>
#include <QToolButton>

#include "views/common/text.h"
#include "views/common/widgets.h"

namespace hone {
namespace {

constexpr int kMostLines = 5000;

}  // namespace

LogView::LogView(const Document& document)
    : listener_(LogLevel::Info, [this](LogLevel, std::string_view module, std::string_view message) {
        const QString line = '[' + toQString(module) + "] " + toQString(message);
        QMetaObject::invokeMethod(this, [this, line] { addLine(line); }, Qt::QueuedConnection);
      }) {
  setObjectName("logText");
  setReadOnly(true);
  setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
  setMaximumBlockCount(kMostLines);
  setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
  connect(&document.messages(), &Messages::logged, this, &LogView::addLine);
}

void LogView::addLine(const QString& line) {
  appendPlainText(QTime::currentTime().toString("HH:mm:ss  ") + QString(line).replace('\n', "\n          "));
}

Dock* makeLogDock(const Document& document) {
  auto* view = new LogView(document);
  auto* dock = new Dock("log", LogView::tr("Log"), view);
  QAction* clear = makeAction(dock, "clearLog", LogView::tr("Clear"));
  QObject::connect(clear, &QAction::triggered, view, &LogView::clear);
  dock->addControl(makeIconButton(clear, "delete"));
  return dock;
}

}  // namespace hone
