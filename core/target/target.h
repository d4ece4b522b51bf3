#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "expr/type.h"

namespace hone {

enum class Architecture : uint8_t { X86_64, AArch64 };

enum class GpuApi : uint8_t { None, Cuda, OpenCl };

// The defaults are those of a CUDA GPU that is not at hand.
struct Gpu {
  static constexpr int64_t kRegisters = 65536;  // Of a multiprocessor.

  GpuApi api = GpuApi::None;
  std::string model;  // As its driver names it; empty if that is not known.
  int64_t multiprocessors = 80;
  int64_t threadsPerBlock = 1024;
  int64_t sharedBytes = int64_t{48} << 10;  // Of a block.

  int64_t registersFor(int64_t threads) const;  // For each thread of one block.
};

// What schedules and generated code may assume of a machine. codegen/targets.h fills it in.
struct Target {
  Architecture architecture = Architecture::X86_64;
  std::string cpu = "x86-64";         // LLVM's name.
  std::vector<std::string> features;  // Extensions that the code may use; a library checks each when loaded.
  int vectorBytes = 16;
  int vectorRegisters = 16;
  bool fusedMultiplyAdd = false;
  int64_t level1Bytes = int64_t{32} << 10;  // Per core.
  int64_t level2Bytes = int64_t{512} << 10;
  int64_t level3Bytes = int64_t{8} << 20;  // Shared.
  Gpu gpu;                                 // The fields above describe the CPU beside it.

  bool hasGpu() const { return gpu.api != GpuApi::None; }
  Target withoutGpu() const;
  bool has(std::string_view feature) const;
  // How many accumulators of this type one vector register holds. Types narrower than 32 bits get no more
  // lanes than those do, since they are mostly computed from, or into, wider ones.
  int64_t lanes(DType accumulator) const;
  // Identifies the target in tuning records and in a library's description, e.g. "znver3 (avx2)" or "cuda
  // (NVIDIA T4)".
  std::string name() const;
};

}  // namespace hone
