#pragma once

#include <QObject>
#include <vector>

#include "app/studio/settings.h"
#include "driver/compile.h"
#include "driver/tune.h"
#include "views/common/workspace.h"

namespace hone {

// A file to open, and how.
struct OpenRequest {
  QString file;  // Absolute.
  QString inputShapes;
};

// The open model and the long jobs on it. It has no widgets, and no call here waits for the compiler.
class Document : public QObject {
  Q_OBJECT

 public:
  explicit Document(std::filesystem::path worker);  // As in TuneOptions.

  const ModelPtr& model() const { return model_; }  // Null until a file has opened.
  const QString& file() const { return file_; }
  const ModelSettings& settings() const { return settings_; }
  const Target& target() const { return target_; }
  const OpenRequest& lastRequest() const { return lastRequest_; }

  // The earlier model stays open, and its tuning goes on, until the new one is ready.
  void open(const OpenRequest& request);
  void setRecordsFile(const QString& file);  // Empty for the default.
  void setThreads(int threads);
  void startTuning(TuneOptions options);
  void exportLibrary(const QString& library);
  void cancelJobs();

  Job& openJob() { return openJob_; }
  Job& tuneJob() { return tuneJob_; }
  Job& exportJob() { return exportJob_; }

 signals:
  void modelChanged();
  void recordsFileChanged(const QString& file);
  void schedulesChosen(const std::vector<hone::ChosenSchedule>& schedules);
  void trialFinished(const hone::TrialEvent& trial);
  void tuningFinished(const hone::TuneReport& report);
  void exported(const hone::CompileReport& report);
  void recordsUnreadable(const hone::Problem& problem);

 private:
  struct Opened {
    ModelPtr model;
    Target target;
  };

  void adopt(const OpenRequest& request, Opened opened);
  CompileOptions compileOptions() const;
  void refreshSchedules();

  std::filesystem::path worker_;
  ModelPtr model_;
  QString file_;
  ModelSettings settings_;
  Target target_;
  int threads_ = 0;
  OpenRequest lastRequest_;

  Job openJob_{Job::Overlap::Allowed};
  Job scheduleJob_;
  Job tuneJob_;
  Job exportJob_;
};

}  // namespace hone
