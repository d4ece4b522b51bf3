#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "driver/options/precision_options.h"
#include "driver/options/run_request.h"
#include "driver/options/tuning_budget.h"
#include "driver/precision/precision_report.h"
#include "driver/precision/quantize.h"

// What a user typed and measured in the window. A project keeps it, but none of it changes the library.
namespace hone {

struct Field;

// A schedule or a template as it was typed, errors and all.
struct ScheduleDraft {
  std::string task;
  std::string text;

  bool operator==(const ScheduleDraft& other) const = default;
};

struct CalibrationWork {
  QuantizeOptions options;               // Its float layers are not kept; the report has those choices.
  QuantizationReport report;             // With the user's ticks, and no node ids.
  std::set<std::string> measuredLayers;  // Those that ran in int8 when the whole model was measured.
  std::string measuredWith;              // As fingerprintOf gives it.

  bool operator==(const CalibrationWork& other) const = default;
};

struct PrecisionWork {
  PrecisionOptions options;
  PrecisionReport report;    // Its chosen build is the one that the user clicked.
  std::string measuredWith;  // As fingerprintOf gives it.

  bool operator==(const PrecisionWork& other) const = default;
};

struct UserWork {
  std::map<std::string, std::string> drafts;     // What each task's editor holds, by the task's name.
  std::vector<ScheduleDraft> setAside;           // Those that made way for another schedule.
  std::map<std::string, std::string> keptTexts;  // Project::schedules as typed, with their comments.
  CalibrationWork calibration;
  PrecisionWork precision;
  RunRequest runRequest;
  TuningBudget tuningBudget{.seconds = TuningBudget::kDefaultSeconds};

  bool hasDrafts() const { return !drafts.empty() || !setAside.empty(); }
  std::vector<std::filesystem::path> files() const;  // That it names. Some may be empty.
  void setDraftAside(const std::string& task);       // If it has one.
  void noteKeptText(const std::string& task, std::string text, const Schedule& schedule);
  std::string textOfKept(const std::string& task, const Schedule& schedule) const;

  bool operator==(const UserWork& other) const = default;
};

std::vector<Field> fieldsOf(UserWork& work);

// Other shapes or passes can leave a draft without its kernel. It stays in the project.
std::vector<ScheduleDraft> draftsWithNoKernel(const UserWork& work, const Model& model);

}  // namespace hone
