#pragma once

#include <QPlainTextEdit>
#include <map>

#include "views/kernels/code_pane.h"

namespace hone {

// Edits a schedule's text, with line numbers, the marks of the other panes, and an error at its line.
class ScheduleEditor : public QPlainTextEdit, public CodePane {
  Q_OBJECT

 public:
  ScheduleEditor();

  void replaceText(const QString& text);  // As one edit, which can be undone.
  // By line. Both hold for the text as it is now, and the next edit drops them.
  void setOrigins(std::map<int, LineOrigin> origins);
  void setError(int line, const QString& reason);
  int errorLine() const { return errorLine_; }  // Negative if there is none.

  QWidget* widget() override { return this; }
  QStringList lines() const override { return toPlainText().split('\n'); }
  int currentLine() const override { return textCursor().blockNumber(); }
  void goToLine(int line) override;
  void setSearchText(const QString& text) override;
  void markKin(const LineOrigin& chosen, bool reveal) override;
  Kinship kinshipAt(int line) const override;

 signals:
  void picked(const hone::LineOrigin& origin);

 protected:
  void resizeEvent(QResizeEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void pickCurrentLine();
  void decorate();
  void paintGutter();

  QWidget* gutter_;
  std::map<int, LineOrigin> origins_;
  LineOrigin chosen_;
  QString searchText_;
  QString knownText_;
  int errorLine_ = -1;
};

}  // namespace hone
