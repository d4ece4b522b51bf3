#include "driver/project.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "codegen/targets.h"
#include "schedule/lower.h"
#include "support/error.h"
#include "support/files.h"
#include "support/replace_file.h"

namespace hone {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr const char* kVersionKey = "hone_project";
constexpr int kVersion = 1;
constexpr const char* kPlanVersionKey = "hone_quantization";
constexpr int kPlanVersion = 1;
constexpr uintmax_t kMostBytes = 4 << 20;
constexpr int kMostThreads = 4096;
// A file that is further away, such as an installed sample, is unlikely to move with the project.
constexpr int kMostLevelsUp = 2;

// ".." means something else beyond a symbolic link, so both ends are resolved.
fs::path realFolder(const fs::path& folder) {
  std::error_code unreadable;
  const fs::path absolute = fs::absolute(folder.empty() ? "." : folder);
  const fs::path real = fs::weakly_canonical(absolute, unreadable);
  return unreadable ? absolute : real;
}

std::string storedPath(const fs::path& file, const fs::path& folder) {
  if (folder.empty()) {
    return file.string();
  }
  const fs::path base = realFolder(folder);
  const fs::path relative = (realFolder(file.parent_path()) / file.filename()).lexically_relative(base);
  const auto levelsUp = std::ranges::count(relative, fs::path(".."));
  const bool climbsToRoot = levelsUp == std::distance(base.begin(), base.end()) - 1;
  return (levelsUp > kMostLevelsUp || climbsToRoot ? fs::absolute(file) : relative).string();
}

fs::path readPath(const Json& value, const fs::path& folder) {
  const fs::path path = value.get<std::string>();
  return path.empty() || path.is_absolute() ? path : (realFolder(folder) / path).lexically_normal();
}

int64_t readCount(const Json& value, int64_t most) {
  if (!value.is_number_unsigned() || value.get<uint64_t>() > static_cast<uint64_t>(most)) {
    throw UserError("it must be a whole number from 0 to {}", most);
  }
  return value.get<int64_t>();
}

Json linesOf(const Schedule& schedule) {
  const std::string heading = toText(Schedule());
  Json lines = {heading.substr(0, heading.find('\n'))};
  for (const Step& step : schedule.steps) {
    lines.push_back(toText(step));
  }
  return lines;
}

std::map<std::string, Schedule> readSchedules(const Json& value) {
  std::map<std::string, Schedule> schedules;
  for (const auto& [task, lines] : value.get<std::map<std::string, std::vector<std::string>>>()) {
    std::string text;
    for (const std::string& line : lines) {
      text += line + '\n';
    }
    try {
      schedules[task] = parseSchedule(text);
    } catch (const UserError& error) {
      throw UserError("{}: {}", task, error.what());
    }
  }
  return schedules;
}

Json jsonOf(const QuantizationPlan& plan) {
  Json json = {
      {kPlanVersionKey, kPlanVersion}, {"weight_bits", plan.weightBits}, {"input_ranges", Json::object()}};
  for (const auto& [layer, range] : plan.inputRanges) {
    json["input_ranges"][layer] = {range.low, range.high};
  }
  json["weight_hashes"] = plan.weightHashes;
  return json;
}

QuantizationPlan readPlan(const Json& json) {
  if (json.at(kPlanVersionKey) != kPlanVersion) {
    throw UserError("this is quantisation format {}, and this Hone reads format {}",
                    json[kPlanVersionKey].dump(), kPlanVersion);
  }
  if (json.at("weight_bits") != 7 && json.at("weight_bits") != 8) {
    throw UserError("\"weight_bits\" must be 7 or 8");
  }
  QuantizationPlan plan{.weightBits = json.at("weight_bits"),
                        .weightHashes = json.value("weight_hashes", std::set<uint64_t>())};
  for (const auto& [layer, range] :
       json.at("input_ranges").get<std::map<std::string, std::array<double, 2>>>()) {
    if (range[0] > range[1]) {
      throw UserError("the range of '{}' must have its lower end first", layer);
    }
    plan.inputRanges[layer] = {range[0], range[1]};
  }
  return plan;
}

std::string textOf(const Json& json) {
  try {
    return json.dump(2) + '\n';
  } catch (const Json::type_error&) {
    throw UserError("only names and paths that are UTF-8 can be saved; rename the file");
  }
}

void readField(Project& project, const std::string& key, const Json& value, const fs::path& folder) {
  if (key == "model") {
    project.model = readPath(value, folder);
  } else if (key == "input_shapes") {
    value.get_to(project.inputShapes);
  } else if (key == "typical_shapes") {
    value.get_to(project.typicalShapes);
  } else if (key == "output_tensors") {
    value.get_to(project.outputTensors);
  } else if (key == "max_library_bytes") {
    project.maxLibraryBytes = readCount(value, INT64_MAX);
  } else if (key == "weights") {
    project.weights = readPath(value, folder);
  } else if (key == "quantization") {
    project.quantization = readPlan(value);
  } else if (key == "target") {
    value.get_to(project.target);
  } else if (key == "threads") {
    project.threads = static_cast<int>(readCount(value, kMostThreads));
  } else if (key == "disabled_passes") {
    value.get_to(project.disabledPasses);
  } else if (key == "schedules") {
    project.schedules = readSchedules(value);
  } else if (key == "tuning_records") {
    project.tuningRecords = readPath(value, folder);
  } else if (key == "run") {
    project.run = readCount(value, INT64_MAX);
  } else if (key == "prefix") {
    value.get_to(project.prefix);
  } else if (key != kVersionKey) {
    throw UserError("a project has no such field");
  }
}

// Without the library's "[json.exception.type_error.302] ".
std::string_view reasonOf(const Json::exception& error) {
  const std::string_view text = error.what();
  return text.substr(text.find(' ') + 1);
}

Json parseJson(std::string_view text, std::string_view kind = "project") {
  // Deeper values have no meaning here, and copying one would recurse.
  const auto limitDepth = [kind](int depth, Json::parse_event_t, const Json&) {
    if (depth > 8) {
      throw UserError("this is not a Hone {}: it is nested too deeply", kind);
    }
    return true;
  };
  try {
    return Json::parse(text, limitDepth, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    throw UserError("this is not a Hone {}: {}", kind, reasonOf(error));
  }
}

}  // namespace

std::string toText(const Project& project, const fs::path& folder) {
  Json json = {{kVersionKey, kVersion},
               {"model", storedPath(project.model, folder)},
               {"input_shapes", project.inputShapes},
               {"target", project.target},
               {"threads", project.threads},
               {"prefix", project.prefix},
               {"disabled_passes", project.disabledPasses}};
  // An earlier Hone refuses fields that it does not know, so these are written only when they are used.
  if (!project.typicalShapes.empty()) {
    json["typical_shapes"] = project.typicalShapes;
  }
  if (!project.outputTensors.empty()) {
    json["output_tensors"] = project.outputTensors;
  }
  if (!project.weights.empty()) {
    json["weights"] = storedPath(project.weights, folder);
  }
  if (project.quantization != QuantizationPlan()) {
    json["quantization"] = jsonOf(project.quantization);
  }
  if (project.maxLibraryBytes != 0) {
    json["max_library_bytes"] = project.maxLibraryBytes;
  }
  if (!project.tuningRecords.empty()) {
    json["tuning_records"] = storedPath(project.tuningRecords, folder);
  }
  if (project.run) {
    json["run"] = *project.run;
  }
  json["schedules"] = Json::object();
  for (const auto& [task, schedule] : project.schedules) {
    json["schedules"][task] = linesOf(schedule);
  }
  return textOf(json);
}

Project parseProject(std::string_view text, const fs::path& folder) {
  const Json json = parseJson(text);
  if (!json.contains(kVersionKey)) {
    throw UserError("this is not a Hone project: it lacks \"{}\": {}", kVersionKey, kVersion);
  }
  if (json[kVersionKey] != kVersion) {
    throw UserError("this is project format {}, and this Hone reads format {}", json[kVersionKey].dump(),
                    kVersion);
  }
  Project project;
  for (const auto& field : json.items()) {
    try {
      readField(project, field.key(), field.value(), folder);
    } catch (const Json::exception& error) {
      throw UserError("\"{}\": {}", field.key(), reasonOf(error));
    } catch (const UserError& error) {
      throw UserError("\"{}\": {}", field.key(), error.what());
    }
  }
  if (project.model.empty()) {
    throw UserError("the project names no \"model\"");
  }
  return project;
}

Project readProject(const fs::path& file) {
  std::error_code absent;
  if (fs::file_size(file, absent) > kMostBytes && !absent) {
    throw UserError("{}: this is not a Hone project: it is larger than {} MB", file.string(),
                    kMostBytes >> 20);
  }
  const std::string text = readFile(file);
  try {
    return parseProject(text, realFolder(file.parent_path()));
  } catch (const UserError& error) {
    throw UserError("{}: {}", file.string(), error.what());
  }
}

void writeProject(const Project& project, const fs::path& file) {
  for (const fs::path& other : {project.model, project.weights, project.tuningRecords}) {
    if (std::error_code absent; fs::equivalent(file, other, absent)) {
      throw UserError("{} is the model or its records; name the project NAME{}", file.string(),
                      kProjectExtension);
    }
  }
  replaceFile(file, toText(project, realFolder(file.parent_path())));
}

QuantizationPlan readQuantizationPlan(const fs::path& file) {
  if (std::error_code absent; fs::file_size(file, absent) > kMostBytes && !absent) {
    throw UserError("{}: this is not a Hone quantisation plan: it is larger than {} MB", file.string(),
                    kMostBytes >> 20);
  }
  const std::string text = readFile(file);
  try {
    return readPlan(parseJson(text, "quantisation plan"));
  } catch (const Json::exception& error) {
    throw UserError("{}: this is not a Hone quantisation plan: {}", file.string(), reasonOf(error));
  } catch (const UserError& error) {
    throw UserError("{}: {}", file.string(), error.what());
  }
}

void writeQuantizationPlan(const QuantizationPlan& plan, const fs::path& file) {
  replaceFile(file, textOf(jsonOf(plan)));
}

bool opensAlike(const Project& a, const Project& b) {
  Project changed = a;
  copyOpenSettings(b, changed);
  return changed == a;
}

void copyOpenSettings(const Project& from, Project& to) {
  to.inputShapes = from.inputShapes;
  to.typicalShapes = from.typicalShapes;
  to.outputTensors = from.outputTensors;
  to.disabledPasses = from.disabledPasses;
  to.weights = from.weights;
  to.quantization = from.quantization;
}

Model openModelOf(const Project& project, const Progress& progress,
                  std::function<void(const Model&)> onStep) {
  return openModel(project.model, parseInputShapes(project.inputShapes), progress,
                   {.disabledPasses = project.disabledPasses,
                    .onStep = std::move(onStep),
                    .typicalShapes = parseInputShapes(project.typicalShapes),
                    .outputTensors = project.outputTensors,
                    .weights = project.weights,
                    .quantization = project.quantization});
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
      isForGpu(schedule) ? lower(*task->general, schedule, resolveTarget(project.target))
                         : lower(*task->kernel, schedule);
    } catch (const UserError& error) {
      unfit.push_back({name, error.what()});
    }
  }
  return unfit;
}

CompileOptions compileOptionsOf(const Project& project, const std::vector<UnfitSchedule>& unfit) {
  CompileOptions options;
  options.target = resolveTarget(project.target);
  options.threads = project.threads;
  options.prefix = project.prefix;
  options.maxLibraryBytes = project.maxLibraryBytes;
  options.schedules = project.schedules;
  for (const UnfitSchedule& schedule : unfit) {
    options.schedules.erase(schedule.task);
  }
  // The records file has a name from the start, but exists only after the first run. A chosen run needs it.
  if (std::error_code absent; project.run || fs::exists(project.tuningRecords, absent)) {
    options.tuningRecords = project.tuningRecords;
    options.run = project.run;
  }
  return options;
}

}  // namespace hone
