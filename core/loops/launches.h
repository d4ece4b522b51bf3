#pragma once

#include <vector>

#include "loops/loops.h"
#include "target/target.h"

namespace hone {

// Every buffer on a GPU starts at a multiple of this, unless it says that it does not.
inline constexpr int64_t kGpuVectorBytes = 16;
inline constexpr int64_t kWarpThreads = 32;

// A Launch statement, and what it asks of a GPU.
struct Launch {
  Stmt statement;
  int64_t blocks = 1;
  int64_t threads = 1;
  int64_t sharedBytes = 0;   // The most that a block holds at once,
  int64_t privateBytes = 0;  // and a thread.

  // An estimate: the private buffers, and the addresses and operands beside them.
  int64_t registers() const;
};

std::vector<Launch> launchesOf(const LoopProgram& program);
bool runsOnGpu(const LoopProgram& program);

// The verifier. Throws UserError if the program has a launch that the target cannot make.
void checkFits(const LoopProgram& program, const Target& target);

// How many such blocks one multiprocessor works on at a time.
int64_t residentBlocks(int64_t threads, int64_t registers, int64_t sharedBytes, const Gpu& gpu);

}  // namespace hone
