#pragma once

#include "schedule/state.h"
#include "schedule/steps/operands.h"
#include "support/error.h"

namespace hone {

// A line that is no step. It is kept, since a template's lines become steps once they are filled, and since
// one bad schedule should not make a whole project or database unreadable.
struct UnreadStep {
  static constexpr StepKind kKind{.takesUpdate = true};

  Words words;
  std::string reason;

  Words operands() const { return words; }
  Touched apply(ScheduleState& /*state*/) const { throw UserError("{}", reason); }
};

}  // namespace hone
