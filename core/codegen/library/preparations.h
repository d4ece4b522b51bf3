#pragma once

#include <string>
#include <vector>

#include "codegen/cpu/kernel_function.h"
#include "plan/weights.h"
#include "support/progress.h"
#include "target/target.h"

namespace hone {

struct CodeCache;

// The code with which a library prepares its weights, at its first hone_create.
struct Preparations {
  struct Call {
    std::string symbol;
    std::vector<size_t> blocks;  // The function's buffers.
  };

  std::vector<std::string> objects;
  std::vector<Call> calls;
  ScratchBytes scratch;  // The most that any call needs.
};

// `target` has no GPU.
Preparations generatePreparations(const WeightLayout& weights, const Target& target, CodeCache& cache,
                                  const Progress& progress);

}  // namespace hone
