#include "app/cli/run_report.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "store/run_target.h"
#include "support/csv.h"

namespace hone::cli {
namespace {

struct CsvRow {
  std::vector<std::string> names;
  std::vector<std::string> cells;
};

void flatten(const Json& object, const std::string& prefix, CsvRow& row) {
  for (const auto& item : object.items()) {
    const Json& value = item.value();
    if (value.is_object() && item.key() != "options") {
      flatten(value, prefix + item.key() + "_", row);
    } else if (!value.is_array()) {
      const std::string text = value.dump(-1, ' ', false, Json::error_handler_t::replace);
      row.names.push_back(prefix + item.key());
      row.cells.push_back(value.is_string()   ? csvText(value.get<std::string>())
                          : value.is_object() ? csvText(text)
                          : text == "null"    ? ""
                                              : text);
    }
  }
}

CsvRow flattened(const Json& object) {
  CsvRow row;
  flatten(object, "", row);
  return row;
}

}  // namespace

Json describeRun(const RunSummary& run) {
  const auto orNull = [](std::optional<double> value) { return value ? Json(*value) : Json(); };
  return {{"id", run.id},
          {"name", run.name},
          {"started", run.started},
          {"state", run.state},
          {"running", run.isLive},
          {"model", run.model},
          {"target", fullTargetOf(run)},
          {"threads", run.threads},
          {"cost_model", run.costModel},
          {"search", run.search},
          {"seed", run.seed},
          {"trials", run.trials},
          {"failed_trials", run.failedTrials},
          {"seconds", run.seconds},
          {"model_default_seconds", orNull(run.defaultModelSeconds)},
          {"model_tuned_seconds", orNull(run.tunedModelSeconds)},
          {"predicted_records", run.predictions},
          {"options", run.options},
          {"model_graph_seconds", orNull(run.graphModelSeconds)}};
}

void printCsv(const Json& example, const Json& rows) {
  fmt::print("{}", csvLine(flattened(example).names));
  for (const Json& row : rows) {
    fmt::print("{}", csvLine(flattened(row).cells));
  }
}

std::string onOneLine(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' '; }, ' ');
  return text;
}

}  // namespace hone::cli
