#pragma once

#include <span>
#include <string>

#include "schedule/state.h"

// One function for each verb of docs/schedules.md. ScheduleState::apply has checked the number of operands.
namespace hone {

using Operands = std::span<const std::string>;

void applyAlgorithm(ScheduleState& state, Operands operands);
void applyInline(ScheduleState& state, Operands operands);
void applyPack(ScheduleState& state, Operands operands);

void applySplit(ScheduleState& state, Operands operands);
void applyReorder(ScheduleState& state, Operands operands);
void applyComputeAt(ScheduleState& state, Operands operands);
void applyCacheWrite(ScheduleState& state, Operands operands);
void applyPrefetch(ScheduleState& state, Operands operands);
void applyParallel(ScheduleState& state, Operands operands);
void applyUnroll(ScheduleState& state, Operands operands);
void applyVectorize(ScheduleState& state, Operands operands);

// Throws UserError unless the operand is a whole number from `least` up to a sane limit.
int64_t numberOperand(std::string_view operand, int64_t least);

}  // namespace hone
