#include "views/kernels/find_bar.h"

#include <QAction>
#include <QBoxLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QToolButton>
#include <algorithm>

#include "views/common/widgets.h"
#include "views/kernels/code_pane.h"

namespace hone {

FindBar::FindBar(QList<NamedPane> panes)
    : panes_(std::move(panes)),
      field_(new QLineEdit),
      counts_(makeLabel({}, "muted")),
      open_(makeAction(this, "findInCode", tr("&Find in Code…"), QKeySequence::Find)),
      next_(makeAction(this, "nextCodeMatch", tr("Next Match"), Qt::Key_F3)),
      previous_(makeAction(this, "previousCodeMatch", tr("Previous Match"), Qt::SHIFT | Qt::Key_F3)) {
  setRole(this, "bar");
  field_->setObjectName("codeSearch");
  field_->setPlaceholderText(tr("Find in all five listings"));
  field_->setFixedWidth(280);
  field_->installEventFilter(this);
  counts_->setObjectName("codeMatches");
  counts_->setMinimumWidth(1);
  QAction* close = makeAction(this, "closeCodeSearch", tr("Close"));

  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(8, 3, 2, 4);
  row->addWidget(field_);
  row->addWidget(makeIconButton(previous_, "up"));
  row->addWidget(makeIconButton(next_, "down"));
  row->addWidget(counts_, 1);
  row->addWidget(makeIconButton(close, "close"));

  connect(open_, &QAction::triggered, this, &FindBar::open);
  connect(close, &QAction::triggered, this, &FindBar::dismiss);
  connect(next_, &QAction::triggered, this, [this] { step(true); });
  connect(previous_, &QAction::triggered, this, [this] { step(false); });
  connect(field_, &QLineEdit::textChanged, this, [this] {
    refresh();
    step(true, /*mayStay=*/true);
  });
}

void FindBar::open() {
  for (int pane = 0; pane < panes_.size(); ++pane) {
    pane_ = panes_[pane].pane->widget()->hasFocus() ? pane : pane_;
  }
  show();
  refresh();
  field_->setFocus();
  field_->selectAll();
}

void FindBar::dismiss() {
  panes_[pane_].pane->widget()->setFocus();
  hide();
  refresh();
}

void FindBar::refresh() {
  const QString text = isHidden() ? QString() : field_->text();
  matches_.clear();
  QStringList counts;
  for (int pane = 0; pane < panes_.size(); ++pane) {
    panes_[pane].pane->setSearchText(text);
    const size_t before = matches_.size();
    const QStringList lines = text.isEmpty() ? QStringList() : panes_[pane].pane->lines();
    for (int line = 0; line < lines.size(); ++line) {
      if (lines[line].contains(text, Qt::CaseInsensitive)) {
        matches_.emplace_back(pane, line);
      }
    }
    if (matches_.size() > before) {
      counts << QStringLiteral("%1 %L2").arg(panes_[pane].name).arg(matches_.size() - before);
    }
  }
  const QString found =
      matches_.empty() ? tr("No match") : tr("Matching lines: %1").arg(counts.join(u"  ·  "));
  counts_->setText(text.isEmpty() ? QString() : found);
  next_->setEnabled(!matches_.empty());
  previous_->setEnabled(!matches_.empty());
}

void FindBar::step(bool forward, bool mayStay) {
  if (matches_.empty()) {
    return;
  }
  const Place here{pane_, panes_[pane_].pane->currentLine()};
  const auto after = forward && !mayStay ? std::ranges::upper_bound(matches_, here)
                                         : std::ranges::lower_bound(matches_, here);
  const size_t position = (after - matches_.begin()) + (forward ? 0 : matches_.size() - 1);
  const auto [pane, line] = matches_[position % matches_.size()];
  pane_ = pane;
  emit paneNeeded(panes_[pane].pane);
  panes_[pane].pane->goToLine(line);
}

bool FindBar::eventFilter(QObject* watched, QEvent* event) {
  if (event->type() != QEvent::KeyPress && event->type() != QEvent::ShortcutOverride) {
    return QFrame::eventFilter(watched, event);
  }
  const auto* key = static_cast<QKeyEvent*>(event);
  if (key->key() != Qt::Key_Escape && key->key() != Qt::Key_Return && key->key() != Qt::Key_Enter) {
    return false;
  }
  event->accept();  // The window has a use of its own for Escape.
  if (event->type() == QEvent::KeyPress) {
    key->key() == Qt::Key_Escape ? dismiss() : step(!key->modifiers().testFlag(Qt::ShiftModifier));
  }
  return true;
}

}  // namespace hone
