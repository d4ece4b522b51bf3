#pragma once

#include <span>
#include <string_view>

#include "loops/loops.h"
#include "target/target.h"

namespace hone {

// Simplifies every expression with what the loops and branches around it prove, and removes the loops that
// run once and the branches that are decided.
Stmt simplify(const Stmt& statement, VariableBounds& bounds);
LoopProgram simplifyLoops(const LoopProgram& program, const Target& target);

// Cuts loops where a test inside them changes its answer, so that each piece runs without the test. This
// separates tail tiles, padded borders and the parts of a concatenation. Code growth is limited.
LoopProgram partitionLoops(const LoopProgram& program, const Target& target);

// Makes every buffer one-dimensional.
LoopProgram flattenBuffers(const LoopProgram& program, const Target& target);

// Replaces each unrolled loop with copies of its body.
LoopProgram unrollLoops(const LoopProgram& program, const Target& target);

// Replaces each vectorized loop with operations on the target's vectors, and one narrower one for what is
// left. Where the loop ends at run time, they are masked.
LoopProgram vectorizeLoops(const LoopProgram& program, const Target& target);

// Computes index arithmetic outside the loops that do not change it.
LoopProgram hoistInvariants(const LoopProgram& program, const Target& target);

// Turns each parallel statement into one range of tasks from 0, which the thread pool shares out.
LoopProgram parallelizeLoops(const LoopProgram& program, const Target& target);

struct LoopPass {
  std::string_view name;
  LoopProgram (*run)(const LoopProgram&, const Target&);
};

std::span<const LoopPass> loopPipeline();

// Runs the pipeline. Code generation takes only its result.
LoopProgram optimizeLoops(LoopProgram program, const Target& target);

}  // namespace hone
