#include "driver/compile/recorded_choices.h"

#include <algorithm>

#include "codegen/targets.h"
#include "driver/model/choices.h"
#include "driver/model/kernel_key.h"
#include "graph/control.h"
#include "store/records.h"
#include "support/error.h"

namespace hone {
namespace {

// A key that is a name alone may have passed to another kernel.
std::set<NodeId> originsOfLostKernels(const Model& plain, const Model& tuned,
                                      const KeyedSchedules& schedules) {
  std::set<NodeId> lost;
  for (const auto& [key, schedule] : schedules) {
    const Task* before = taskWithKey(plain, key);
    const Task* after = taskWithKey(tuned, key);
    if (before != nullptr && (after == nullptr || after->contentHash != before->contentHash)) {
      for (const NodeId id : before->nodes) {
        const Node& node = graphHolding(plain.finalGraph(), id)->node(id);
        lost.insert(node.origins.begin(), node.origins.end());
      }
    }
  }
  return lost;
}

}  // namespace

ChoiceRecords choiceRecordsFor(const CompileOptions& options) try {
  return options.tuningRecords.empty()
             ? ChoiceRecords()
             : TuningRecords(options.tuningRecords)
                   .lastChoiceTrials(options.target, options.threads == 0 ? usableCores() : options.threads,
                                     options.run);
} catch (const UserError&) {
  return {};
}

void noteOutcome(const ChoiceTrialRow& trial, ChoiceOverrides& answers) {
  if (trial.won) {
    answers[trial.site] = trial.answer;
  } else if (answers.contains(trial.site) && answers.at(trial.site) == trial.answer) {
    answers.erase(trial.site);
  }
}

ChoiceOverrides answersIn(const ChoiceRecords& records) {
  ChoiceOverrides answers;
  for (const auto& [site, trial] : records) {
    noteOutcome(trial, answers);
  }
  return answers;
}

std::map<std::string, double> secondsOfAnswers(const ChoiceRecords& records, const std::string& site) {
  const auto record = records.find(site);
  if (record == records.end() || record->second.otherSeconds == 0) {
    return {};
  }
  return {{record->second.answer, record->second.seconds},
          {record->second.other, record->second.otherSeconds}};
}

Model withRecordedChoices(const Model& model, ChoiceOverrides recorded, const CompileOptions& options,
                          const Progress& progress) {
  Model tuned = withRecordedChoices(model, recorded, progress);
  if (options.schedules.empty() || changedAnswersOf(tuned).empty()) {
    return tuned;
  }
  Model plain = withRecordedChoices(model, {}, progress);
  const std::set<NodeId> lost = originsOfLostKernels(plain, tuned, options.schedules);
  for (const ModelChoice& choice : choicesOf(tuned)) {
    if (std::ranges::any_of(choice.site.origins, [&](NodeId origin) { return lost.contains(origin); })) {
      recorded.erase(choice.site.name);
    }
  }
  tuned = withRecordedChoices(tuned, recorded, progress);
  return originsOfLostKernels(plain, tuned, options.schedules).empty() ? std::move(tuned) : std::move(plain);
}

}  // namespace hone
