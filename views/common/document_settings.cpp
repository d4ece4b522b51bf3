// Changing the settings.

#include <QDir>
#include <QFileInfo>

#include "codegen/targets.h"
#include "driver/model/choices.h"
#include "driver/model/kernel_key.h"
#include "support/error.h"
#include "views/common/document_state.h"
#include "views/common/settings.h"
#include "views/common/text.h"

namespace hone {

const Project& Document::settings() const { return state_->settings; }
const Target& Document::target() const { return state_->target; }
CompileOptions Document::compileOptions() const {
  return compileOptionsOf(settings(), state_->schedules.unfit());
}
QString Document::recordsFile() const { return pathText(settings().tuningRecords); }
const std::vector<ChosenSchedule>& Document::schedules() const { return state_->schedules.chosen(); }
const ChoiceRecords& Document::choiceRecords() const { return state_->schedules.choiceRecords(); }

void Document::setSettings(Project settings) {
  const Project earlier = state_->settings;
  settings.work = earlier.work;  // The caller's copy may date from before a job's result.
  if (settings == earlier || earlier.model.empty()) {
    return;
  }
  if (settings.model != earlier.model) {
    open(settings);
    return;
  }
  try {
    state_->target = resolveTarget(settings.target);
  } catch (const UserError& error) {
    messages().report(tr("Could not change the target"), {toQString(error.what())});
    return;
  }
  // Before other shapes or passes give the names to other kernels.
  if (model() && settings.opening != earlier.opening) {
    resolveKernelNames(settings, *model(), state_->schedules.unfit());
  }
  state_->settings = settings;
  state_->schedules.forgiveEditsSince(earlier);
  if (settings.target != earlier.target || settings.threads != earlier.threads) {
    profiler().drop();
  }
  if (settings.opening != earlier.opening) {
    reload();
  } else {
    state_->schedules.refresh();
  }
  emit settingsChanged();
  emit activityChanged();
  if (settings.tuningRecords != earlier.tuningRecords) {
    emit recordsChanged();
  }
}

const UserWork& Document::work() const { return settings().work; }

void Document::editWork(const std::function<void(UserWork&)>& edit) {
  UserWork& work = state_->settings.work;
  const UserWork earlier = work;
  if (!file().isEmpty()) {
    edit(work);
  }
  if (work == earlier) {
    return;
  }
  if (model() && draftsWithNoKernel(work, *model()) != draftsWithNoKernel(earlier, *model())) {
    state_->schedules.warnOfDraftsWithNoKernel();
  }
  emit workChanged();
}

void Document::setPassEnabled(const std::string& pass, bool enabled) {
  Project changed = settings();
  if (enabled) {
    changed.opening.disabledPasses.erase(pass);
  } else {
    changed.opening.disabledPasses.insert(pass);
  }
  setSettings(changed);
}

void Document::setSchedule(const std::string& task, const std::optional<Schedule>& schedule) {
  Project changed = settings();
  const Task* found = model() ? taskWithKey(*model(), task) : nullptr;
  const std::string key = found != nullptr ? keyAmong(changed.schedules, *found) : task;
  if (schedule) {
    changed.schedules[key] = *schedule;
  } else {
    changed.schedules.erase(key);
    editWork([&](UserWork& work) { work.keptTexts.erase(key); });
  }
  setSettings(changed);
}

void Document::setChoice(const std::string& site, const std::optional<std::string>& answer) {
  Project changed = settings();
  ChoiceOverrides choices = parseChoices(changed.opening.choices);
  choices.erase(site);
  if (answer) {
    choices[site] = *answer;
  }
  changed.opening.choices = textsOf(choices);
  setSettings(changed);
}

void Document::setRun(std::optional<int64_t> run) {
  Project changed = settings();
  changed.run = run;
  setSettings(changed);
}

void Document::setRecordsFile(const QString& file) {
  const QString expanded = file.startsWith("~/") ? QDir::homePath() + file.mid(1) : file;
  Project changed = settings();
  changed.tuningRecords = toPath(file.isEmpty() ? defaultRecordsFile(this->file())
                                                : QFileInfo(this->file()).dir().absoluteFilePath(expanded));
  if (changed.tuningRecords != settings().tuningRecords) {
    changed.run.reset();  // Its number meant a run in the other file.
  }
  setSettings(changed);
}

void Document::notifyRecordsChanged() {
  emit recordsChanged();
  state_->schedules.refresh();
}

}  // namespace hone
