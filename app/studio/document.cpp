#include "app/studio/document.h"

#include <QDir>
#include <QFileInfo>
#include <optional>

#include "codegen/targets.h"
#include "support/error.h"
#include "views/common/text.h"

namespace hone {
namespace {

// The records file has a name from the start, but exists only after the first tuning run.
CompileOptions withoutAbsentRecords(CompileOptions options) {
  if (!QFileInfo::exists(pathText(options.tuningRecords))) {
    options.tuningRecords.clear();
  }
  return options;
}

struct ScheduleChoice {
  std::vector<ChosenSchedule> schedules;
  std::optional<Problem> problem;
};

// An unreadable records file must not leave the kernels with nothing to show.
ScheduleChoice chooseOrFallBack(const Model& model, CompileOptions options) {
  try {
    return {chooseSchedules(model, options)};
  } catch (const UserError& error) {
    options.tuningRecords.clear();
    return {chooseSchedules(model, options), Problem{toQString(error.what())}};
  }
}

}  // namespace

Document::Document(std::filesystem::path worker) : worker_(std::move(worker)) {
  connect(&scheduleJob_, &Job::failed, this, &Document::recordsUnreadable);
  // However a run ends, the trials that it finished are in the records.
  connect(&tuneJob_, &Job::failed, this, [this] { refreshSchedules(); });
  connect(this, &Document::tuningFinished, this, &Document::refreshSchedules);
}

void Document::open(const OpenRequest& request) {
  lastRequest_ = request;
  openJob_.start(
      [request](const JobContext& job) {
        const std::string shapes = request.inputShapes.toStdString();
        Model model = openModel(toPath(request.file), parseInputShapes(shapes), job.progress);
        return Opened{shareLarge(std::move(model)), resolveTarget("host")};
      },
      [this, request](Opened opened) { adopt(request, std::move(opened)); });
}

void Document::adopt(const OpenRequest& request, Opened opened) {
  tuneJob_.cancel();
  model_ = std::move(opened.model);
  target_ = std::move(opened.target);
  file_ = request.file;
  settings_ = loadModelSettings(file_);
  settings_.inputShapes = request.inputShapes;
  addRecentFile(file_);
  emit modelChanged();
  setRecordsFile(settings_.recordsFile);
}

void Document::setRecordsFile(const QString& file) {
  // A relative name is taken to be beside the model, and "~/" as a shell would take it.
  const QString expanded = file.startsWith("~/") ? QDir::homePath() + file.mid(1) : file;
  settings_.recordsFile =
      file.isEmpty() ? defaultRecordsFile(file_) : QFileInfo(file_).dir().absoluteFilePath(expanded);
  saveModelSettings(file_, settings_);
  emit recordsFileChanged(settings_.recordsFile);
  refreshSchedules();
}

void Document::setThreads(int threads) {
  threads_ = threads;
  if (model_) {
    refreshSchedules();
  }
}

CompileOptions Document::compileOptions() const {
  return {.target = target_, .tuningRecords = toPath(settings_.recordsFile), .threads = threads_};
}

void Document::refreshSchedules() {
  scheduleJob_.start(
      [model = model_, options = compileOptions()](const JobContext&) {
        return chooseOrFallBack(*model, withoutAbsentRecords(options));
      },
      [this](const ScheduleChoice& choice) {
        emit schedulesChosen(choice.schedules);
        if (choice.problem) {
          emit recordsUnreadable(*choice.problem);
        }
      });
}

void Document::startTuning(TuneOptions options) {
  options.target = target_;
  options.worker = worker_;
  if (settings_.recordsFile == defaultRecordsFile(file_)) {
    QDir().mkpath(QFileInfo(settings_.recordsFile).path());  // If it fails, tune() says why.
  }
  tuneJob_.start(
      [this, model = model_, options](const JobContext& job) {
        const auto onTrial = [&](const TrialEvent& trial) {
          job.progress.onUpdate("tuning", trial.fraction);
          job.post([this, trial] { emit trialFinished(trial); });
        };
        return tune(*model, options, {.onTrial = onTrial}, job.progress.stop);
      },
      [this](const TuneReport& report) { emit tuningFinished(report); });
}

void Document::exportLibrary(const QString& library) {
  exportJob_.start(
      [model = model_, options = compileOptions(), library](const JobContext& job) {
        return compile(*model, withoutAbsentRecords(options), toPath(library), job.progress);
      },
      [this](const CompileReport& report) { emit exported(report); });
}

void Document::cancelJobs() {
  for (Job* job : {&openJob_, &scheduleJob_, &tuneJob_, &exportJob_}) {
    job->cancel();
  }
}

}  // namespace hone
