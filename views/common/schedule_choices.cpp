#include "views/common/schedule_choices.h"

#include <algorithm>
#include <optional>

#include "driver/compile/size_limit.h"
#include "driver/model/choices.h"
#include "driver/model/kernel_key.h"
#include "support/error.h"
#include "views/common/document.h"
#include "views/common/text.h"

namespace hone {
namespace {

std::optional<NodeId> firstNodeOf(const Model& model, const std::string& key) {
  const Task* task = taskWithKey(model, key);
  return task == nullptr ? std::nullopt : std::optional(task->nodes.front());
}

}  // namespace

struct ScheduleChoices::Outcome {
  std::vector<UnfitSchedule> unfit;
  std::vector<ChosenSchedule> schedules;
  std::optional<Problem> recordsProblem;
  std::optional<Problem> sizeProblem;
  ChoiceRecords choiceRecords;
  bool wantsOtherGraph = false;
};

ScheduleChoices::ScheduleChoices(Document& document) : document_(document) {
  connect(&job_, &Job::failed, this, [this](const Problem& problem) {
    document_.messages().report(tr("Could not choose the schedules"), problem);
  });
  // Queued, since opening signals that too.
  connect(&document, &Document::activityChanged, this, &ScheduleChoices::followRecordedGraph,
          Qt::QueuedConnection);
}

// Neither a limit that is too small nor an unreadable records file may leave the kernels with nothing to
// show.
ScheduleChoices::Outcome ScheduleChoices::chooseOrFallBack(const Model& model, const Project& settings) {
  Outcome outcome{findUnfitSchedules(settings, model)};
  const CompileOptions all = compileOptionsOf(settings, {});
  outcome.choiceRecords = choiceRecordsFor(all);
  outcome.wantsOtherGraph = changedAnswersOf(withRecordedChoices(model, answersIn(outcome.choiceRecords), all,
                                                                 {})) != changedAnswersOf(model);
  CompileOptions options = compileOptionsOf(settings, outcome.unfit);
  try {
    if (options.maxLibraryBytes != 0) {
      shareOutSize(model, options.target, options.maxLibraryBytes);
    }
  } catch (const UserError& error) {
    outcome.sizeProblem = Problem{toQString(error.what())};
    options.maxLibraryBytes = 0;
  }
  try {
    outcome.schedules = chooseSchedules(model, options);
  } catch (const UserError& error) {
    outcome.recordsProblem = Problem{toQString(error.what())};
    options.tuningRecords.clear();
    options.run.reset();
    outcome.schedules = chooseSchedules(model, options);
  }
  return outcome;
}

void ScheduleChoices::refresh() {
  if (document_.model()) {
    job_.start([model = document_.model(), settings = document_.settings()](
                   const JobContext&) { return chooseOrFallBack(*model, settings); },
               [this](const Outcome& outcome) { adopt(outcome); });
  }
}

void ScheduleChoices::adopt(const Outcome& outcome) {
  if (!chosen_.empty() && !std::ranges::equal(chosen_, outcome.schedules, {}, &ChosenSchedule::schedule,
                                              &ChosenSchedule::schedule)) {
    document_.profiler().drop();
  }
  chosen_ = outcome.schedules;
  unfit_ = outcome.unfit;
  choiceRecords_ = outcome.choiceRecords;
  wantsOtherGraph_ = outcome.wantsOtherGraph;

  const Model& model = *document_.model();
  Messages& messages = document_.messages();
  const QString unfitHeadline = tr("An edited schedule is not used");
  const QString recordsHeadline = tr("Could not use the tuning records");
  const QString planHeadline = tr("The model runs in float");
  const QString sizeHeadline = tr("The size limit cannot be met");
  const QString choiceHeadline = tr("A graph choice is not used");
  for (const QString& headline :
       {choiceHeadline, planHeadline, unfitHeadline, recordsHeadline, sizeHeadline}) {
    messages.withdraw(headline);
  }
  if (model.lacksItsPlan) {
    messages.warn(planHeadline, tr("It was calibrated with other weights. Quantise it again."));
  }
  for (const UnfitSchedule& edit : unfit_) {
    messages.warn(unfitHeadline, toQString(edit.task + ": " + edit.reason), firstNodeOf(model, edit.key));
  }
  for (const std::string& reason : unusedChoicesOf(model)) {
    messages.warn(choiceHeadline, toQString(reason));
  }
  if (outcome.recordsProblem) {
    messages.report(recordsHeadline, *outcome.recordsProblem);
  }
  if (outcome.sizeProblem) {
    messages.report(sizeHeadline, *outcome.sizeProblem);
  }
  emit changed();
  followRecordedGraph();
}

// Opening would end whatever is being timed, such as the run that is finding those answers.
void ScheduleChoices::followRecordedGraph() {
  if (wantsOtherGraph_ && !job_.isRunning() && document_.canStartTiming()) {
    wantsOtherGraph_ = false;
    document_.reload();
  }
}

void ScheduleChoices::clear() {
  chosen_.clear();
  unfit_.clear();
  choiceRecords_.clear();
  wantsOtherGraph_ = false;
}

void ScheduleChoices::forgiveEditsSince(const Project& earlier) {
  const Project& settings = document_.settings();
  std::erase_if(unfit_, [&](const UnfitSchedule& unfit) {
    const auto edit = settings.schedules.find(unfit.key);
    return edit == settings.schedules.end() || !earlier.schedules.contains(unfit.key) ||
           edit->second != earlier.schedules.at(unfit.key);
  });
}

void ScheduleChoices::warnOfDraftsWithNoKernel() {
  const QString headline = tr("A draft has no kernel");
  document_.messages().withdraw(headline);
  for (const ScheduleDraft& draft : draftsWithNoKernel(document_.work(), *document_.model())) {
    document_.messages().warn(
        headline, tr("The model has no kernel named %1. Kernels > Set-Aside Schedules has the text.")
                      .arg(toQString(draft.task)));
  }
}

}  // namespace hone
