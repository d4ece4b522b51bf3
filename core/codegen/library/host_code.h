#pragma once

#include <span>
#include <string>
#include <vector>

#include "codegen/cpu/kernel_function.h"
#include "codegen/gpu/tables.h"
#include "plan/plan.h"

namespace hone {

// A plan's steps in the form that the runtime interprets: see runtime/program.h.
struct HostCode {
  // As in hone_port.
  struct PortPlace {
    int64_t extents = -1;
    int64_t base = 0;
  };

  std::vector<int64_t> words;
  std::vector<int64_t> registers;  // Their first values.
  std::vector<std::string> texts;
  std::vector<PortPlace> ports;  // Inputs, then outputs.
  int64_t maxArguments = 1;
  int64_t sharedScratchBytes = 0;  // The most of those that are constants.
  int64_t threadScratchBytes = 0;
};

// `scratch` is for each of the plan's functions. `gpu` gets the calls that it runs.
HostCode assemble(const Plan& plan, std::span<const KernelScratch> scratch, GpuTables& gpu);

}  // namespace hone
