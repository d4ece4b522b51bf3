#pragma once

#include "app/cli/report.h"
#include "driver/model/model.h"

namespace hone::cli {

// Adds what Hone chose while it read the model, under the names and values of a project's fields, and the
// sizes that it planned for.
Json withHowItWasRead(Json result, const Model& model);

void printPlannedSizes(const Model& model);  // Nothing, if no input has an open dimension.

}  // namespace hone::cli
