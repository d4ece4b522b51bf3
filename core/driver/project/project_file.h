#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "driver/project/project.h"

namespace hone {

inline constexpr std::string_view kProjectExtension = ".hone";

// In the text, paths are relative to `folder`, so that a project can move with its files. With no
// folder they stay as they are. What is at its default is left out.
std::string toText(Project project, const std::filesystem::path& folder);
Project parseProject(std::string_view text, const std::filesystem::path& folder);

// Both throw UserError, naming the file. A failed write leaves the earlier file whole.
Project readProject(const std::filesystem::path& file);
void writeProject(const Project& project, const std::filesystem::path& file);

// Stands for the settings that a calibration's figures depend on, wherever the project's folder is.
std::string fingerprintOf(const Project& project);

}  // namespace hone
