#pragma once

#include <QKeySequence>
#include <QList>
#include <QTreeView>
#include <QWidget>

class QAction;
class QDialog;
class QHBoxLayout;
class QLabel;
class QSplitter;
class QToolButton;

namespace hone {

// Picks a look from the theme's style sheet, such as "heading" or "primary".
void setRole(QWidget* widget, const char* role);

// Labels often hold users' names, so this one never reads its text as HTML.
QLabel* makeLabel(const QString& text = {}, const char* role = "");

// `id` is stable, for tests and for saved settings.
QAction* makeAction(QObject* owner, const char* id, const QString& text, const QKeySequence& shortcut = {});
QToolButton* makeButton(QAction* action, const char* role = "");
// A flat button that shows only the action's icon, which it sets to icon(`iconName`).
QToolButton* makeIconButton(QAction* action, const char* iconName);

// Opens a dialog that deletes itself. Unlike exec(), it runs no event loop, so jobs finish as usual
// meanwhile.
void present(QDialog* dialog);

struct SplitterPart {
  QWidget* widget = nullptr;
  int size = 0;
  bool stretches = true;
};
QSplitter* makeSplitter(Qt::Orientation orientation, const QList<SplitterPart>& parts);

void fillWith(QWidget* parent, QWidget* child);

// Says, in the middle of an empty `area`, what would be there.
void paintPlaceholder(QWidget* area, const QString& text);

// A body under a title bar, which has room for a few controls.
class Panel : public QWidget {
 public:
  Panel(const QString& title, QWidget* body);

  void setTitle(const QString& title);
  void addControl(QWidget* control);

 private:
  QLabel* title_;
  QHBoxLayout* bar_;
};

// A flat table of whole rows. One column takes the spare width, and the others fit their text.
class Table : public QTreeView {
 public:
  Table(const char* id, QAbstractItemModel* model, int wideColumn = 0);

  void setPlaceholder(const QString& text);
  void selectRow(int row);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  QString placeholder_;
};

}  // namespace hone
