#include "driver/tune/compare.h"

#include <algorithm>
#include <limits>
#include <set>

#include "driver/tune/run_analysis.h"
#include "support/error.h"

namespace hone {
namespace {

constexpr double kNearBest = 0.95;
constexpr double kNever = std::numeric_limits<double>::infinity();

struct Workload {
  Workload(const TuningRecords& records, const RunSummary& summary)
      : run(summary), hasChoices(!records.choiceTrials(run.id).empty()) {
    for (TaskRow& task : records.tasks(run.id)) {
      weights[std::move(task.kernel)] += task.weight;
    }
  }

  RunSummary run;
  bool hasChoices;
  std::map<std::string, int> weights;  // By the kernel's text.
};

std::string cacheStateOf(const RunSettings& run) {
  const auto option = run.options.find("cache-state");
  return option == run.options.end() ? "model" : option->second;
}

// Empty if the two can be compared.
std::string differenceOf(const Workload& first, const Workload& second) {
  const std::string runs = fmt::format("runs {} and {}", first.run.id, second.run.id);
  if (first.run.target != second.run.target) {
    return fmt::format("{} are for different targets, {} and {}", runs, first.run.target, second.run.target);
  }
  if (first.run.threads != second.run.threads) {
    return fmt::format("{} were timed on different numbers of threads, {} and {}", runs, first.run.threads,
                       second.run.threads);
  }
  if (cacheStateOf(first.run) != cacheStateOf(second.run)) {
    return fmt::format("{} were timed with different cache states, {} and {}", runs, cacheStateOf(first.run),
                       cacheStateOf(second.run));
  }
  // Graph choices give one model other kernels.
  const auto isWhole = [](const RunSettings& run) {
    return !run.graph.empty() && std::ranges::none_of(run.options, [](const auto& option) {
      return option.first == "tasks" || option.first.starts_with("template ");
    });
  };
  if (first.weights == second.weights ||
      (isWhole(first.run) && isWhole(second.run) && first.run.graph == second.run.graph &&
       (first.hasChoices || second.hasChoices))) {
    return {};
  }
  const auto shared = std::ranges::count_if(first.weights, [&](const auto& entry) {
    const auto other = second.weights.find(entry.first);
    return other != second.weights.end() && other->second == entry.second;
  });
  return fmt::format("{} tuned different workloads: {} and {} kernels, {} of them the same and run as often",
                     runs, first.weights.size(), second.weights.size(), shared);
}

std::vector<int64_t> checkedRuns(const TuningRecords& records, const std::vector<int64_t>& asked) {
  const Workload first(records, records.run(asked.front()));
  std::vector<int64_t> runs;
  for (int64_t run : asked) {
    if (const std::string why = differenceOf(first, {records, records.run(run)}); !why.empty()) {
      throw UserError("{}, so they cannot be compared", why);
    }
    if (std::ranges::count(runs, run) == 0) {
      runs.push_back(run);
    }
  }
  return runs;
}

std::vector<int64_t> runsLikeTheNewest(const TuningRecords& records, std::vector<std::string>& leftOut) {
  const std::vector<RunSummary> all = records.runs();
  const auto newest =
      std::find_if(all.rbegin(), all.rend(), [](const RunSummary& run) { return run.trials > 0; });
  if (newest == all.rend()) {
    return {};
  }
  const Workload wanted(records, *newest);
  std::vector<int64_t> runs;
  for (const RunSummary& run : all) {
    const std::string why =
        run.trials == 0 ? fmt::format("run {} has no trials", run.id) : differenceOf({records, run}, wanted);
    if (why.empty()) {
      runs.push_back(run.id);
    } else {
      leftOut.push_back(why);
    }
  }
  return runs;
}

// Two exports of a model may reach the same kernels in another order, and two graphs have some of their own.
void alignTasks(std::vector<RunAnalysis>& runs) {
  std::vector<TaskAnalysis> absent;
  std::map<std::pair<std::string, int>, size_t>
      positions;  // Two tasks may have one kernel at their typical sizes.
  std::set<std::string> names;
  for (RunAnalysis& run : runs) {
    std::map<std::string, int> earlier;
    std::vector<TaskAnalysis> tasks = absent;
    for (TaskAnalysis& each : run.tasks) {
      const TaskRow& task = each.task;
      const auto [position, isNew] =
          positions.try_emplace({task.kernel, earlier[task.kernel]++}, positions.size());
      if (isNew) {
        const bool isFree = names.insert(task.name).second;
        absent.push_back(
            {{.name = isFree ? task.name : fmt::format("{} of run {}", task.name, run.summary.id),
              .weight = 0,
              .kernel = task.kernel,
              .flops = task.flops}});
      }
      (isNew ? tasks.emplace_back() : tasks[position->second]) = std::move(each);
    }
    run.tasks = std::move(tasks);
  }
  for (RunAnalysis& run : runs) {
    run.tasks.insert(run.tasks.end(), absent.begin() + std::ssize(run.tasks), absent.end());
  }
}

std::optional<Moment> firstNear(const Curve& curve, std::optional<double> best) {
  for (const CurvePoint& point : curve) {
    if (best && point.seconds * kNearBest <= *best) {
      return Moment{point.trials, point.elapsedSeconds};
    }
  }
  return std::nullopt;
}

bool differOnlyBySeed(const RunSettings& first, const RunSettings& second) {
  return std::tie(first.costModel, first.search, first.options) ==
         std::tie(second.costModel, second.search, second.options);
}

std::string labelOf(const RunSummary& run, const std::vector<RunAnalysis>& all) {
  constexpr size_t kLongestValue = 24;  // A template or a set of parameters is no label.
  std::string label = run.costModel + " " + run.search;
  for (const auto& option : run.options) {
    const auto differs = [&](const RunAnalysis& other) {
      return other.summary.costModel == run.costModel && other.summary.search == run.search &&
             std::ranges::count(other.summary.options, option) == 0;
    };
    if (std::ranges::any_of(all, differs)) {
      const bool fits =
          option.second.size() <= kLongestValue && option.second.find('\n') == std::string::npos;
      label += fmt::format(" {}={}", option.first, fits ? option.second : fmt::format("(as run {})", run.id));
    }
  }
  return label;
}

void summarise(const std::vector<RunAnalysis>& runs, RunGroup& group) {
  const auto spread = [&](const std::function<std::optional<double>(const RunAnalysis&)>& figure) {
    std::vector<double> values;
    for (size_t position : group.runs) {
      if (const std::optional<double> value = figure(runs[position])) {
        values.push_back(*value);
      }
    }
    return spreadOf(values);
  };
  group.label = labelOf(runs[group.runs.front()].summary, runs);
  group.finalSeconds = spread(&RunAnalysis::finalSeconds);
  group.modelSeconds = spread([](const auto& run) { return run.summary.tunedModelSeconds; });
  group.tuningSeconds = spread([](const auto& run) { return run.summary.seconds; });
  group.secondsToNearBest =
      spread([](const auto& run) { return run.nearBest ? run.nearBest->elapsedSeconds : kNever; });
  group.trialsToNearBest =
      spread([](const auto& run) { return run.nearBest ? run.nearBest->trials : kNever; });
  group.rmse = spread([](const auto& run) { return run.error.rmse; });
  group.spearman = spread([](const auto& run) { return run.error.spearman; });
  for (const Phase& phase : kPhases) {
    group.phases.*phase.seconds =
        spread([&](const auto& run) { return run.phases.*phase.seconds; }).value().median;
  }
}

std::vector<RunGroup> groupsOf(const std::vector<RunAnalysis>& runs) {
  std::vector<RunGroup> groups;
  for (size_t position = 0; position < runs.size(); ++position) {
    const auto group = std::ranges::find_if(groups, [&](const RunGroup& each) {
      return differOnlyBySeed(runs[each.runs.front()].summary, runs[position].summary);
    });
    (group == groups.end() ? groups.emplace_back() : *group).runs.push_back(position);
  }
  for (RunGroup& group : groups) {
    summarise(runs, group);
  }
  return groups;
}

double positionOn(CurveAxis axis, const CurvePoint& point) {
  return axis == CurveAxis::ElapsedSeconds ? point.elapsedSeconds
         : axis == CurveAxis::Trials       ? point.trials
                                           : point.taskTrials;
}

}  // namespace

Comparison compareRuns(const std::filesystem::path& database, const std::vector<int64_t>& runs,
                       const Progress& progress) {
  const TuningRecords records(database);
  Comparison comparison;
  BaselineSamples baselines;
  std::vector<RelativeRun> relative;
  records.atOneMoment([&] {
    const std::vector<int64_t> chosen =
        runs.empty() ? runsLikeTheNewest(records, comparison.leftOut) : checkedRuns(records, runs);
    for (int64_t run : chosen) {
      progress.update("Reading runs",
                      static_cast<double>(relative.size()) / static_cast<double>(chosen.size()));
      relative.push_back(analyseRun(records, run, baselines));
    }
  });
  if (relative.empty()) {
    throw UserError("'{}' has no trials to compare; `hone tune` adds some", database.string());
  }

  for (RelativeRun& each : relative) {
    RunAnalysis run = scaleRun(std::move(each), baselines);
    if (run.finalSeconds) {
      comparison.bestSeconds = std::min(comparison.bestSeconds.value_or(kNever), *run.finalSeconds);
    }
    comparison.runs.push_back(std::move(run));
  }
  alignTasks(comparison.runs);
  for (RunAnalysis& run : comparison.runs) {
    run.nearBest = firstNear(run.curve, comparison.bestSeconds);
    run.nearOwnBest = firstNear(run.curve, run.finalSeconds);
  }
  comparison.groups = groupsOf(comparison.runs);
  return comparison;
}

std::optional<Spread> spreadAt(const std::vector<const Curve*>& curves, CurveAxis axis, double x) {
  std::vector<double> values;
  for (const Curve* curve : curves) {
    const auto later = std::ranges::upper_bound(
        *curve, x, {}, [&](const CurvePoint& point) { return positionOn(axis, point); });
    if (later == curve->begin()) {
      return std::nullopt;
    }
    values.push_back(std::prev(later)->seconds);
  }
  return spreadOf(values);
}

}  // namespace hone
