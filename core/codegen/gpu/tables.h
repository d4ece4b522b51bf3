#pragma once

#include <array>
#include <map>

#include "codegen/gpu/code.h"
#include "plan/plan.h"
#include "runtime/gpu/tables.h"

namespace hone {

// The rows of runtime/gpu/tables.h.
class GpuTables {
 public:
  // `code` is by position in the plan's functions, for those that run on the GPU.
  GpuTables(const Plan& plan, std::map<size_t, GpuCode> code);

  bool runs(const host::Call& call) const { return code_.contains(call.function); }
  // Returns the batch that has the call: a new one, or else the latest.
  int64_t add(const host::Call& call, bool startsBatch);
  hone_gpu_place placeOf(const host::Location& location) const;
  std::array<int64_t, kHoneGpuMemories> memoryBytes() const;

  std::vector<std::string> sources;
  std::vector<hone_gpu_place> places;
  std::vector<hone_gpu_step> steps;
  std::vector<hone_gpu_call> calls;
  std::vector<hone_gpu_range> batches;

 private:
  const Plan* plan_;
  std::map<size_t, GpuCode> code_;
  std::map<size_t, int64_t> programs_;
  int64_t scratchBytes_ = 0;
};

}  // namespace hone
