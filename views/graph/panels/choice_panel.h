#pragma once

#include <QWidget>

#include "views/common/document.h"
#include "views/graph/panels/choice_list_model.h"

namespace hone {

class Table;

// Lists the graph's choices, and lets the user answer one otherwise, or time its two answers.
class ChoicePanel : public QWidget {
  Q_OBJECT

 public:
  explicit ChoicePanel(Document& document);

 private:
  const ChoiceListModel::Row* selected() const;
  void listChoices();
  void showTimes();
  void showInGraph();
  void timeSelected();
  void updateActions();

  Document& document_;
  ChoiceListModel choices_;
  ChoiceRecords timedHere_;  // Until the target or the threads change.
  std::pair<std::string, int> timedFor_;
  std::string selectedSite_;  // It stays selected when another answer gives another model.
  Job listJob_;
  Job timeJob_;
  Table* table_;
  QAction* switch_;
  QAction* restore_;
  QAction* time_;
};

}  // namespace hone
