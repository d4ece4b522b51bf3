#include "views/common/diff_view.h"

#include <QClipboard>
#include <QFontDatabase>
#include <QGuiApplication>
#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>
#include <algorithm>

#include "views/common/theme.h"
#include "views/common/widgets.h"

namespace hone {
namespace {

constexpr int kMostShownCharacters = 2000;
constexpr int kRowsOfContext = 3;

QStringList splitLines(QString text) {
  text.replace('\t', QStringLiteral("    "));
  QStringList lines = text.split('\n');
  if (lines.back().isEmpty()) {
    lines.removeLast();
  }
  return lines;
}

// What is left of `line` without the start and the end that it shares with `other`.
QTextLayout::FormatRange differingPart(const QString& line, const QString& other) {
  const auto start = std::mismatch(line.begin(), line.end(), other.begin(), other.end()).first - line.begin();
  const auto end =
      std::mismatch(line.rbegin(), line.rend() - start, other.rbegin(), other.rend() - start).first.base();
  return {static_cast<int>(start), static_cast<int>(end - line.begin() - start), {}};
}

}  // namespace

DiffView::DiffView(const char* id) : titles_{tr("Before"), tr("After")} {
  setObjectName(id);
  setFrameShape(QFrame::NoFrame);
  setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
  connect(&job_, &Job::failed, this, [this](const Problem& problem) { setMessage(problem.message); });
}

void DiffView::setTitles(const QString& before, const QString& after) {
  titles_[Before] = before;
  titles_[After] = after;
  viewport()->update();
}

void DiffView::setHighlighter(Highlighter highlighter) {
  highlighter_ = std::move(highlighter);
  viewport()->update();
}

void DiffView::setTexts(const QString& before, const QString& after, LineKey keyOf) {
  job_.start(
      [before, after, keyOf = std::move(keyOf)](const JobContext&) { return compare(before, after, keyOf); },
      [this](Diff diff) {
        message_.clear();
        showDiff(std::move(diff));
        emit compared();
      });
}

void DiffView::setMessage(const QString& message) {
  job_.cancel();
  message_ = message;
  showDiff({});
}

DiffView::Diff DiffView::compare(const QString& before, const QString& after, const LineKey& keyOf) {
  Diff diff{.lines = {splitLines(before), splitLines(after)}};
  diff.rows = diffLines(diff.lines[Before], diff.lines[After], keyOf);
  for (int row = 0; row < std::ssize(diff.rows); ++row) {
    if (diff.rows[row].kind != DiffRow::Kind::Same &&
        (row == 0 || diff.rows[row - 1].kind == DiffRow::Kind::Same)) {
      diff.changes.push_back(row);
    }
  }
  for (const QString& line : diff.lines[Before] + diff.lines[After]) {
    diff.longestLine = std::clamp(static_cast<int>(line.size()), diff.longestLine, kMostShownCharacters);
  }
  return diff;
}

void DiffView::showDiff(Diff diff) {
  diff_ = std::move(diff);
  current_ = anchor_ = -1;
  updateScrollRanges();
  verticalScrollBar()->setValue(diff_.changes.empty() ? 0 : diff_.changes[0] - kRowsOfContext);
  viewport()->update();
}

void DiffView::showLine(Side side, int line) {
  const auto found = std::ranges::find(diff_.rows, line, side == Before ? &DiffRow::before : &DiffRow::after);
  if (line >= 0 && found != diff_.rows.end()) {
    side_ = side;
    moveTo(static_cast<int>(found - diff_.rows.begin()));
  }
}

void DiffView::nextChange() {
  if (!diff_.changes.empty()) {
    const auto next = std::ranges::upper_bound(diff_.changes, current_);
    pick(next == diff_.changes.end() ? diff_.changes.front() : *next);
  }
}

void DiffView::previousChange() {
  if (!diff_.changes.empty()) {
    const auto next = std::ranges::lower_bound(diff_.changes, current_);
    pick(next == diff_.changes.begin() ? diff_.changes.back() : *std::prev(next));
  }
}

// Room for the line's number and its sign.
int DiffView::gutterWidth() const {
  return fontMetrics().horizontalAdvance(QString::number(diff_.rows.size()) + QStringLiteral(" + ")) + 6;
}

int DiffView::rowAt(int y) const { return verticalScrollBar()->value() + (y - headerHeight()) / rowHeight(); }

void DiffView::updateScrollRanges() {
  const int page = std::max(1, (viewport()->height() - headerHeight()) / rowHeight());
  verticalScrollBar()->setRange(0, std::max(0, static_cast<int>(diff_.rows.size()) - page));
  verticalScrollBar()->setPageStep(page);
  const int character = fontMetrics().horizontalAdvance('0');
  const int room = viewport()->width() / 2 - gutterWidth();
  horizontalScrollBar()->setRange(
      0, diff_.rows.empty() ? 0 : std::max(0, (diff_.longestLine + 1) * character - room));
  horizontalScrollBar()->setPageStep(room);
  horizontalScrollBar()->setSingleStep(4 * character);
}

void DiffView::moveTo(int row, bool extend) {
  current_ = std::clamp(row, 0, static_cast<int>(diff_.rows.size()) - 1);
  anchor_ = extend && anchor_ >= 0 ? anchor_ : current_;
  QScrollBar& bar = *verticalScrollBar();
  const int nearest = std::clamp(bar.value(), current_ - bar.pageStep() + 1, current_);
  bar.setValue(std::abs(nearest - bar.value()) > 1 ? current_ - bar.pageStep() / 3 : nearest);
  viewport()->update();
}

void DiffView::pick(int row, bool extend) {
  if (diff_.rows.empty()) {
    return;
  }
  moveTo(row, extend);
  const Side side = lineAt(current_, side_) >= 0 ? side_ : (side_ == Before ? After : Before);
  emit linePicked(side, lineAt(current_, side));
}

void DiffView::copySelection() const {
  QString text;
  for (int row = std::min(anchor_, current_); row >= 0 && row <= std::max(anchor_, current_); ++row) {
    if (const int line = lineAt(row, side_); line >= 0) {
      text += diff_.lines[side_][line] + '\n';
    }
  }
  QGuiApplication::clipboard()->setText(text);
}

void DiffView::resizeEvent(QResizeEvent* /*event*/) { updateScrollRanges(); }

void DiffView::keyPressEvent(QKeyEvent* event) {
  const bool extend = event->modifiers().testFlag(Qt::ShiftModifier);
  const int last = static_cast<int>(diff_.rows.size()) - 1;
  if (event->matches(QKeySequence::Copy)) {
    copySelection();
  } else if (event->matches(QKeySequence::SelectAll)) {
    anchor_ = std::min(0, last);
    current_ = last;
    viewport()->update();
  } else if (event->key() == Qt::Key_Up || event->key() == Qt::Key_Down) {
    pick(current_ + (event->key() == Qt::Key_Up ? -1 : 1), extend);
  } else if (event->key() == Qt::Key_Home || event->key() == Qt::Key_End) {
    pick(event->key() == Qt::Key_Home ? 0 : last, extend);
  } else if (event->key() == Qt::Key_N) {
    nextChange();
  } else if (event->key() == Qt::Key_P) {
    previousChange();
  } else {
    QAbstractScrollArea::keyPressEvent(event);
  }
}

void DiffView::mousePressEvent(QMouseEvent* event) {
  if (event->pos().y() >= headerHeight()) {
    side_ = event->pos().x() < viewport()->width() / 2 ? Before : After;
    pick(rowAt(event->pos().y()), event->modifiers().testFlag(Qt::ShiftModifier));
  }
}

void DiffView::mouseMoveEvent(QMouseEvent* event) {
  if (current_ >= 0) {
    moveTo(rowAt(event->pos().y()), true);
  }
}

void DiffView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(viewport());
  painter.fillRect(viewport()->rect(), theme().surface);
  if (diff_.rows.empty()) {
    painter.end();
    paintPlaceholder(viewport(), message_);
    return;
  }
  paintSide(painter, Before);
  paintSide(painter, After);
  painter.setClipping(false);
  painter.fillRect(viewport()->width() / 2, 0, 1, viewport()->height(), theme().border);
}

