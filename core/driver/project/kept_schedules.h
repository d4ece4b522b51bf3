#pragma once

#include <string>
#include <vector>

#include "driver/model/model.h"

// The user's own schedules, as a project keeps them.
namespace hone {

struct Field;
struct Project;

Field keptSchedulesField(Project& project);

// Other shapes or passes can leave a schedule without its kernel. It stays in the project, but is not used.
struct UnfitSchedule {
  std::string key;
  std::string task;  // The name of its kernel, or the one that it had.
  std::string reason;
};
std::vector<UnfitSchedule> findUnfitSchedules(const Project& project, const Model& model);

// Gives each schedule that has only its kernel's name the key of that kernel, which it then stays with. One
// that is `unfit` was made for another kernel, and keeps the name.
void resolveKernelNames(Project& project, const Model& model, const std::vector<UnfitSchedule>& unfit);

}  // namespace hone
