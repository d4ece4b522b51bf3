#include "driver/project/merge_work.h"

#include <algorithm>

#include "driver/model/kernel_key.h"

namespace hone {
namespace {

std::vector<ScheduleDraft> textsOf(const Project& project) {
  std::vector<ScheduleDraft> texts = project.work.setAside;
  for (const auto& [task, schedule] : project.schedules) {
    texts.push_back({nameInKey(task), project.work.textOfKept(task, schedule)});
  }
  for (const auto& [task, text] : project.work.drafts) {
    texts.push_back({task, text});
  }
  return texts;
}

}  // namespace

void setAsideSchedulesOf(const Project& other, Project& project) {
  const std::vector<ScheduleDraft> own = textsOf(project);
  for (const ScheduleDraft& text : textsOf(other)) {
    if (std::ranges::count(own, text) == 0) {
      project.work.setAside.push_back(text);
    }
  }
}

Project withWorkDoneMeanwhile(Project current, const Project& saved, const Project& changed) {
  setAsideSchedulesOf(changed, current);
  const auto take = [&](auto UserWork::* part) {
    if (current.work.*part == saved.work.*part) {
      current.work.*part = changed.work.*part;
    }
  };
  take(&UserWork::calibration);
  take(&UserWork::runRequest);
  take(&UserWork::tuningBudget);
  return current;
}

}  // namespace hone
