#include "app/cli/choice_report.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <array>

#include "app/cli/run_report.h"
#include "driver/model/choices.h"

namespace hone::cli {
namespace {

constexpr auto kSourceNames = std::to_array<const char*>({"default", "record", "user"});

const char* sourceOf(const ModelChoice& choice) {
  return kSourceNames.at(static_cast<size_t>(choice.source));
}

}  // namespace

Json describeChoices(const Model& model, const ChoiceRecords& records) {
  Json list = Json::array();
  for (const ModelChoice& choice : choicesOf(model)) {
    Json times = Json::object();
    for (const auto& [answer, seconds] : secondsOfAnswers(records, choice.site.name)) {
      times[answer] = seconds * 1e3;
    }
    list.push_back({{"site", choice.site.name},
                    {"pass", model.steps[choice.step].pass},
                    {"layer", layerOf(model, choice)},
                    {"places", choice.places},
                    {"alternatives", choice.alternatives},
                    {"default", choice.byDefault},
                    {"answer", choice.answer},
                    {"source", sourceOf(choice)},
                    {"time_ms", times}});
  }
  return list;
}

void printChoices(const Model& model, const ChoiceRecords& records) {
  Table rows = {{"Site", "First layer", "Places", "Answer", "From", "Alternatives"}};
  for (const ModelChoice& choice : choicesOf(model)) {
    const std::map<std::string, double> seconds = secondsOfAnswers(records, choice.site.name);
    std::vector<std::string> alternatives = choice.alternatives;
    for (std::string& answer : alternatives) {
      answer += seconds.contains(answer) ? fmt::format(" ({:.3f} ms)", seconds.at(answer) * 1e3) : "";
    }
    rows.push_back({choice.site.name, onOneLine(layerOf(model, choice)), fmt::to_string(choice.places),
                    choice.answer, sourceOf(choice), fmt::to_string(fmt::join(alternatives, ", "))});
  }
  printTable(rows);
}

}  // namespace hone::cli
