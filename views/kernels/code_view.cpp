#include "views/kernels/code_view.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>
#include <algorithm>

#include "views/common/theme.h"
#include "views/common/widgets.h"

namespace hone {
namespace {

constexpr int kMargin = 4;
constexpr int kWrapIndent = 4;  // In columns, as is the next.
constexpr int kMinColumns = 16;
constexpr int kOverviewWidth = 4;
constexpr int kContextRows = 2;

}  // namespace

CodeView::CodeView(const char* id, Language language) : language_(language) {
  setObjectName(id);
  setFrameShape(NoFrame);
  setFont(codeFont());
  setFocusPolicy(Qt::StrongFocus);
}

void CodeView::setCode(CodeTextPtr code, bool keepPlace) {
  code_ = std::move(code);
  message_.clear();
  stale_ = false;
  current_ = anchor_ = -1;
  kinships_ = code_ ? code_->traced.kinshipsWith(chosen_) : std::vector<Kinship>();
  layOutRows();
  if (!keepPlace) {
    verticalScrollBar()->setValue(0);
    horizontalScrollBar()->setValue(0);
  }
  revealKin();
  viewport()->update();
}

void CodeView::setMessage(const QString& message) {
  setCode(nullptr);
  message_ = message;
}

void CodeView::setStale(bool stale) {
  stale_ = stale;
  viewport()->update();
}

void CodeView::setSearchText(const QString& text) {
  if (std::exchange(searchText_, text) != text) {
    horizontalScrollBar()->setValue(0);  // An earlier match may have led far to the right.
  }
  viewport()->update();
}

void CodeView::markKin(const LineOrigin& chosen, bool reveal) {
  chosen_ = chosen;
  if (code_) {
    kinships_ = code_->traced.kinshipsWith(chosen);
  }
  if (reveal) {
    anchor_ = current_ = -1;
    revealKin();
  }
  viewport()->update();
}

// The closest kin come to the top, unless some are in view already.
void CodeView::revealKin() {
  const auto closest = std::ranges::max_element(kinships_);
  if (closest == kinships_.end() || *closest == Kinship::None) {
    return;
  }
  const int top = verticalScrollBar()->value();
  for (int row = top; row < std::min<int>(top + visibleRows(), rows_.size()); ++row) {
    if (kinships_[rows_[row].line] == *closest) {
      return;
    }
  }
  verticalScrollBar()->setValue(rowOfLine(static_cast<int>(closest - kinships_.begin())) - kContextRows);
}

qreal CodeView::columnWidth() const { return QFontMetricsF(font()).horizontalAdvance('0'); }

int CodeView::gutterWidth() const {
  return fontMetrics().horizontalAdvance(QString::number(std::max(lineCount(), 10))) + 3 * kMargin;
}

int CodeView::visibleRows() const { return std::max(1, (viewport()->height() - kMargin) / rowHeight()); }

int CodeView::visibleColumns() const {
  const int width = viewport()->width() - gutterWidth() - kMargin - kOverviewWidth;
  return std::max(kMinColumns, static_cast<int>(width / columnWidth()));
}

int CodeView::rowOfLine(int line) const {
  return static_cast<int>(std::ranges::lower_bound(rows_, line, {}, &Row::line) - rows_.begin());
}

QRect CodeView::rectOfLine(int line) const {
  return {0, kMargin + (rowOfLine(line) - verticalScrollBar()->value()) * rowHeight(), viewport()->width(),
          rowHeight()};
}

void CodeView::layOutRows() {
  const int columns = visibleColumns();
  rows_.clear();
  for (int line = 0; line < lineCount(); ++line) {
    const QStringView text = code_->lines[line];
    const auto size = static_cast<int>(text.size());
    int start = 0;
    for (int room = columns; wraps_ && size - start > room; room = columns - kWrapIndent) {
      const auto space = static_cast<int>(text.mid(start, room).lastIndexOf(' '));
      rows_.push_back({line, start, space > 0 ? space + 1 : room});
      start += rows_.back().length;
    }
    rows_.push_back({line, start, size - start});
  }
  verticalScrollBar()->setRange(0, std::max(0, static_cast<int>(rows_.size()) - visibleRows()));
  verticalScrollBar()->setPageStep(visibleRows());
  horizontalScrollBar()->setRange(0, wraps_ || !code_ ? 0 : std::max(0, code_->longestLine - columns));
  horizontalScrollBar()->setPageStep(columns);
  horizontalScrollBar()->setSingleStep(kWrapIndent);
}

void CodeView::resizeEvent(QResizeEvent* /*event*/) { layOutRows(); }

void CodeView::reveal(int line) {
  const int row = rowOfLine(line);
  verticalScrollBar()->setValue(std::clamp(verticalScrollBar()->value(), row - visibleRows() + 1, row));
  const auto match = static_cast<int>(code_->lines[line].indexOf(searchText_, 0, Qt::CaseInsensitive));
  const int left = horizontalScrollBar()->value();
  if (!searchText_.isEmpty() && match >= 0 &&
      (match < left || match + searchText_.size() > left + visibleColumns())) {
    horizontalScrollBar()->setValue(match - visibleColumns() / 3);
  }
}

void CodeView::pick(int line, bool extend) {
  if (lineCount() == 0) {
    return;
  }
  current_ = std::clamp(line, 0, lineCount() - 1);
  anchor_ = extend && anchor_ >= 0 ? anchor_ : current_;
  reveal(current_);
  viewport()->update();
  if (!extend) {
    const LineOrigin* origin = code_->traced.originAt(current_);
    emit picked(origin != nullptr ? *origin : LineOrigin());
  }
}

void CodeView::pickAt(int y, bool extend) {
  if (!rows_.empty()) {
    const int row = verticalScrollBar()->value() + (y < 0 ? -1 : (y - kMargin) / rowHeight());
    pick(rows_[std::clamp<int>(row, 0, rows_.size() - 1)].line, extend);
  }
}

void CodeView::mousePressEvent(QMouseEvent* event) {
  if (event->button() == Qt::LeftButton) {
    pickAt(event->pos().y(), event->modifiers().testFlag(Qt::ShiftModifier));
  }
}

void CodeView::mouseMoveEvent(QMouseEvent* event) {
  if (event->buttons().testFlag(Qt::LeftButton)) {
    pickAt(event->pos().y(), true);
  }
}

void CodeView::keyPressEvent(QKeyEvent* event) {
  const std::pair<Qt::Key, int> moves[] = {{Qt::Key_Up, -1},
                                           {Qt::Key_Down, 1},
                                           {Qt::Key_PageUp, -visibleRows()},
                                           {Qt::Key_PageDown, visibleRows()},
                                           {Qt::Key_Home, -lineCount()},
                                           {Qt::Key_End, lineCount()}};
  const auto* move = std::ranges::find(moves, event->key(), &std::pair<Qt::Key, int>::first);
  if (move != std::end(moves) && !rows_.empty()) {
    const int from = current_ >= 0 ? current_ : rows_[verticalScrollBar()->value()].line - 1;
    pick(from + move->second, event->modifiers().testFlag(Qt::ShiftModifier));
  } else if (event->matches(QKeySequence::SelectAll)) {
    anchor_ = lineCount() - 1;
    current_ = std::min(0, anchor_);
    viewport()->update();
  } else if (event->matches(QKeySequence::Copy) && current_ >= 0) {
    const auto [first, last] = std::minmax(anchor_, current_);
    QGuiApplication::clipboard()->setText(code_->lines.mid(first, last - first + 1).join('\n') + '\n');
  } else {
    QAbstractScrollArea::keyPressEvent(event);
  }
}

void CodeView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(viewport());
  painter.fillRect(viewport()->rect(), theme().surface);
  if (!code_) {
    painter.end();
    paintPlaceholder(viewport(), message_);
    return;
  }
  painter.setFont(font());
  painter.setOpacity(stale_ ? 0.45 : 1);
  const auto [firstSelected, lastSelected] = std::minmax(anchor_, current_);
  QRect area(0, kMargin, viewport()->width(), rowHeight());
  for (size_t i = verticalScrollBar()->value(); i < rows_.size() && area.top() < viewport()->height(); ++i) {
    const Row& row = rows_[i];
    if (row.line >= firstSelected && row.line <= lastSelected) {
      painter.fillRect(area, hasFocus() ? theme().tint(theme().accent, 0.33F) : theme().border);
    } else if (kinships_[row.line] != Kinship::None) {
      painter.fillRect(area, kinshipTint(kinships_[row.line]));
    }
    paintGutter(painter, row, {0, area.top(), gutterWidth(), area.height()});
    paintText(painter, row, area.adjusted(gutterWidth() + kMargin, 0, 0, 0));
    area.translate(0, rowHeight());
  }
  paintOverview(painter);
}

