#include "target/target.h"

#include <fmt/core.h>

#include <algorithm>

namespace hone {

int64_t Gpu::registersFor(int64_t threads) const {
  constexpr int64_t kMost = 255;
  return std::min(kMost, kRegisters / std::min(threads, threadsPerBlock));
}

Target Target::withoutGpu() const {
  Target target = *this;
  target.gpu = {};
  return target;
}

bool Target::has(std::string_view feature) const { return std::ranges::count(features, feature) != 0; }

int64_t Target::lanes(DType accumulator) const {
  return vectorBytes / std::max(byteSize(accumulator), byteSize(DType::Float32));
}

std::string Target::name() const {
  if (hasGpu()) {
    const std::string api = gpu.api == GpuApi::Cuda ? "cuda" : "opencl";
    return gpu.model.empty() ? api : fmt::format("{} ({})", api, gpu.model);
  }
  if (architecture == Architecture::AArch64) {
    return fmt::format("{} (neon)", cpu);
  }
  // A virtual machine may hide extensions that its CPU has, so the CPU's name alone is not enough.
  for (const char* widest : {"avx512f", "avx2", "avx"}) {
    if (has(widest)) {
      return fmt::format("{} ({})", cpu, widest);
    }
  }
  return fmt::format("{} (sse)", cpu);
}

}  // namespace hone
