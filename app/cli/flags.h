#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "app/cli/commands.h"
#include "driver/project.h"

namespace hone::cli {

// MODEL, and what decides how it is read.
struct ModelFlags {
  std::string file;
  std::string inputShapes;
  std::string typicalShapes;
  std::vector<std::string> outputTensors;
  std::string weights;
  std::string quantization;

  void addTo(CLI::App& command);
  Project project() const;  // With these settings alone.
  Model open(const Progress& progress) const;
};

// Throws UserError if the model was to be quantised, and the plan is for other weights.
Model withItsPlan(Model model);

// What decides each kernel's schedule: --target, --tuning-records and --threads.
struct ScheduleFlags {
  std::string target;
  std::string tuningRecords;
  int threads = 0;

  void addTo(CLI::App& command);
  CompileOptions options() const;
};

void addJsonFlag(CLI::App& command, bool& json);
void addTargetFlag(CLI::App& command, std::string& target);
void addThreadsFlag(CLI::App& command, int& threads, const std::string& meaning);

// Throws UserError if writing `output` would destroy `input`.
void refuseToOverwrite(const std::filesystem::path& input, const std::filesystem::path& output);
void refuseToOverwrite(const Project& project, const std::filesystem::path& output);

}  // namespace hone::cli
