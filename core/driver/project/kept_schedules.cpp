#include "driver/project/kept_schedules.h"

#include <algorithm>

#include "codegen/targets.h"
#include "driver/model/kernel_key.h"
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

void resolveKernelNames(Project& project, const Model& model, const std::vector<UnfitSchedule>& unfit) {
  for (const Task& task : model.tasks) {
    const auto rekey = [&](auto& entries) {
      if (auto entry = entries.extract(task.name)) {
        entries.insert_or_assign(keyOf(task), std::move(entry.mapped()));
      }
    };
    if (keyAmong(project.schedules, task) == task.name &&
        std::ranges::count(unfit, task.name, &UnfitSchedule::key) == 0) {
      rekey(project.schedules);
      rekey(project.work.keptTexts);
    }
  }
}

std::vector<UnfitSchedule> findUnfitSchedules(const Project& project, const Model& model) {
  std::vector<UnfitSchedule> unfit;
  for (const auto& [key, schedule] : project.schedules) {
    const Task* task = taskWithKey(model, key);
    if (task == nullptr) {
      unfit.push_back(
          {key, nameInKey(key), "the model has no such kernel; shapes and passes change a model's kernels"});
      continue;
    }
    if (std::ranges::none_of(task->variants, [&](const Variant& variant) {
          return keyAmong(project.schedules, *task, variant) == key;
        })) {
      unfit.push_back({key, task->name, "the project has another schedule for the same kernel"});
      continue;
    }
    try {
      lower(*task->general, schedule, resolveTarget(project.target));
    } catch (const UserError& error) {
      unfit.push_back({key, task->name, error.what()});
    }
  }
  return unfit;
}

}  // namespace hone
