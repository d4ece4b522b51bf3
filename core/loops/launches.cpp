#include "loops/launches.h"

#include <algorithm>

#include "support/arithmetic.h"
#include "support/require.h"

namespace hone {
namespace {

constexpr int64_t kRegisterBytes = 4;
constexpr int64_t kRegistersBesideBuffers = 32;
constexpr int64_t kMaxBlocks = INT32_MAX;
// What a multiprocessor has, on the smaller of today's GPUs.
constexpr int64_t kResidentThreads = 1536;
constexpr int64_t kResidentBlocks = 16;
constexpr int64_t kSharedBlocksWorth = 2;  // Times a block's limit of shared memory.

int64_t peakBytes(const Stmt& statement, MemoryScope scope) {
  int64_t peak = 0;
  for (const Stmt& child : statement->body) {
    peak = std::max(peak, peakBytes(child, scope));
  }
  const bool allocates = statement->kind == StmtKind::Allocate && statement->scope == scope;
  return peak + (allocates ? roundUp(statement->type.byteCount(), kGpuVectorBytes) : 0);
}

void collect(const Stmt& statement, std::vector<Launch>& launches) {
  if (statement->kind == StmtKind::Launch) {
    launches.push_back({statement, statement->ranges[0].end, statement->ranges[1].end,
                        peakBytes(statement, MemoryScope::Block), peakBytes(statement, MemoryScope::Stack)});
  } else if (statement->kind == StmtKind::Block || statement->kind == StmtKind::Allocate) {
    std::ranges::for_each(statement->body, [&](const Stmt& child) { collect(child, launches); });
  }
}

}  // namespace

int64_t Launch::registers() const { return privateBytes / kRegisterBytes + kRegistersBesideBuffers; }

std::vector<Launch> launchesOf(const LoopProgram& program) {
  std::vector<Launch> launches;
  if (program.body) {
    collect(program.body, launches);
  }
  return launches;
}

bool runsOnGpu(const LoopProgram& program) { return !launchesOf(program).empty(); }

void checkFits(const LoopProgram& program, const Target& target) {
  const Gpu& gpu = target.gpu;
  for (const Launch& launch : launchesOf(program)) {
    require(target.hasGpu(), "the schedule binds loops to a GPU, and the target {} has none", target.name());
    const std::string& stage = launch.statement->stage;
    require(launch.threads <= gpu.threadsPerBlock,
            "'{}' has {} threads in a block, and the GPU's limit is {}", stage, launch.threads,
            gpu.threadsPerBlock);
    require(launch.blocks <= kMaxBlocks, "'{}' has {} blocks, and the limit is {}", stage, launch.blocks,
            kMaxBlocks);
    require(launch.sharedBytes <= gpu.sharedBytes,
            "'{}' needs {} bytes of shared memory, and the GPU's limit is {}", stage, launch.sharedBytes,
            gpu.sharedBytes);
    require(launch.registers() <= gpu.registersFor(launch.threads),
            "'{}' needs about {} registers, and each of {} threads can have {}", stage, launch.registers(),
            launch.threads, gpu.registersFor(launch.threads));
  }
}

int64_t residentBlocks(int64_t threads, int64_t registers, int64_t sharedBytes, const Gpu& gpu) {
  threads = roundUp(threads, kWarpThreads);
  return std::max<int64_t>(
      1, std::min({kResidentBlocks, kResidentThreads / threads, Gpu::kRegisters / (threads * registers),
                   kSharedBlocksWorth * gpu.sharedBytes / std::max<int64_t>(sharedBytes, 1)}));
}

}  // namespace hone
