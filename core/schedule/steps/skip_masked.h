#pragma once

#include "schedule/algorithms/masked_terms.h"
#include "schedule/state.h"
#include "schedule/steps/operands.h"
#include "support/require.h"

namespace hone {

// Ends a softmax's reductions at the last term that its mask lets through, for each block of rows.
struct SkipMaskedStep {
  static constexpr StepKind kKind{.verb = "skip_masked", .usage = "STAGE", .devices = StepKind::Devices::Cpu};

  std::string stage;

  static SkipMaskedStep read(OperandReader& in) { return {in.word()}; }
  Words operands() const { return {stage}; }

  Touched apply(ScheduleState& state) const {
    require(!state.maskedTerms(), "a schedule skips the terms of one softmax at most");
    std::optional<MaskedTerms> terms = findMaskedTerms(state.kernel(), state.stage(stage));
    require(terms.has_value(),
            "'{}' is not the maximum of a softmax over the masked results of an f32 product", stage);
    state.useMaskedTerms(*std::move(terms));
    return {.subject = stage, .rewriting = Touched::Rewriting::Replaced};
  }
};

}  // namespace hone
