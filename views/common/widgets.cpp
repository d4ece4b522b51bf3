#include "views/common/widgets.h"

#include <QAction>
#include <QBoxLayout>
#include <QDialog>
#include <QHeaderView>
#include <QLabel>
#include <QPainter>
#include <QRegularExpression>
#include <QSplitter>
#include <QStyle>
#include <QToolButton>

#include "views/common/icons.h"
#include "views/common/theme.h"

namespace hone {
namespace {

// Chinese writes a mnemonic after the text, as "(&O)". Qt would leave "(O)" on buttons, tabs and tool tips.
void dropMnemonicFromButtons(QAction* action) {
  static const QRegularExpression kMnemonic(QStringLiteral(R"(\(&\w\))"));
  auto follow = [action, earlier = QString()]() mutable {
    const QString before = std::exchange(earlier, action->text());
    if (before != action->text() && (before + action->text()).contains(kMnemonic)) {
      action->setIconText(action->text().remove(kMnemonic));
    }
  };
  follow();
  QObject::connect(action, &QAction::changed, action, follow);
}

}  // namespace

void setRole(QWidget* widget, const char* role) {
  widget->setProperty("role", QLatin1String(role));
  widget->style()->unpolish(widget);
  widget->style()->polish(widget);
}

QLabel* makeLabel(const QString& text, const char* role) {
  auto* label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  setRole(label, role);
  return label;
}

QAction* makeAction(QObject* owner, const char* id, const QString& text, const QKeySequence& shortcut) {
  auto* action = new QAction(text, owner);
  action->setObjectName(id);
  action->setShortcut(shortcut);
  dropMnemonicFromButtons(action);
  if (!shortcut.isEmpty()) {
    action->setToolTip(
        QStringLiteral("%1 (%2)").arg(action->iconText(), shortcut.toString(QKeySequence::NativeText)));
  }
  return action;
}

QToolButton* makeButton(QAction* action, const char* role) {
  auto* button = new QToolButton;
  button->setObjectName(action->objectName() + "Button");
  button->setDefaultAction(action);
  button->setToolButtonStyle(action->icon().isNull() ? Qt::ToolButtonTextOnly : Qt::ToolButtonTextBesideIcon);
  setRole(button, role);
  return button;
}

QToolButton* makeIconButton(QAction* action, const char* iconName) {
  action->setIcon(icon(iconName));
  QToolButton* button = makeButton(action);
  button->setToolButtonStyle(Qt::ToolButtonIconOnly);
  button->setAutoRaise(true);
  button->setAccessibleName(action->iconText());
  return button;
}

void present(QDialog* dialog) {
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->open();
}

QSplitter* makeSplitter(Qt::Orientation orientation, const QList<SplitterPart>& parts) {
  auto* splitter = new QSplitter(orientation);
  splitter->setHandleWidth(1);
  splitter->setChildrenCollapsible(false);
  QList<int> sizes;
  for (const SplitterPart& part : parts) {
    splitter->addWidget(part.widget);
    splitter->setStretchFactor(splitter->count() - 1, part.stretches ? 1 : 0);
    sizes << part.size;
  }
  splitter->setSizes(sizes);
  return splitter;
}

void fillWith(QWidget* parent, QWidget* child) {
  auto* layout = new QVBoxLayout(parent);
  layout->setContentsMargins({});
  layout->addWidget(child);
}

void paintPlaceholder(QWidget* area, const QString& text) {
  QPainter painter(area);
  painter.setPen(theme().mutedText);
  painter.drawText(area->rect().adjusted(20, 8, -20, -8), Qt::AlignCenter | Qt::TextWordWrap, text);
}

Panel::Panel(const QString& title, QWidget* body)
    : title_(makeLabel(title, "heading")), bar_(new QHBoxLayout) {
  auto* header = new QFrame;
  setRole(header, "header");
  header->setFixedHeight(fontMetrics().height() + 16);
  header->setLayout(bar_);
  bar_->setContentsMargins(8, 0, 6, 1);
  bar_->addWidget(title_, 1);
  title_->setMinimumWidth(1);  // A long title must not move the splitters.

  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(header);
  layout->addWidget(body, 1);
}

void Panel::setTitle(const QString& title) { title_->setText(title); }

void Panel::addControl(QWidget* control) { bar_->addWidget(control); }

Table::Table(const char* id, QAbstractItemModel* model, int wideColumn) {
  setObjectName(id);
  setRole(this, "flat");
  setModel(model);
  setRootIsDecorated(false);
  setUniformRowHeights(true);
  setAllColumnsShowFocus(true);
  header()->setStretchLastSection(false);
  header()->setSectionsMovable(false);
  header()->setResizeContentsPrecision(100);
  header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  header()->setSectionResizeMode(wideColumn, QHeaderView::Stretch);
}

void Table::setPlaceholder(const QString& text) {
  placeholder_ = text;
  viewport()->update();
}

void Table::selectRow(int row) { setCurrentIndex(model()->index(row, 0)); }

void Table::paintEvent(QPaintEvent* event) {
  QTreeView::paintEvent(event);
  if (model()->rowCount() == 0) {
    paintPlaceholder(viewport(), placeholder_);
  }
}

}  // namespace hone
