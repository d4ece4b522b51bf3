#pragma once

#include <QWidget>

#include "views/kernels/kernel_lister.h"

class QAction;
class QComboBox;
class QLabel;
class QStackedWidget;

namespace hone {

class CodeView;
class DiffView;

// The loop IR after any schedule step or loop pass, alone or beside what it was before.
class LoopPanel : public QWidget {
  Q_OBJECT

 public:
  LoopPanel();

  CodeView* view() const { return view_; }
  QAction* compareAction() const { return compare_; }
  QList<QAction*> commands() const { return {previous_, next_, compare_, hideUnchanged_}; }

  void setSteps(const std::vector<LoopStep>& steps);  // Stays at the same pass, or with the whole schedule.
  void setMessage(const QString& message);            // In place of any steps.

 signals:
  void steppedTo(const hone::LineOrigin& scheduleStep);
  void textChanged();

 private:
  QString labelOf(int step) const;
  void fillChooser();
  void moveBy(int entries);
  void showStep();

  std::vector<LoopStep> steps_;
  int current_ = 0;
  LoopStep wanted_{.isScheduled = true};  // Where the user last went, for the next kernel or edit.
  QAction* previous_;
  QAction* next_;
  QAction* compare_;
  QAction* hideUnchanged_;
  QComboBox* chooser_;
  QLabel* note_;
  CodeView* view_;
  DiffView* diff_;
  QStackedWidget* pages_;
};

}  // namespace hone
