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
  std::string task;
  std::string reason;
};
std::vector<UnfitSchedule> findUnfitSchedules(const Project& project, const Model& model);

}  // namespace hone
