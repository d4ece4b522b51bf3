#pragma once

#include <string>

#include "app/cli/commands.h"
#include "driver/project/project.h"

namespace hone::cli {

// A project that is given by MODEL and flags. A command adds the parts of it that it uses.
struct ProjectFlags {
  Project given;
  std::string quantization;

  void addModelFlags(CLI::App& command);   // MODEL, and what decides how it is read.
  void addRecordFlags(CLI::App& command);  // What decides each kernel's schedule.

  Project project() const;  // With the plan read from its file.
  Model open(const Progress& progress) const;
  CompileOptions compileOptions() const;
};

// Throws UserError if the model was to be quantised, and the plan is for other weights.
Model withItsPlan(Model model);

// Says on standard error what Hone chose while it read the model.
void printHowItWasRead(const Model& model);

void addJsonFlag(CLI::App& command, bool& json);
void addTargetFlag(CLI::App& command, std::string& target);
void addThreadsFlag(CLI::App& command, int& threads, const char* meaning);

}  // namespace hone::cli
