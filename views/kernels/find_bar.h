#pragma once

#include <QFrame>
#include <QList>

class QAction;
class QLabel;
class QLineEdit;

namespace hone {

class CodePane;

// Searches several panes at once. Stepping goes through one pane's matching lines, then the next pane's.
class FindBar : public QFrame {
  Q_OBJECT

 public:
  struct NamedPane {
    QString name;
    CodePane* pane = nullptr;
  };

  explicit FindBar(QList<NamedPane> panes);

  QList<QAction*> commands() const { return {open_, next_, previous_}; }
  void refresh();  // Call it when a pane's text has changed.

 signals:
  void paneNeeded(hone::CodePane* pane);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  using Place = std::pair<int, int>;  // Pane and line.

  void open();
  void dismiss();
  void step(bool forward, bool mayStay = false);

  QList<NamedPane> panes_;
  std::vector<Place> matches_;  // Ascending.
  int pane_ = 0;
  QLineEdit* field_;
  QLabel* counts_;
  QAction* open_;
  QAction* next_;
  QAction* previous_;
};

}  // namespace hone
