#pragma once

#include <span>
#include <string>

#include "schedule/state.h"

// One function for each verb of docs/schedules.md. ScheduleState::apply has checked the number of operands.
namespace hone {

using Operands = std::span<const std::string>;

void applyAlgorithm(ScheduleState& state, Operands operands);
void applyTensorize(ScheduleState& state, Operands operands);
void applyInline(ScheduleState& state, Operands operands);
void applyPack(ScheduleState& state, Operands operands);
void applyCacheRead(ScheduleState& state, Operands operands);
void applyFuse(ScheduleState& state, Operands operands);
void applyRfactor(ScheduleState& state, Operands operands);

void applySplit(ScheduleState& state, Operands operands);
void applyReorder(ScheduleState& state, Operands operands);
void applyComputeAt(ScheduleState& state, Operands operands);
void applyFuseLoops(ScheduleState& state, Operands operands);
void applyFission(ScheduleState& state, Operands operands);
void applyFoldStorage(ScheduleState& state, Operands operands);
void applyCacheWrite(ScheduleState& state, Operands operands);
void applyPrefetch(ScheduleState& state, Operands operands);
void applyParallel(ScheduleState& state, Operands operands);
void applyUnroll(ScheduleState& state, Operands operands);
void applyVectorize(ScheduleState& state, Operands operands);

void applyBind(ScheduleState& state, Operands operands);
void applyEpilogue(ScheduleState& state, Operands operands);
void applyDoubleBuffer(ScheduleState& state, Operands operands);

// The stage's one unguarded read of the tensor, which `cache_read` can copy; null if there is none.
Expr copyableRead(const Stage& stage, std::string_view tensor);

// The axis's position in `Stage::allAxes()`. Throws UserError, listing the axes, if there is none.
size_t axisOperand(const Stage& stage, std::string_view operand);

// Throws UserError unless the operand is a whole number from `least` up to a sane limit.
int64_t numberOperand(std::string_view operand, int64_t least);

}  // namespace hone
