#pragma once

#include <QDialog>
#include <QStringListModel>
#include <optional>

#include "views/common/document.h"

class QComboBox;
class QLabel;

namespace hone {

class DiffView;

// Any two schedules of one kernel side by side, at any level: the default, the best, the user's, and every
// trial for the document's target and threads.
class ScheduleComparison : public QDialog {
  Q_OBJECT

 public:
  ScheduleComparison(Document& document, int task, const std::optional<Schedule>& edit, QWidget* parent);

 private:
  struct Choices {
    QStringList titles;
    std::vector<std::string> schedules;
    int first = 0;  // What to compare at the start.
    int second = 0;
    QString problem;  // Why trials are missing.
  };

  static Choices gather(const Model& model, int task, CompileOptions options,
                        const std::optional<Schedule>& edit);
  void showChoices(Choices choices);
  void compare();

  std::shared_ptr<const Kernel> kernel_;
  Target target_;
  std::vector<std::string> schedules_;
  QStringListModel titles_;
  Job job_;
  QComboBox* first_;
  QComboBox* second_;
  QComboBox* level_;
  QLabel* summary_;
  QLabel* problem_;
  DiffView* diff_;
};

}  // namespace hone
