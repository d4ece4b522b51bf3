#include "views/tuning/run_csv.h"

#include "support/csv.h"
#include "views/tuning/run_set.h"

namespace hone {

std::string trialsAsCsv(const RunSet& set) {
  std::string text = csvLine({"run", "name", "cost_model", "seed", "trial", "task", "task_trial",
                              "elapsed_seconds", "gflops", "predicted", "throughput", "failure", "detail"});
  for (const PlottedTrial& trial : set.trials) {
    const RunAnalysis& run = set.comparison.runs[trial.run];
    const auto ifTimed = [&](double value) { return trial.failure.empty() ? csvNumber(value) : ""; };
    text +=
        csvLine({std::to_string(run.summary.id), csvText(run.summary.name), csvText(run.summary.costModel),
                 std::to_string(run.summary.seed), std::to_string(trial.trials),
                 csvText(run.tasks[trial.task].task.name), std::to_string(trial.taskTrials),
                 csvNumber(trial.elapsedSeconds), ifTimed(trial.gflops), csvNumber(trial.predicted),
                 ifTimed(trial.throughput), csvText(trial.failure), csvText(trial.detail)});
  }
  return text;
}

std::string summaryAsCsv(const RunSet& set) {
  const std::pair<std::string, std::optional<Spread> RunGroup::*> figures[] = {
      {"latency_seconds", &RunGroup::finalSeconds},
      {"tuning_seconds", &RunGroup::tuningSeconds},
      {"seconds_to_95", &RunGroup::secondsToNearBest},
      {"trials_to_95", &RunGroup::trialsToNearBest},
      {"rmse", &RunGroup::rmse},
      {"spearman", &RunGroup::spearman}};
  std::vector<std::string> cells = {"settings", "runs"};
  for (const auto& [name, figure] : figures) {
    cells.insert(cells.end(), {name + "_median", name + "_min", name + "_max"});
  }
  for (const Phase& phase : kPhases) {
    cells.push_back(std::string(phase.name) + "_seconds");
  }
  std::string text = csvLine(cells);
  for (const RunGroup& group : set.comparison.groups) {
    cells = {csvText(group.label), std::to_string(group.runs.size())};
    for (const auto& [name, figure] : figures) {
      for (const auto part : {&Spread::median, &Spread::min, &Spread::max}) {
        cells.push_back(group.*figure ? csvNumber(*(group.*figure).*part) : "");
      }
    }
    for (const Phase& phase : kPhases) {
      cells.push_back(csvNumber(group.phases.*phase.seconds));
    }
    text += csvLine(cells);
  }
  return text;
}

}  // namespace hone
