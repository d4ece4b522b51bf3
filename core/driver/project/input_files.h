#pragma once

#include "driver/project/project.h"
#include "support/replace_file.h"

namespace hone {

// The project's model, weights, records and samples, followed by `others`.
InputFiles inputFilesOf(const Project& project, const InputFiles& others = {});

}  // namespace hone
