#include "views/kernels/code_view.h"

#include <QFontDatabase>
#include <QTextBlock>

#include "views/common/theme.h"
#include "views/common/widgets.h"

namespace hone {
namespace {

constexpr int kColored = 1;  // A text block's user state.

QTextCharFormat formatOf(TokenKind kind) {
  const QColor colors[] = {theme().mutedText, theme().violet, theme().teal, theme().accent, theme().amber};
  QTextCharFormat format;
  format.setForeground(colors[static_cast<size_t>(kind)]);
  return format;
}

}  // namespace

CodeView::CodeView(const char* id) {
  setObjectName(id);
  setReadOnly(true);
  setUndoRedoEnabled(false);
  setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
  setLineWrapMode(NoWrap);
  setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
  setTabStopDistance(fontMetrics().horizontalAdvance(' ') * 4);
  document()->setDocumentMargin(8);
}

void CodeView::setCode(const QString& code, Language language) {
  language_ = language;
  message_.clear();
  setPlainText(code);
}

void CodeView::setMessage(const QString& message) {
  message_ = message;
  clear();
}

void CodeView::paintEvent(QPaintEvent* event) {
  colorVisibleLines();
  QPlainTextEdit::paintEvent(event);
  paintPlaceholder(viewport(), message_);
}

void CodeView::colorVisibleLines() {
  int linesLeft = viewport()->height() / fontMetrics().height() + 2;
  for (QTextBlock block = firstVisibleBlock(); block.isValid() && linesLeft-- > 0; block = block.next()) {
    if (block.userState() == kColored) {
      continue;
    }
    QList<QTextLayout::FormatRange> ranges;
    for (const Token& token : tokenize(block.text(), language_)) {
      ranges.append({token.start, token.length, formatOf(token.kind)});
    }
    block.setUserState(kColored);
    block.layout()->setFormats(ranges);
    document()->markContentsDirty(block.position(), block.length());
  }
}

}  // namespace hone
