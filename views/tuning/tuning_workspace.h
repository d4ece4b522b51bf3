#pragma once

#include <QTimer>
#include <vector>

#include "driver/compile.h"
#include "driver/tune.h"
#include "views/common/workspace.h"
#include "views/tuning/run_figures.h"
#include "views/tuning/task_progress_model.h"

class QLabel;

namespace hone {

class TrialPlot;
class TuningForm;

// The settings of a tuning run and its live curves. Whoever runs it reports here.
class TuningWorkspace : public Workspace {
  Q_OBJECT

 public:
  enum class State : uint8_t { Unavailable, Ready, Running, Stopping };

  explicit TuningWorkspace(Document& document);

  TuningForm* form() const { return form_; }
  void setModel(const ModelPtr& model);
  void setSchedules(const std::vector<ChosenSchedule>& schedules);
  void setState(State state);

  void addTrial(const TrialEvent& trial);
  void showReport(const TuneReport& report);

 signals:
  void startRequested(const hone::TuneOptions& options);
  void stopRequested();

 private:
  QWidget* makeControls();
  QWidget* makeResults();
  void start();
  void clearRun();
  void drawNewTrials();

  ModelPtr model_;
  std::vector<TrialEvent> newTrials_;
  RunFigures figures_;
  QTimer drawTimer_;
  TaskProgressModel progress_;

  QAction* start_;
  QAction* stop_;
  TuningForm* form_;
  QLabel* coverage_;
  RunFiguresBar* figuresBar_;
  TrialPlot* throughputPlot_;
  TrialPlot* errorPlot_;
  int trialSeries_;
  int modelSeries_;
  int errorSeries_;
};

}  // namespace hone
