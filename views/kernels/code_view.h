#pragma once

#include <QAbstractScrollArea>

#include "views/kernels/code_pane.h"
#include "views/kernels/code_text.h"
#include "views/kernels/syntax.h"

namespace hone {

// A read-only listing. Only what is in view is laid out: a text document would do all of a long listing at
// once, and stall the window. Lines are selected whole, and Ctrl+C copies them.
class CodeView : public QAbstractScrollArea, public CodePane {
  Q_OBJECT

 public:
  CodeView(const char* id, Language language);

  void setLanguage(Language language) { language_ = language; }  // For the next code.

  void setCode(CodeTextPtr code, bool keepPlace = false);
  void setMessage(const QString& message);  // In place of any code.
  void setStale(bool stale);                // Fades the code until the next is set.
  bool isStale() const { return stale_; }
  void setWrapping(bool wraps) { wraps_ = wraps; }

  QRect rectOfLine(int line) const;  // In the viewport; its first row, if it wraps.
  void reveal(int line);

  QWidget* widget() override { return this; }
  QStringList lines() const override { return code_ ? code_->lines : QStringList(); }
  int currentLine() const override { return current_; }
  void goToLine(int line) override { pick(line, false); }
  void setSearchText(const QString& text) override;
  void markKin(const LineOrigin& chosen, bool reveal) override;
  Kinship kinshipAt(int line) const override { return kinships_.at(line); }

 signals:
  void picked(const hone::LineOrigin& origin);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;

 private:
  // A line, or a part of one that wraps.
  struct Row {
    int line = 0;
    int start = 0;
    int length = 0;
  };

  int lineCount() const { return static_cast<int>(kinships_.size()); }
  int rowHeight() const { return fontMetrics().height() + 1; }
  qreal columnWidth() const;
  int gutterWidth() const;
  int visibleRows() const;
  int visibleColumns() const;
  int rowOfLine(int line) const;
  void layOutRows();
  void pick(int line, bool extend);
  void pickAt(int y, bool extend);
  void revealKin();
  void paintGutter(QPainter& painter, const Row& row, const QRect& area) const;
  void paintText(QPainter& painter, const Row& row, const QRect& area) const;
  void paintOverview(QPainter& painter) const;

  Language language_;
  CodeTextPtr code_;
  std::vector<Row> rows_;
  QString message_;
  QString searchText_;
  LineOrigin chosen_;
  std::vector<Kinship> kinships_;  // For each line.
  int current_ = -1;
  int anchor_ = -1;  // The other end of the selection.
  bool wraps_ = false;
  bool stale_ = false;
};

}  // namespace hone
