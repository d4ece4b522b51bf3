#pragma once

#include <QPlainTextEdit>

#include "support/log.h"
#include "views/common/workspace.h"

namespace hone {

// The document's lines and the compiler's, each with its time.
class LogView : public QPlainTextEdit {
  Q_OBJECT

 public:
  explicit LogView(const Document& document);

 private:
  void addLine(const QString& line);

  LogListener listener_;
};

Dock* makeLogDock(const Document& document);

}  // namespace hone
