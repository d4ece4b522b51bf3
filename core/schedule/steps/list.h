#pragma once

#include <string_view>
#include <vector>

#include "schedule/steps/operands.h"

namespace hone {

std::vector<const StepKind*> stepKinds();

// Throws UserError if there is no such step, or if those are not its operands.
Step readStep(std::string_view verb, const Words& operands);

}  // namespace hone
