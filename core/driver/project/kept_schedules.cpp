#include "driver/project/kept_schedules.h"

#include <algorithm>

#include "codegen/targets.h"
#include "driver/project/project.h"
#include "driver/project/project_json.h"
#include "lower/lower.h"
#include "support/error.h"

namespace hone {
namespace {

using namespace project_json;

Json writeSchedules(const Project& project) {
  Json schedules = Json::object();
  for (const auto& [task, schedule] : project.schedules) {
    std::string text = project.work.textOfKept(task, schedule);
    text.pop_back();  // Its last line's end.
    schedules[task] = linesOf(text);
  }
  return schedules;
}

void readSchedules(Project& project, const Json& schedules) {
  readEachKey(schedules, [&](const std::string& task, const Json& lines) {
    const std::string text = textOfLines(lines);
    project.work.noteKeptText(task, text, project.schedules[task] = parseSchedule(text));
  });
}

}  // namespace

Field keptSchedulesField(Project& project) {
  return {.name = "schedules",
          .member = {[&] { return writeSchedules(project); },
                     [&](const Json& schedules) { readSchedules(project, schedules); }}};
}

std::vector<UnfitSchedule> findUnfitSchedules(const Project& project, const Model& model) {
  std::vector<UnfitSchedule> unfit;
  for (const auto& [name, schedule] : project.schedules) {
    const auto task = std::ranges::find(model.tasks, name, &Task::name);
    if (task == model.tasks.end()) {
      unfit.push_back({name, "the model has no kernel of that name"});
      continue;
    }
    try {
      lower(*task->general, schedule, resolveTarget(project.target));
    } catch (const UserError& error) {
      unfit.push_back({name, error.what()});
    }
  }
  return unfit;
}

}  // namespace hone
