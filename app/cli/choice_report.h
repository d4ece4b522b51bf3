#pragma once

#include "app/cli/report.h"
#include "driver/compile/recorded_choices.h"

namespace hone::cli {

// Each site of the model, with its answer and the times that the records have for its alternatives.
Json describeChoices(const Model& model, const ChoiceRecords& records);
void printChoices(const Model& model, const ChoiceRecords& records);

}  // namespace hone::cli
