#include "app/studio/help.h"

#include <QApplication>
#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QHeaderView>
#include <QMainWindow>
#include <QMenuBar>
#include <QMessageBox>
#include <QTreeWidget>

#include "views/common/widgets.h"

namespace hone {
namespace {

struct Help {
  Q_DECLARE_TR_FUNCTIONS(Help)
};

void addShortcuts(const QMenu& menu, QTreeWidgetItem* group) {
  for (const QAction* action : menu.actions()) {
    if (const QMenu* inner = action->menu()) {
      addShortcuts(*inner, group);
    } else if (!action->shortcut().isEmpty()) {
      new QTreeWidgetItem(
          group, {QAction(action->text()).iconText(), action->shortcut().toString(QKeySequence::NativeText)});
    }
  }
}

}  // namespace

void showShortcuts(QMainWindow* window) {
  auto* list = new QTreeWidget;
  list->setObjectName("shortcutList");
  setRole(list, "flat");
  list->setHeaderLabels({Help::tr("Command"), Help::tr("Keys")});
  list->header()->setSectionResizeMode(0, QHeaderView::ResizeToContents);
  QFont bold = list->font();
  bold.setBold(true);
  for (const QAction* title : window->menuBar()->actions()) {
    auto* group = new QTreeWidgetItem(list, {title->iconText()});
    group->setFont(0, bold);
    addShortcuts(*title->menu(), group);
  }
  list->expandAll();

  auto* dialog = new QDialog(window);
  dialog->setWindowTitle(Help::tr("Keyboard Shortcuts"));
  dialog->resize(480, 600);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  auto* column = new QVBoxLayout(dialog);
  column->addWidget(list);
  column->addWidget(buttons);
  present(dialog);
}

void showAbout(QMainWindow* window) {
  auto* box = new QMessageBox(window);
  box->setWindowTitle(Help::tr("About Hone"));
  box->setIconPixmap(QApplication::windowIcon().pixmap(64));
  box->setText("Hone " + QApplication::applicationVersion());
  box->setInformativeText(Help::tr("Compiles ONNX models to self-contained, tuned libraries.\n"
                                   "Free software under the GNU GPL, version 3 or later.") +
                          "\n\n" + translationNote());
  present(box);
}

QString translationNote() {
  return Help::tr(
      "The Chinese translations were made by a language model, and no native speaker has reviewed them. The "
      "compiler's own messages are in English.");
}

}  // namespace hone
