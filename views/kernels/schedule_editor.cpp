#include "views/kernels/schedule_editor.h"

#include <QPainter>
#include <QScrollBar>
#include <QSyntaxHighlighter>
#include <QTextBlock>

#include "views/common/text.h"
#include "views/common/theme.h"
#include "views/kernels/syntax.h"

namespace hone {
namespace {

// Each mark is an object of Qt's, and a pasted text could ask for thousands.
constexpr int kMaxMarks = 500;

class Highlighter : public QSyntaxHighlighter {
 public:
  using QSyntaxHighlighter::QSyntaxHighlighter;

 protected:
  void highlightBlock(const QString& text) override {
    for (const QTextLayout::FormatRange& range : colorsOf(text, Language::Schedule)) {
      setFormat(range.start, range.length, range.format);
    }
  }
};

}  // namespace

ScheduleEditor::ScheduleEditor() : gutter_(new QWidget(this)) {
  setObjectName("scheduleCode");
  setFont(codeFont());
  setTabChangesFocus(true);
  setViewportMargins(fontMetrics().horizontalAdvance("000") + 6, 0, 0, 0);
  gutter_->installEventFilter(this);

  auto* highlighter = new Highlighter(document());
  onThemeChanged(this, [this, highlighter] {
    highlighter->rehighlight();
    decorate();
  });
  connect(this, &QPlainTextEdit::updateRequest, gutter_, qOverload<>(&QWidget::update));
  // Qt also reports a change of colours as a change of text.
  connect(this, &QPlainTextEdit::textChanged, this, [this] {
    if (std::exchange(knownText_, toPlainText()) != toPlainText()) {
      origins_.clear();
      setError(-1, {});
    }
  });
}

void ScheduleEditor::replaceText(const QString& text) {
  QTextCursor all(document());
  all.select(QTextCursor::Document);
  all.insertText(text);
  moveCursor(QTextCursor::Start);
}

void ScheduleEditor::setOrigins(std::map<int, LineOrigin> origins) {
  origins_ = std::move(origins);
  decorate();
}

void ScheduleEditor::setError(int line, const QString& reason) {
  errorLine_ = line;
  gutter_->setToolTip(line < 0 ? QString() : plainToolTip(reason));
  decorate();
}

void ScheduleEditor::goToLine(int line) {
  setTextCursor(QTextCursor(document()->findBlockByNumber(line)));
  pickCurrentLine();
}

void ScheduleEditor::setSearchText(const QString& text) {
  searchText_ = text;
  decorate();
}

Kinship ScheduleEditor::kinshipAt(int line) const {
  const auto origin = origins_.find(line);
  return origin == origins_.end() ? Kinship::None : kinshipOf(chosen_, origin->second);
}

void ScheduleEditor::markKin(const LineOrigin& chosen, bool reveal) {
  chosen_ = chosen;
  decorate();
  const int firstInView = firstVisibleBlock().blockNumber();
  const int lastInView = cursorForPosition(viewport()->rect().bottomLeft()).blockNumber();
  int first = -1;
  for (const auto& [line, origin] : origins_) {
    if (reveal && kinshipOf(chosen, origin) == Kinship::Counterpart) {
      if (line >= firstInView && line < lastInView) {
        return;
      }
      first = first < 0 ? line : first;
    }
  }
  if (first >= 0) {
    verticalScrollBar()->setValue(document()->findBlockByNumber(first).firstLineNumber() - 2);
  }
}

void ScheduleEditor::pickCurrentLine() {
  const auto origin = origins_.find(currentLine());
  emit picked(origin == origins_.end() ? LineOrigin() : origin->second);
}

void ScheduleEditor::keyPressEvent(QKeyEvent* event) {
  const int line = currentLine();
  QPlainTextEdit::keyPressEvent(event);
  if (line != currentLine() && !origins_.empty()) {
    pickCurrentLine();
  }
}

void ScheduleEditor::mouseReleaseEvent(QMouseEvent* event) {
  QPlainTextEdit::mouseReleaseEvent(event);
  pickCurrentLine();
}

void ScheduleEditor::decorate() {
  QList<QTextEdit::ExtraSelection> marks;
  const auto markLine = [&](int line, const QColor& color) -> QTextCharFormat& {
    // With its line break, so that the tint spans every row of a line that wraps.
    QTextCursor cursor(document()->findBlockByNumber(line));
    if (!cursor.movePosition(QTextCursor::NextBlock, QTextCursor::KeepAnchor)) {
      cursor.movePosition(QTextCursor::End, QTextCursor::KeepAnchor);
    }
    marks.append({cursor, {}});
    marks.last().format.setBackground(color);
    marks.last().format.setProperty(QTextFormat::FullWidthSelection, true);
    return marks.last().format;
  };
  for (const auto& [line, origin] : origins_) {
    if (const Kinship kinship = kinshipOf(chosen_, origin);
        kinship != Kinship::None && marks.size() < kMaxMarks) {
      markLine(line, kinshipTint(kinship));
    }
  }
  if (errorLine_ >= 0 && errorLine_ < blockCount()) {
    QTextCharFormat& format = markLine(errorLine_, theme().tint(theme().red, 0.15F));
    format.setUnderlineStyle(QTextCharFormat::WaveUnderline);
    format.setUnderlineColor(theme().red);
  }
  for (QTextCursor found = document()->find(searchText_); !found.isNull() && marks.size() < kMaxMarks;
       found = document()->find(searchText_, found)) {
    marks.append({found, {}});
    marks.last().format.setBackground(searchTint());
  }
  setExtraSelections(marks);
  gutter_->update();
}

void ScheduleEditor::resizeEvent(QResizeEvent* event) {
  QPlainTextEdit::resizeEvent(event);
  gutter_->setGeometry(0, 0, viewportMargins().left(), height());
}

bool ScheduleEditor::eventFilter(QObject* watched, QEvent* event) {
  if (watched == gutter_ && event->type() == QEvent::Paint) {
    paintGutter();
    return true;
  }
  return QPlainTextEdit::eventFilter(watched, event);
}

void ScheduleEditor::paintGutter() {
  QPainter painter(gutter_);
  painter.fillRect(gutter_->rect(), theme().surface);
  painter.setFont(font());
  for (QTextBlock block = firstVisibleBlock(); block.isValid(); block = block.next()) {
    const QRect bounds = blockBoundingGeometry(block).translated(contentOffset()).toRect();
    if (bounds.top() > gutter_->height()) {
      break;
    }
    const QRect area(0, bounds.top(), gutter_->width(), bounds.height());
    const bool isWrong = block.blockNumber() == errorLine_;
    if (isWrong) {
      painter.fillRect(area, theme().red);
    }
    paintKinshipBar(painter, area, kinshipAt(block.blockNumber()));
    painter.setPen(isWrong ? theme().surface : theme().wire);
    painter.drawText(area.adjusted(0, 0, -5, 0), Qt::AlignRight, QString::number(block.blockNumber() + 1));
  }
}

}  // namespace hone
