#include "driver/project/migration.h"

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

// A new format adds its step at the end.
constexpr std::array kSteps{toFormat2, toFormat3};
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
