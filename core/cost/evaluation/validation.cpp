#include "cost/evaluation/validation.h"

#include <algorithm>
#include <map>

#include "cost/evaluation/metrics.h"
#include "support/error.h"

namespace hone {
namespace {

struct Outcomes {
  std::vector<double> predicted;
  std::vector<double> measured;
};

std::optional<double> meanOf(const std::vector<TaskAccuracy>& tasks,
                             std::optional<double> Accuracy::* figure) {
  double total = 0;
  int count = 0;
  for (const TaskAccuracy& task : tasks) {
    total += (task.*figure).value_or(0);
    count += task.*figure ? 1 : 0;
  }
  return count > 0 ? std::optional(total / count) : std::nullopt;
}

}  // namespace

std::vector<Fold> makeFolds(std::span<const TrainingSample> samples, std::span<const uint64_t> groups,
                            int count) {
  expect(samples.size() == groups.size() && count > 1, "each sample has a group, and there are two folds");
  std::map<uint64_t, size_t> foldOf;
  for (uint64_t group : groups) {
    foldOf.emplace(group, 0);
  }
  if (std::ssize(foldOf) < count) {
    throw UserError("{} measured schedules are too few for {} folds", foldOf.size(), count);
  }
  std::vector<Fold> folds(count);
  for (size_t next = 0; auto& [group, fold] : foldOf) {
    fold = next++ % folds.size();
  }
  for (size_t i = 0; i < samples.size(); ++i) {
    for (size_t fold = 0; fold < folds.size(); ++fold) {
      (fold == foldOf[groups[i]] ? folds[fold].test : folds[fold].training).push_back(samples[i]);
    }
  }
  return folds;
}

Validation validate(const CostModelOptions& options, std::span<const Fold> folds, const Progress& progress) {
  Validation validation{.options = options};
  const std::unique_ptr<CostModel> model = makeCostModel(options);
  std::map<int, Outcomes> tasks;
  for (const Fold& fold : folds) {
    const Stopwatch clock;
    model->train(fold.training, [&] { return progress.stop.stop_requested(); });
    validation.trainingSeconds += clock.seconds() / static_cast<double>(folds.size());
    std::vector<const Features*> programs(fold.test.size());
    std::ranges::transform(fold.test, programs.begin(), &TrainingSample::features);
    const std::vector<double> scores = model->predict(programs);
    for (size_t i = 0; i < scores.size(); ++i) {
      tasks[fold.test[i].task].predicted.push_back(scores[i]);
      tasks[fold.test[i].task].measured.push_back(fold.test[i].throughput);
    }
  }
  for (const auto& [task, outcomes] : tasks) {
    const auto& [predicted, measured] = outcomes;
    const Accuracy accuracy{spearman(predicted, measured),
                            model->scoresRunsPerSecond() ? std::nullopt : rmse(predicted, measured),
                            topScore(predicted, measured, kTopCount)};
    validation.tasks.push_back({accuracy, task, static_cast<int>(measured.size())});
  }
  validation.mean = {meanOf(validation.tasks, &Accuracy::spearman), meanOf(validation.tasks, &Accuracy::rmse),
                     meanOf(validation.tasks, &Accuracy::topScore)};
  return validation;
}

std::vector<TreeParameters> parameterGrid() {
  const TreeParameters defaults;
  std::vector<TreeParameters> grid;
  for (int deeper : {0, -2, 2}) {
    for (int slower : {1, 2}) {
      for (double penaltyScale : {1.0, 0.1}) {
        TreeParameters& parameters = grid.emplace_back();
        parameters.maxDepth += deeper;
        parameters.maxLeaves = deeper < 0 ? defaults.maxLeaves / 3 : defaults.maxLeaves * (1 + deeper);
        parameters.trees *= slower;
        parameters.learningRate /= slower;
        parameters.l2Penalty *= penaltyScale;
      }
    }
  }
  return grid;
}

}  // namespace hone
