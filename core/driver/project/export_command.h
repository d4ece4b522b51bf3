#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "driver/compile/export.h"
#include "driver/project/project.h"

namespace hone {

// `text` as one word of a POSIX shell, quoted only if it needs to be.
std::string shellWord(std::string_view text);

// Flags cannot give edited schedules. With any, this is the project file that the command reads, and that
// must be written beside the library. It is none of `inputs`, such as the open project. Otherwise it is
// empty.
std::filesystem::path projectForCommand(const Project& project, const std::filesystem::path& library,
                                        const InputFiles& inputs);

// What that file is to hold: the settings of `project`, and the work that was saved there. Throws UserError
// if a file is there that cannot be read as a project.
Project contentsForCommand(Project project, const std::filesystem::path& file);

// The `hone compile` command that writes the same bytes, from any folder.
std::string exportCommand(Project project, ExportOptions output, const InputFiles& inputs);

}  // namespace hone
