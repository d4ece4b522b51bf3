#pragma once

#include <memory>
#include <vector>

#include "views/common/workspace.h"
#include "views/tuning/figures.h"
#include "views/tuning/tables/budget_model.h"
#include "views/tuning/tables/search_tree_model.h"
#include "views/tuning/tables/summary_model.h"
#include "views/tuning/tables/trials_model.h"
#include "views/tuning/tuning_queue.h"

class QCheckBox;
class QComboBox;

namespace hone {

class Chart;
class ExportMenu;
class Panel;
class RunsPanel;
class ScoreBar;
class SettingsPanel;
class Table;

// Starts tuning, and shows whichever runs are selected: the one that is going on, a stored one, or several
// overlaid.
class TuningWorkspace : public Workspace {
  Q_OBJECT

 public:
  explicit TuningWorkspace(Document& document);

  const RunSet& shownRuns() const { return *set_; }
  const TuningQueue& queue() const { return queue_; }

 private:
  struct ChartEntry {
    Chart* chart;
    Figure (Figures::*figure)() const;
  };

  Chart* addChart(const char* id, const QString& title, const QString& placeholder,
                  Figure (Figures::*figure)() const);
  QWidget* makeCentre();
  void addDocks(SettingsPanel* settings);
  void connectViews();

  void loadSelectedRuns();
  void showRuns(std::shared_ptr<const RunSet> set, const QString& refusal = {});
  void refresh();
  void showScore();
  void chooseTask(int row);
  void followSelection();
  void openTrial(int trial);

  TuningQueue queue_;
  Job loadJob_;
  std::shared_ptr<const RunSet> set_ = std::make_shared<RunSet>();
  std::string taskName_;             // Empty for the whole model. A name holds from one run to the next.
  std::optional<int> followedTask_;  // The document's, when last seen.
  bool updating_ = false;
  BudgetModel budget_;
  TrialsModel trials_;
  SummaryModel summary_;
  SearchTreeModel tree_;

  RunsPanel* runs_;
  ExportMenu* export_;
  ScoreBar* score_;
  Table* summaryTable_;
  Table* budgetTable_;
  Table* trialsTable_;
  Table* treeView_;
  QComboBox* axis_;
  QCheckBox* groupSeeds_;
  Panel* throughputPanel_ = nullptr;
  std::vector<ChartEntry> charts_;  // The throughput's is first.
};

}  // namespace hone
