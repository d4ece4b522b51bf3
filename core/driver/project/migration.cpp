#include "driver/project/migration.h"

#include <algorithm>
#include <array>

#include "support/error.h"

namespace hone::project_json {
namespace {

constexpr const char* kVersionKey = "hone_project";

// A step rewrites what its two formats spell differently. It leaves a value that it cannot understand for the
// reader to refuse.

void toFormat2(Json& /*project*/) {}  // It only adds fields.

void toFormat3(Json& project) {
  // Earlier formats took more threads than a library can run on, or any record can be for.
  constexpr int kMostThreads = 1024;
  if (Json& threads = project.emplace("threads", 0).first.value();
      threads.is_number_unsigned() && threads > kMostThreads) {
    threads = kMostThreads;
  }
  // No limit was written as 0, and is now null.
  if (const auto budget = project.find("tuning_budget"); budget != project.end() && budget->is_object()) {
    for (Json& limit : *budget) {
      limit = limit == 0 ? Json() : limit;
    }
  }
}

// The files that Quantise and Run each had become the model's samples. They gave no sizes, and must not start
// to, since records and kept schedules go by the typical ones.
void toFormat4(Json& project) {
  Json samples = Json::array();
  const Json::json_pointer calibration("/calibration/options/samples");
  for (const Json::json_pointer& key : {calibration, Json::json_pointer("/run_input/arrays")}) {
    if (project.contains(key) && project[key].is_string() && !project[key].get<std::string>().empty() &&
        std::ranges::count(samples, project[key]) == 0) {
      samples.push_back(project[key]);
    }
  }
  if (project.contains(calibration) && project[calibration].is_string()) {
    project[calibration.parent_pointer()].erase(calibration.back());
  }
  if (!samples.empty()) {
    project["samples"] = samples;
    project["plan_for_samples"] = false;
  }
}

// A new format adds its step at the end.
constexpr std::array kSteps{toFormat2, toFormat3, toFormat4};
constexpr size_t kNewestFormat = kSteps.size() + 1;

}  // namespace

Json migrated(Json project) {
  if (!project.contains(kVersionKey)) {
    throw UserError("this is not a Hone project: it lacks \"{}\": {}", kVersionKey, kNewestFormat);
  }
  const Json format = project[kVersionKey];
  if (!format.is_number_unsigned() || format == 0 || format > kNewestFormat) {
    throw UserError("this is project format {}, and this Hone reads formats 1 to {}", format.dump(),
                    kNewestFormat);
  }
  project.erase(kVersionKey);
  for (size_t step = format.get<size_t>() - 1; step < kSteps.size(); ++step) {
    kSteps[step](project);
  }
  return project;
}

Json withNewestFormat(const Json& fields) {
  Json project = {{kVersionKey, kNewestFormat}};
  project.update(fields);
  return project;
}

}  // namespace hone::project_json