void CodeView::paintGutter(QPainter& painter, const Row& row, const QRect& area) const {
  const bool isNew = !code_->isNew.empty() && code_->isNew[row.line];
  if (isNew) {
    painter.fillRect(area, theme().tint(theme().green, 0.2F));
  }
  paintKinshipBar(painter, area, kinships_[row.line]);
  if (row.start == 0) {
    painter.setPen(isNew ? theme().green : theme().wire);
    painter.drawText(area.adjusted(0, 0, -kMargin - 1, 0), Qt::AlignRight,
                     isNew ? "+" : QString::number(row.line + 1));
  }
}

void CodeView::paintText(QPainter& painter, const Row& row, const QRect& area) const {
  const int start = row.start + horizontalScrollBar()->value();
  const int end = std::min(row.start + row.length, start + visibleColumns() + 2);
  if (end <= start) {
    return;
  }
  // An inlined expression can make a line of many thousand columns, so only those nearby are read.
  constexpr int kNearby = 500;
  const int offset = std::max(0, start - kNearby);
  const QString nearby = code_->lines[row.line].mid(offset, end - offset + kNearby);
  QList<QTextLayout::FormatRange> formats = colorsOf(nearby, language_);
  QTextCharFormat found;
  found.setBackground(searchTint());
  for (qsizetype at = 0;
       !searchText_.isEmpty() && (at = nearby.indexOf(searchText_, at, Qt::CaseInsensitive)) >= 0;
       at += searchText_.size()) {
    formats.append({static_cast<int>(at), static_cast<int>(searchText_.size()), found});
  }
  for (QTextLayout::FormatRange& range : formats) {
    const int first = std::clamp(range.start + offset, start, end);
    range.length = std::clamp(range.start + offset + range.length, start, end) - first;
    range.start = first - start;
  }
  formats.removeIf([](const QTextLayout::FormatRange& range) { return range.length == 0; });

  QTextLayout layout(nearby.mid(start - offset, end - start), font());
  layout.setFormats(formats);
  layout.beginLayout();
  layout.createLine();
  layout.endLayout();
  painter.setPen(theme().text);
  layout.draw(&painter, area.topLeft() + QPointF(row.start > 0 ? kWrapIndent * columnWidth() : 0, 0));
}

// Shows, beside the scroll bar, where in the whole listing the marks lie.
void CodeView::paintOverview(QPainter& painter) const {
  const int height = viewport()->height();
  if (verticalScrollBar()->maximum() == 0 || height <= 0) {
    return;
  }
  std::vector<Kinship> byPixel(height, Kinship::None);
  for (size_t row = 0; row < rows_.size(); ++row) {
    const size_t first = row * height / rows_.size();
    for (size_t y = first; y < std::max(first + 1, (row + 1) * height / rows_.size()); ++y) {
      byPixel[y] = std::max(byPixel[y], kinships_[rows_[row].line]);
    }
  }
  for (int y = 0; y < height; ++y) {
    if (byPixel[y] != Kinship::None) {
      painter.fillRect(viewport()->width() - kOverviewWidth, y, kOverviewWidth, 1,
                       theme().tint(theme().accent, byPixel[y] == Kinship::Counterpart ? 1.0F : 0.3F));
    }
  }
}

}  // namespace hone
