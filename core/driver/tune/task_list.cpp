#include "driver/tune/task_list.h"

#include <algorithm>
#include <charconv>
#include <set>

#include "support/require.h"

namespace hone {
namespace {

std::optional<size_t> parseNumber(std::string_view text) {
  size_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

std::vector<std::string> itemsOf(std::string_view list) {
  std::vector<std::string> items(1);
  for (const char c : list) {
    if (c == ',' || c == ' ') {
      items.emplace_back();
    } else {
      items.back() += c;
    }
  }
  std::erase(items, "");
  return items;
}

size_t positionOf(const Model& model, const std::string& name) {
  const auto found = std::ranges::find(model.tasks, name, &Task::name);
  if (found == model.tasks.end()) {
    throw UserError("the model has no task '{}'; `hone tune --tasks list` names them", name);
  }
  return found - model.tasks.begin();
}

}  // namespace

std::vector<size_t> chosenTasks(const Model& model, const TuneOptions& options) {
  std::set<size_t> chosen;
  for (const std::string& name : options.tasks) {
    chosen.insert(positionOf(model, name));
  }
  for (const auto& entry : options.templates) {
    chosen.insert(positionOf(model, entry.first));
  }
  std::vector<size_t> positions(chosen.begin(), chosen.end());
  for (size_t i = 0; chosen.empty() && i < model.tasks.size(); ++i) {
    positions.push_back(i);
  }
  // A kernel that stays on the CPU takes the CPU's records, so it belongs in a run for that.
  for (const size_t position : options.target.hasGpu() ? std::vector(positions) : std::vector<size_t>()) {
    const Task& task = model.tasks[position];
    if (task.gpuObstacle != GpuObstacle::None) {
      std::erase(positions, position);
      require(
          chosen.empty() && !positions.empty(), "{} {} stays on the CPU, as {}; tune it without a GPU target",
          chosen.empty() ? "no kernel runs on the GPU:" : "the task", task.name, describe(task.gpuObstacle));
    }
  }
  return positions;
}

std::vector<std::string> parseTaskList(const Model& model, std::string_view list) {
  std::vector<std::string> names;
  for (const std::string& item : itemsOf(list)) {
    const size_t dash = item.find('-');
    const std::string end = dash == std::string::npos ? item : item.substr(dash + 1);
    const std::optional<size_t> first = parseNumber(item.substr(0, dash));
    const std::optional<size_t> last = end.empty() ? model.tasks.size() - 1 : parseNumber(end);
    if (!first || !last) {
      names.push_back(model.tasks[positionOf(model, item)].name);
      continue;
    }
    if (*first > *last || *last >= model.tasks.size()) {
      throw UserError("'{}' is not among the model's {} tasks, which count from 0", item, model.tasks.size());
    }
    for (size_t i = *first; i <= *last; ++i) {
      names.push_back(model.tasks[i].name);
    }
  }
  if (names.empty()) {
    throw UserError("the list of tasks is empty");
  }
  return names;
}

}  // namespace hone
