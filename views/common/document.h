#pragma once

#include <QObject>
#include <memory>
#include <optional>
#include <vector>

#include "driver/compile/recorded_choices.h"
#include "driver/project/project.h"
#include "views/common/job.h"
#include "views/common/job_tracker.h"
#include "views/common/linked_selection.h"
#include "views/common/messages.h"
#include "views/common/profiler.h"

namespace hone {

using ModelPtr = std::shared_ptr<const Model>;

// The open model and its settings, and the way to all else that views share. It has no widgets, and no call
// here waits for the compiler. It outlives the views.
class Document : public QObject {
  Q_OBJECT

 public:
  explicit Document(std::filesystem::path worker = {});
  ~Document() override;

  const std::filesystem::path& worker() const;  // As in TuneOptions.

  // The model. It is null before a file has opened, after close(), and while there is a preview.

  const ModelPtr& model() const;
  // While another file's passes run: its import step alone, with no tasks. It stays if the file has
  // unsupported operators. Otherwise null.
  const ModelPtr& preview() const;
  const ModelPtr& drawn() const;  // The model or the preview, flattened (flat_model.h). Look nodes up here.
  bool isReady() const;           // There is a model, and it is not about to be replaced.
  bool isRestoring() const;       // During modelChanged(): the model from before a preview is coming back.
  QString file() const;           // Of the model or the preview.
  void setProjectFile(const QString& file);               // Empty for none.
  std::vector<std::filesystem::path> inputFiles() const;  // What no dialog may replace.

  // If opening fails or is stopped, the earlier model and settings stay or come back.
  void open(const Project& project);
  void reload();
  void close();
  Job& openJob();
  const Project& lastRequest() const;

  // Settings. They change at once; where they call for another model, that follows.

  const Project& settings() const;
  const Target& target() const;
  CompileOptions compileOptions() const;  // It names the records file only if that exists.

  // All but their `work`. An unknown target is reported, and changes nothing.
  void setSettings(Project settings);
  void setPassEnabled(const std::string& pass, bool enabled);
  void setSchedule(const std::string& task,
                   const std::optional<Schedule>& schedule);  // Unset drops the edit.
  void setChoice(const std::string& site,
                 const std::optional<std::string>& answer);  // Unset drops the user's.
  void setRun(std::optional<int64_t> run);
  void setRecordsFile(const QString& file);  // Empty for the default; a relative name is beside the model.
  QString recordsFile() const;

  // Drafts and forms. They are part of the settings, but nothing is compiled again when they change.
  const UserWork& work() const;
  void editWork(const std::function<void(UserWork&)>& edit);

  // For each task, the schedule that an export would use. Empty until they are chosen for this model.
  const std::vector<ChosenSchedule>& schedules() const;
  const ChoiceRecords& choiceRecords() const;  // Likewise. The model follows their answers.
  void notifyRecordsChanged();                 // Call it after a run ends, or is renamed or deleted.

  // Its parts.

  LinkedSelection& selection() const;
  Profiler& profiler() const;
  Messages& messages() const;
  JobTracker& jobs() const;

  bool canStartTiming() const;  // isReady(), and no job is timing. Start a Timing job only then.
  void cancelJobs();            // For when the window closes.

 signals:
  void modelChanged();     // Also when preview() changes. The selection is already valid for the new model.
  void activityChanged();  // isReady() or JobTracker::isTiming() may have changed.
  void settingsChanged();
  void workChanged();  // By editWork(). Another file's work comes with modelChanged().
  void schedulesChanged();
  void recordsChanged();  // The records file is another, or its contents changed.

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace hone
