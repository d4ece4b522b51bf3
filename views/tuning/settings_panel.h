#pragma once

#include <QFrame>

class QLabel;
class QToolButton;

namespace hone {

class Document;
class TuningForm;
class TuningQueue;
struct TuneOptions;

// The form, and the actions that start, pause and stop tuning.
class SettingsPanel : public QFrame {
  Q_OBJECT

 public:
  SettingsPanel(Document& document, TuningQueue& queue);

 signals:
  void unfolded(bool unfolded);  // The rarer settings.

 private:
  TuneOptions takeOptions();
  void start();
  void compareCostModels();
  void tuneTemplate(int task, const QString& schedule);
  void showStatus();
  QString statusText() const;

  Document& document_;
  TuningQueue& queue_;
  TuningForm* form_;
  QLabel* status_;
  QAction* start_;
  QAction* compare_;
  QAction* pause_;
  QAction* stop_;
  QWidget* idleButtons_;
  QWidget* runningButtons_;
};

}  // namespace hone
