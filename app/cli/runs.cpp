#include "driver/runs.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "app/cli/flags.h"
#include "app/cli/report.h"

namespace hone::cli {
namespace {

struct RunsFlags {
  std::string database;
  bool json = false;
};

void printAsJson(const std::vector<RunSummary>& runs) {
  Json list = Json::array();
  for (const RunSummary& run : runs) {
    list.push_back({{"id", run.id},
                    {"started", run.started},
                    {"state", run.state},
                    {"model", run.model},
                    {"target", run.target},
                    {"threads", run.threads},
                    {"cost_model", run.costModel},
                    {"search", run.search},
                    {"seed", run.seed},
                    {"trials", run.trials},
                    {"failed_trials", run.failedTrials},
                    {"seconds", run.seconds}});
  }
  printJson(list);
}

void printAsText(const std::vector<RunSummary>& runs) {
  Table rows = {
      {"Run", "Started", "State", "Target", "Threads", "Cost model", "Search", "Trials", "Seconds", "Model"}};
  for (const RunSummary& run : runs) {
    rows.push_back({fmt::to_string(run.id), run.started, run.state, run.target, fmt::to_string(run.threads),
                    run.costModel, run.search, fmt::to_string(run.trials), fmt::format("{:.1f}", run.seconds),
                    run.model});
  }
  printTable(rows);
}

}  // namespace

void addRunsCommand(CLI::App& app) {
  const auto flags = std::make_shared<RunsFlags>();
  CLI::App& command = *app.add_subcommand("runs", "List the tuning runs in a database");
  command.add_option("DB", flags->database, "A database written by `hone tune`")
      ->type_name("FILE")
      ->required();
  addJsonFlag(command, flags->json);
  command.callback([flags] { (flags->json ? printAsJson : printAsText)(listRuns(flags->database)); });
}

}  // namespace hone::cli