void DiffView::paintSide(QPainter& painter, Side side) const {
  const int width = viewport()->width() / 2;
  const QRect header(side == Before ? 0 : width + 1, 0, width, headerHeight());
  painter.setClipping(false);
  painter.fillRect(header, theme().window);
  painter.setFont(QGuiApplication::font());
  painter.setPen(theme().text);
  const QRect title = header.adjusted(8, 0, -8, 0);
  painter.drawText(title, Qt::AlignVCenter,
                   painter.fontMetrics().elidedText(titles_[side], Qt::ElideRight, title.width()));
  painter.setFont(font());

  QRect area(header.left(), headerHeight(), width, rowHeight());
  for (int row = verticalScrollBar()->value();
       row < std::ssize(diff_.rows) && area.top() < viewport()->height(); ++row) {
    paintRow(painter, side, row, area);
    area.translate(0, rowHeight());
  }
}

void DiffView::paintRow(QPainter& painter, Side side, int row, const QRect& area) const {
  const DiffRow::Kind kind = diff_.rows[row].kind;
  const int line = lineAt(row, side);
  const QColor color = side == Before ? theme().red : theme().green;
  painter.setClipRect(area);
  if (kind != DiffRow::Kind::Same) {
    painter.fillRect(area, line < 0 ? theme().window : theme().tint(color));
  }
  if (row >= std::min(anchor_, current_) && row <= std::max(anchor_, current_)) {
    QColor veil = theme().accent;
    veil.setAlphaF(side == side_ ? 0.22F : 0.1F);
    painter.fillRect(area, veil);
  }
  if (line < 0) {
    return;
  }
  const QChar sign = kind == DiffRow::Kind::Same
                         ? u' '
                         : (kind == DiffRow::Kind::Changed ? u'~' : (side == Before ? u'−' : u'+'));
  painter.setPen(kind == DiffRow::Kind::Same ? theme().mutedText : color);
  painter.drawText(QRect(area.topLeft(), QSize(gutterWidth() - 6, area.height())),
                   Qt::AlignRight | Qt::AlignVCenter, QString::number(line + 1) + ' ' + sign);

  const QString text = diff_.lines[side][line].left(kMostShownCharacters);
  QTextLayout layout(text, font());
  QList<QTextLayout::FormatRange> formats =
      highlighter_ ? highlighter_(text) : QList<QTextLayout::FormatRange>();
  if (kind == DiffRow::Kind::Changed) {
    const Side other = side == Before ? After : Before;
    formats << differingPart(diff_.lines[side][line], diff_.lines[other][lineAt(row, other)]);
    formats.back().format.setBackground(theme().tint(color, 0.24F));
  }
  layout.setFormats(formats);
  layout.beginLayout();
  layout.createLine();
  layout.endLayout();
  painter.setClipRect(area.adjusted(gutterWidth(), 0, 0, 0));
  painter.setPen(theme().text);
  layout.draw(&painter, area.topLeft() + QPoint(gutterWidth() - horizontalScrollBar()->value(), 1));
}

}  // namespace hone
