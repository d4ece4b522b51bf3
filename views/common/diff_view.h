#pragma once

#include <QAbstractScrollArea>
#include <QTextLayout>

#include "views/common/diff.h"
#include "views/common/job.h"

namespace hone {

// Two texts side by side, with their differences marked by sign and colour. The comparison runs off the GUI
// thread and only the rows in view are drawn, so the texts may be long.
// Keys: Up and Down, with Shift to select; N and P for the next and previous change; Ctrl+C copies one side.
class DiffView : public QAbstractScrollArea {
  Q_OBJECT

 public:
  enum Side { Before, After };
  using Highlighter = std::function<QList<QTextLayout::FormatRange>(const QString& line)>;

  explicit DiffView(const char* id = "diff");

  void setTitles(const QString& before, const QString& after);
  void setHighlighter(Highlighter highlighter);  // Syntax colours for one line.
  // Emits compared() once they are shown, scrolled to the first change.
  void setTexts(const QString& before, const QString& after, LineKey keyOf = {});
  void setMessage(const QString& message);  // In place of any texts.

  const std::vector<DiffRow>& rows() const { return diff_.rows; }
  const QStringList& lines(Side side) const { return diff_.lines[side]; }
  int changeCount() const { return static_cast<int>(diff_.changes.size()); }  // Runs of differing rows.
  int currentRow() const { return current_; }                                 // -1 if there is none.

  void showLine(Side side, int line);  // Makes its row the current one.
  void nextChange();
  void previousChange();

 signals:
  void compared();
  void linePicked(hone::DiffView::Side side, int line);  // By the user.

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;

 private:
  struct Diff {
    QStringList lines[2];
    std::vector<DiffRow> rows;
    std::vector<int> changes;  // The first row of each.
    int longestLine = 0;
  };

  static Diff compare(const QString& before, const QString& after, const LineKey& keyOf);
  void showDiff(Diff diff);
  int lineAt(int row, Side side) const {
    return side == Before ? diff_.rows[row].before : diff_.rows[row].after;
  }
  int rowHeight() const { return fontMetrics().height() + 2; }
  int headerHeight() const { return rowHeight() + 8; }
  int gutterWidth() const;
  int rowAt(int y) const;
  void updateScrollRanges();
  void moveTo(int row, bool extend = false);
  void pick(int row, bool extend = false);
  void copySelection() const;
  void paintSide(QPainter& painter, Side side) const;
  void paintRow(QPainter& painter, Side side, int row, const QRect& area) const;

  Diff diff_;
  QString titles_[2];
  QString message_;
  Highlighter highlighter_;
  int current_ = -1;
  int anchor_ = -1;  // The other end of the selection.
  Side side_ = After;
  Job job_;
};

}  // namespace hone
