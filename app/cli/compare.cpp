#include "driver/tune/compare.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>

#include "app/cli/flags.h"
#include "app/cli/run_report.h"

namespace hone::cli {
namespace {

struct CompareFlags {
  std::string database;
  std::vector<int64_t> runs;
  bool json = false;
  bool csv = false;
  bool curves = false;
};

Json toJson(std::optional<double> value) { return value ? Json(*value) : Json(); }

// An infinite figure is written as null.
Json toJson(const std::optional<Spread>& spread) {
  return spread ? Json{{"median", spread->median}, {"min", spread->min}, {"max", spread->max}} : Json();
}

Json toJson(const std::optional<Moment>& moment) {
  return {{"seconds", moment ? Json(moment->elapsedSeconds) : Json()},
          {"trials", moment ? Json(moment->trials) : Json()}};
}

Json toJson(const PhaseSeconds& seconds) {
  Json object;
  for (const Phase& phase : kPhases) {
    object[phase.name] = seconds.*phase.seconds;
  }
  return object;
}

Json toJson(const CurvePoint& point, double flops) {
  return {{"trials", point.trials},
          {"task_trials", point.taskTrials},
          {"elapsed_seconds", point.elapsedSeconds},
          {"latency_seconds", point.seconds},
          {"gflops", flops / point.seconds / 1e9}};
}

Json toJson(const Curve& curve, double flops) {
  Json points = Json::array();
  for (const CurvePoint& point : curve) {
    points.push_back(toJson(point, flops));
  }
  return points;
}

Json describeTask(const TaskAnalysis& task, bool withCurve) {
  Json object = {{"name", task.task.name},
                 {"weight", task.task.weight},
                 {"flops", task.task.flops},
                 {"trials", task.trials},
                 {"failed_trials", task.failedTrials},
                 {"final_latency_seconds", task.curve.empty() ? Json() : Json(task.curve.back().seconds)},
                 {"predictions", task.error.predictions},
                 {"rmse", toJson(task.error.rmse)},
                 {"spearman", toJson(task.error.spearman)}};
  if (withCurve) {
    object["curve"] = toJson(task.curve, task.task.flops);
  }
  return object;
}

Json describeRuns(const Comparison& comparison, bool withCurves) {
  Json list = Json::array();
  for (const RunAnalysis& run : comparison.runs) {
    Json object = describeRun(run.summary);
    object.update({{"group", ""},
                   {"default_latency_seconds", toJson(run.defaultSeconds)},
                   {"final_latency_seconds", toJson(run.finalSeconds)},
                   {"to_95_percent", toJson(run.nearBest)},
                   {"to_own_95_percent", toJson(run.nearOwnBest)},
                   {"phase_seconds", toJson(run.phases)},
                   {"rmse", toJson(run.error.rmse)},
                   {"spearman", toJson(run.error.spearman)},
                   {"tasks", Json::array()}});
    for (const TaskAnalysis& task : run.tasks) {
      if (!task.isAbsent()) {
        object["tasks"].push_back(describeTask(task, withCurves));
      }
    }
    if (withCurves) {
      object["curve"] = toJson(run.curve, run.flops);
    }
    list.push_back(std::move(object));
  }
  for (const RunGroup& group : comparison.groups) {
    for (size_t position : group.runs) {
      list[position]["group"] = group.label;
    }
  }
  return list;
}

std::vector<int64_t> idsOf(const Comparison& comparison, const RunGroup& group) {
  std::vector<int64_t> ids;
  for (size_t position : group.runs) {
    ids.push_back(comparison.runs[position].summary.id);
  }
  return ids;
}

void printAsJson(const Comparison& comparison, bool withCurves) {
  Json groups = Json::array();
  for (const RunGroup& group : comparison.groups) {
    groups.push_back(
        {{"label", group.label},
         {"runs", idsOf(comparison, group)},
         {"final_latency_seconds", toJson(group.finalSeconds)},
         {"seconds", toJson(group.tuningSeconds)},
         {"to_95_percent",
          {{"seconds", toJson(group.secondsToNearBest)}, {"trials", toJson(group.trialsToNearBest)}}},
         {"phase_seconds", toJson(group.phases)},
         {"rmse", toJson(group.rmse)},
         {"spearman", toJson(group.spearman)}});
  }
  printJson({{"best_latency_seconds", toJson(comparison.bestSeconds)},
             {"runs", describeRuns(comparison, withCurves)},
             {"groups", groups},
             {"left_out", comparison.leftOut}});
}

// A row for each point; the model's have no task.
void printCurvesAsCsv(const Comparison& comparison) {
  const auto rowOf = [](const RunSummary& run, const std::string& task, const CurvePoint& point,
                        double flops) {
    Json row = {{"run", run.id}, {"name", run.name}, {"task", task}};
    row.update(toJson(point, flops));
    return row;
  };
  Json rows = Json::array();
  for (const RunAnalysis& run : comparison.runs) {
    for (const CurvePoint& point : run.curve) {
      rows.push_back(rowOf(run.summary, "", point, run.flops));
    }
    for (const TaskAnalysis& task : run.tasks) {
      for (const CurvePoint& point : task.curve) {
        rows.push_back(rowOf(run.summary, task.task.name, point, task.task.flops));
      }
    }
  }
  printCsv(rowOf({}, "", {.seconds = 1}, 0), rows);
}

std::string cell(std::optional<double> value, int decimals, double scale = 1) {
  return !value ? "-" : std::isinf(*value) ? "never" : fmt::format("{:.{}f}", *value * scale, decimals);
}

std::string cell(const std::optional<Spread>& spread, int decimals, double scale = 1) {
  return !spread ? "-"
                 : fmt::format("{} ({} to {})", cell(spread->median, decimals, scale),
                               cell(spread->min, decimals, scale), cell(spread->max, decimals, scale));
}

void printAsText(const Comparison& comparison) {
  // Milliseconds, to four figures for the best run.
  const int decimals =
      std::max(0, static_cast<int>(-std::floor(std::log10(comparison.bestSeconds.value_or(1)))));
  Table results = {{"Run", "Name", "Cost model", "Search", "Seed", "Trials", "Seconds", "Default ms",
                    "Final ms", "Whole model ms", "Seconds to 95%", "Trials to 95%", "RMSE", "Spearman"}};
  Table phases = {{"Run"}};
  for (const Phase& phase : kPhases) {
    phases[0].emplace_back(phase.name);
  }
  for (const RunAnalysis& run : comparison.runs) {
    const RunSummary& summary = run.summary;
    results.push_back({fmt::to_string(summary.id), onOneLine(summary.name), summary.costModel, summary.search,
                       fmt::to_string(summary.seed), fmt::to_string(summary.trials), cell(summary.seconds, 1),
                       cell(run.defaultSeconds, decimals, 1e3), cell(run.finalSeconds, decimals, 1e3),
                       cell(summary.tunedModelSeconds, decimals, 1e3),
                       run.nearBest ? cell(run.nearBest->elapsedSeconds, 1) : "never",
                       run.nearBest ? fmt::to_string(run.nearBest->trials) : "never", cell(run.error.rmse, 3),
                       cell(run.error.spearman, 2)});
    phases.push_back({fmt::to_string(summary.id)});
    for (const Phase& phase : kPhases) {
      phases.back().push_back(cell(run.phases.*phase.seconds, 1));
    }
  }
  printTable(results);
  fmt::print("\nSeconds by phase:\n");
  printTable(phases);

  if (comparison.groups.size() < comparison.runs.size()) {
    Table groups = {{"Settings", "Runs", "Final ms", "Seconds to 95%", "Trials to 95%", "RMSE", "Spearman"}};
    for (const RunGroup& group : comparison.groups) {
      groups.push_back({onOneLine(group.label), fmt::to_string(fmt::join(idsOf(comparison, group), ",")),
                        cell(group.finalSeconds, decimals, 1e3), cell(group.secondsToNearBest, 1),
                        cell(group.trialsToNearBest, 0), cell(group.rmse, 3), cell(group.spearman, 2)});
    }
    fmt::print("\nMedian and range over seeds:\n");
    printTable(groups);
  }
}

void runCompare(const CompareFlags& flags) {
  if (flags.curves && !flags.json && !flags.csv) {
    throw CLI::RequiresError("--curves", "--json or --csv");
  }
  const Comparison comparison = compareRuns(flags.database, flags.runs);
  for (const std::string& why : comparison.leftOut) {
    fmt::print(stderr, "hone: not compared: {}\n", why);
  }
  if (flags.json) {
    printAsJson(comparison, flags.curves);
  } else if (flags.curves) {
    printCurvesAsCsv(comparison);
  } else if (flags.csv) {
    const Json runs = describeRuns(comparison, false);
    printCsv(runs.front(), runs);
  } else {
    printAsText(comparison);
  }
}

}  // namespace

void addCompareCommand(CLI::App& app) {
  const auto flags = std::make_shared<CompareFlags>();
  CLI::App& command = *app.add_subcommand("compare", "Compare tuning runs of one workload");
  command.add_option("DB", flags->database, "A database written by `hone tune`")
      ->type_name("FILE")
      ->required();
  command.add_option("RUN", flags->runs,
                     "Runs' numbers (default: the newest, and all that are comparable with it)");
  addJsonFlag(command, flags->json);
  command.add_flag("--csv", flags->csv, "Print the result as CSV, a row for each run")->excludes("--json");
  command.add_flag("--curves", flags->curves,
                   "With --json or --csv: the best time so far, by trials and seconds");
  command.callback([flags] { runCompare(*flags); });
}

}  // namespace hone::cli
