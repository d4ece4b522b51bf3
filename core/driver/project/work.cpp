#include "driver/project/work.h"

#include <algorithm>

namespace hone {

std::vector<std::filesystem::path> UserWork::files() const {
  return {runRequest.inputs, runRequest.picture.file, runRequest.labels, runRequest.expected};
}

void UserWork::setDraftAside(const std::string& task) {
  if (auto draft = drafts.extract(task)) {
    setAside.push_back({task, std::move(draft.mapped())});
  }
}

void UserWork::noteKeptText(const std::string& task, std::string text, const Schedule& schedule) {
  text += text.ends_with('\n') ? "" : "\n";
  if (text == toText(schedule)) {
    keptTexts.erase(task);
  } else {
    keptTexts[task] = std::move(text);
  }
}

std::string UserWork::textOfKept(const std::string& task, const Schedule& schedule) const {
  const auto typed = keptTexts.find(task);
  return typed != keptTexts.end() && parseSchedule(typed->second) == schedule ? typed->second
                                                                              : toText(schedule);
}

std::vector<ScheduleDraft> draftsWithNoKernel(const UserWork& work, const Model& model) {
  std::vector<ScheduleDraft> drafts;
  for (const auto& [task, text] : work.drafts) {
    if (std::ranges::find(model.tasks, task, &Task::name) == model.tasks.end()) {
      drafts.push_back({task, text});
    }
  }
  return drafts;
}

}  // namespace hone
