#pragma once

#include "schedule/steps/edits.h"
#include "support/require.h"
#include "target/dot_instructions.h"

namespace hone {

// Runs a loop of dot products, with the rows and the vectors inside it, on the CPU's matrix tiles.
struct UseTilesStep {
  static constexpr StepKind kKind{
      .verb = "use_tiles", .usage = "STAGE LOOP", .devices = StepKind::Devices::Cpu};

  std::string stage;
  std::string loop;

  static UseTilesStep read(OperandReader& in) { return {in.word(), in.word()}; }
  Words operands() const { return {stage, loop}; }

  Touched apply(ScheduleState& state) const {
    const Stage& sum = state.stage(stage);
    Loop& marked = unmarkedLoop(state.scheduleOf(stage), loop);
    require(sum.reducer == Reducer::Sum && takesTiles(sum.body->op) && marked.axis >= sum.axes.size(),
            "it needs a reduction loop of a sum of {} or {}", spellingOf(Op::DotBytes),
            spellingOf(Op::DotBFloats));
    marked.kind = LoopKind::Tiled;
    return {.subject = stage, .loops = {loop}};
  }
};

}  // namespace hone
