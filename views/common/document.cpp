// Opening, reloading and closing the model.

#include "views/common/document.h"

#include <QLocale>

#include "codegen/targets.h"
#include "driver/project/input_files.h"
#include "views/common/document_state.h"
#include "views/common/flat_model.h"
#include "views/common/text.h"

namespace hone {

Document::Document(std::filesystem::path worker) : state_(std::make_unique<State>(*this, std::move(worker))) {
  jobs().track({&state_->openJob, "cancelOpen", tr("Opening")});
  jobs().track({&profiler().job(), "cancelProfile", tr("Measuring kernels"),
                tr("Could not measure the kernels"), TrackedJob::Kind::Timing});
  connect(&jobs(), &JobTracker::activityChanged, this, &Document::activityChanged);
  connect(&state_->schedules, &ScheduleChoices::changed, this, &Document::schedulesChanged);
  connect(&state_->openJob, &Job::stateChanged, this, [this] {
    if (state_->openJob.isStopping()) {
      state_->openJob.cancel();  // An import cannot be interrupted, and nobody need wait for it.
    } else if (!state_->openJob.isRunning()) {
      state_->abandonOpening();
    }
  });
}

Document::~Document() { state_->openJob.disconnect(this); }

const std::filesystem::path& Document::worker() const { return state_->worker; }
const ModelPtr& Document::model() const { return state_->model; }
const ModelPtr& Document::preview() const { return state_->preview; }
const ModelPtr& Document::drawn() const { return state_->drawn; }
bool Document::isReady() const { return state_->model && !state_->openJob.isRunning(); }
bool Document::isRestoring() const { return state_->restoring; }
QString Document::file() const { return pathText(state_->settings.model); }
void Document::setProjectFile(const QString& file) { state_->projectFile = file; }
Job& Document::openJob() { return state_->openJob; }
const Project& Document::lastRequest() const { return state_->request; }
LinkedSelection& Document::selection() const { return state_->selection; }
Profiler& Document::profiler() const { return state_->profiler; }
Messages& Document::messages() const { return state_->messages; }
JobTracker& Document::jobs() const { return state_->jobs; }
bool Document::canStartTiming() const { return isReady() && !jobs().isTiming(); }

InputFiles Document::inputFiles() const {
  InputFiles files = inputFilesOf(settings(), work().files());
  files.push_back(toPath(state_->projectFile));
  return files;
}

void Document::open(const Project& project) { state_->startOpening(project, /*isAnotherFile=*/true); }

void Document::reload() {
  if (state_->model || state_->preview) {
    state_->startOpening(state_->settings, /*isAnotherFile=*/false);
  }
}

void Document::close() {
  state_->beforePreview = {};
  state_->openJob.cancel();
  state_->replace({}, nullptr);
  messages().clearFindings();
}

void Document::cancelJobs() {
  state_->openJob.cancel();  // First, since going back to the earlier model starts work.
  state_->schedules.cancel();
  jobs().cancelAll();
}

void Document::State::cancelModelJobs() {
  schedules.cancel();
  jobs.cancelThoseOfTheModel(openJob);
}

void Document::State::startOpening(const Project& project, bool isAnotherFile) {
  request = project;
  const auto work = [this, project, isAnotherFile](const JobContext& job) {
    const Target resolved = resolveTarget(project.target);
    const auto prepare = [&](const ModelPtr& made) {
      return Opened{made, project, resolved, flattened(made)};
    };
    const auto onStep = [&](const Model& soFar) {
      if (soFar.steps.size() == 1 && (isAnotherFile || hasUnsupportedNodes(soFar))) {
        job.post([this, opened = prepare(shareLarge(soFar))] { showPreview(opened); });
      }
    };
    return prepare(shareLarge(openModelOf(project, job.progress, onStep)));
  };
  openJob.start(work, [this](Opened opened) { adopt(std::move(opened)); });
}

void Document::State::showPreview(Opened opened) {
  if (hasUnsupportedNodes(*opened.model)) {
    beforePreview = {};
    openedWith = opened.settings;
  } else if (model) {
    beforePreview = {model, settings, target, drawn};
  }
  messages.clearFindings();
  const ModelPtr imported = std::exchange(opened.model, nullptr);
  replace(std::move(opened), imported);
}

// Settings other than shapes, outputs and passes may have changed meanwhile, and stay as they are.
void Document::State::adopt(Opened opened) {
  cancelModelJobs();
  openedWith = opened.settings;
  beforePreview = {};
  if (preview && hasUnsupportedNodes(*preview)) {
    messages.clearFindings();  // A cut has mended what they say.
  }
  model = std::move(opened.model);
  const ModelPtr earlier = std::exchange(drawn, std::move(opened.drawn));
  preview = nullptr;
  schedules.clear();
  profiler.dropQuietly();
  selection.carryOverQuietly(earlier.get());
  messages.log(Document::tr("Opened %1. Distinct kernels: %2")
                   .arg(self.file(), QLocale().toString(std::ssize(model->tasks))));
  if (model->darknetBatchNorm) {
    messages.log(toQString(toText(*model->darknetBatchNorm)));
  }
  schedules.warnOfDraftsWithNoKernel();
  emit self.modelChanged();
  emit selection.changed();
  emit profiler.changed();
  schedules.refresh();
}

void Document::State::abandonOpening() {
  if (preview && !hasUnsupportedNodes(*preview)) {
    restoring = true;
    replace(std::exchange(beforePreview, {}), nullptr);
    restoring = false;
    if (model) {
      schedules.warnOfDraftsWithNoKernel();
    }
  }
  if (drawn && settings.opening != openedWith.opening) {
    settings.opening = openedWith.opening;
    emit self.settingsChanged();
    schedules.refresh();
  }
}

void Document::State::replace(Opened opened, ModelPtr newPreview) {
  cancelModelJobs();
  model = std::move(opened.model);
  preview = std::move(newPreview);
  drawn = std::move(opened.drawn);
  settings = std::move(opened.settings);
  target = std::move(opened.target);
  schedules.clear();
  profiler.dropQuietly();
  selection.clearQuietly();
  emit self.modelChanged();
  emit self.settingsChanged();
  emit self.recordsChanged();
  emit selection.changed();
  emit profiler.changed();
  emit self.activityChanged();
  schedules.refresh();
}

}  // namespace hone
