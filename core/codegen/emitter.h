#pragma once

#include <optional>
#include <span>
#include <string>

#include "codegen/cpu/jit.h"
#include "codegen/gpu/code.h"
#include "codegen/library/kernel_object.h"
#include "codegen/listing.h"
#include "loops/launches.h"

namespace hone {

// What a library holds of one loop program: one of these two. A routine has neither.
struct FunctionCode {
  KernelObject cpu;
  std::optional<GpuCode> gpu;
};

// What differs between a CPU and a GPU on the way from loops to code. Each function runs the loop passes
// first.
class DeviceEmitter {
 public:
  virtual ~DeviceEmitter() = default;

  virtual FunctionCode generate(const std::string& symbol, const LoopProgram& program,
                                const Target& target) const = 0;
  // These two as in listing.h.
  virtual CodeListing list(const LoopProgram& program, const Target& target) const = 0;
  virtual NumberedCode listNumbered(const LoopProgram& program, const Target& target) const = 0;
  // On this machine. `inputs` are the program's buffers but the last.
  virtual Tensor runOnce(const LoopProgram& program, const Target& target, std::span<const Tensor> inputs,
                         const ThreadPool& pool, const SymbolValues& sizes) const = 0;
};

const DeviceEmitter& cpuEmitter();
const DeviceEmitter& gpuEmitter();

inline const DeviceEmitter& emitterOf(const LoopProgram& program) {
  return runsOnGpu(program) ? gpuEmitter() : cpuEmitter();
}

}  // namespace hone
