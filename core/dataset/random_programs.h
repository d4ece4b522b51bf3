#pragma once

#include <string>

#include "dataset/dice.h"

// Each gives a kernel's text. A good schedule runs it in a few milliseconds or less.
namespace hone {

// Up to four assignments, stencils and reductions, over constants, inputs and earlier results.
std::string randomLoopProgram(ProgramDice& dice);

// A convolution or a matrix product with weights and an element-wise tail, as a network's kernels are.
std::string randomLayer(ProgramDice& dice);

}  // namespace hone
