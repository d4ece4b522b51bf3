#include "driver/project/project_file.h"

#include "driver/options/json_file.h"
#include "driver/project/input_files.h"
#include "driver/project/migration.h"
#include "driver/project/project_json.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/replace_file.h"

namespace hone {
namespace {

namespace fs = std::filesystem;
using namespace project_json;

constexpr const char* kKind = "project";

}  // namespace

std::string toText(Project project, const fs::path& folder) {
  return jsonText(withNewestFormat(writeFields(changedFieldsOf(project), folder)));
}

Project parseProject(std::string_view text, const fs::path& folder) {
  Project project;
  readFields(fieldsOf(project), migrated(parseJson(text, kKind)), folder);
  if (project.model.empty()) {
    throw UserError("the project names no \"model\"");
  }
  return project;
}

Project readProject(const fs::path& file) {
  Project project;
  readSmallFile(file, kKind,
                [&](std::string_view text) { project = parseProject(text, realFolder(file.parent_path())); });
  return project;
}

void writeProject(const Project& project, const fs::path& file) {
  const std::string text = toText(project, realFolder(file.parent_path()));
  requireSmall(text, file, "shorten or delete a draft");
  replaceFile(file, text, inputFilesOf(project, project.work.files()));
}

// Neither the format's number nor an option at its default counts, so a newer Hone gets the same.
std::string fingerprintOf(const Project& project) {
  Project settings{.opening = project.opening, .target = project.target, .threads = project.threads};
  settings.opening.weights = project.opening.weights.filename();
  settings.opening.quantization = {};
  settings.opening.precision = Precision::Float32;
  settings.opening.samples.clear();
  settings.opening.plansForSamples = true;
  for (const fs::path& file : project.opening.samples) {
    if (project.opening.plansForSamples) {
      settings.opening.samples.push_back(file.filename());
    }
  }
  return fmt::format("{:x}", hashText(jsonText(writeFields(changedFieldsOf(settings), {}))));
}

}  // namespace hone
