#pragma once

#include <QPlainTextEdit>

#include "views/kernels/syntax.h"

namespace hone {

// Read-only code. Lines are coloured as they scroll into view: a QSyntaxHighlighter would do all of a long
// listing at once, and stall the window.
class CodeView : public QPlainTextEdit {
 public:
  explicit CodeView(const char* id);

  void setCode(const QString& code, Language language);
  void setMessage(const QString& message);  // In place of any code.

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  void colorVisibleLines();

  Language language_ = Language::Kernel;
  QString message_;
};

}  // namespace hone
