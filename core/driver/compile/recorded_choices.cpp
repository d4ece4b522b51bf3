#include "driver/compile/recorded_choices.h"

#include <algorithm>

#include "codegen/targets.h"
#include "driver/model/choices.h"
#include "driver/model/kernel_key.h"
#include "graph/control.h"
#include "store/records.h"
#include "support/error.h"

namespace hone {

ChoiceRecords choiceRecordsFor(const CompileOptions& options) try {
  return options.tuningRecords.empty()
             ? ChoiceRecords()
             : TuningRecords(options.tuningRecords)
                   .lastChoiceTrials(options.target, options.threads == 0 ? usableCores() : options.threads,
                                     options.run);
} catch (const UserError&) {
  return {};
}

ChoiceOverrides answersIn(const ChoiceRecords& records) {
  ChoiceOverrides answers;
  for (const auto& [site, trial] : records) {
    answers[site] = trial.kept();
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
  const Model plain = withRecordedChoices(model, {}, progress);
  std::set<NodeId> lost;
  for (const auto& [key, schedule] : options.schedules) {
    const Task* task = taskWithKey(tuned, key) == nullptr ? taskWithKey(plain, key) : nullptr;
    for (const NodeId id : task != nullptr ? task->nodes : std::vector<NodeId>()) {
      const Node& node = graphHolding(plain.finalGraph(), id)->node(id);
      lost.insert(node.origins.begin(), node.origins.end());
    }
  }
  for (const ModelChoice& choice : choicesOf(tuned)) {
    if (std::ranges::any_of(choice.site.origins, [&](NodeId origin) { return lost.contains(origin); })) {
      recorded.erase(choice.site.name);
    }
  }
  return withRecordedChoices(tuned, recorded, progress);
}

}  // namespace hone
