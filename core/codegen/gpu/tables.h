#pragma once

#include <map>
#include <span>

#include "codegen/gpu/code.h"
#include "plan/plan.h"

namespace hone {

// The rows of runtime/gpu/tables.h, each table as one run of words.
class GpuTables {
 public:
  // `code` is by position in the plan's functions, for those that run on the GPU.
  GpuTables(const Plan& plan, std::map<size_t, GpuCode> code);

  bool runs(const host::Call& call) const { return code_.contains(call.function); }
  // Returns the batch that has the call: a new one, or else the latest.
  int64_t add(const host::Call& call, bool startsBatch);
  static std::array<int64_t, 2> placeOf(const host::Location& location);

  std::vector<std::string> sources;
  std::vector<int64_t> places, steps, calls, batches;
  std::vector<int64_t> counts() const;  // The fields from `sourceCount` on.

 private:
  const Plan* plan_;
  std::map<size_t, GpuCode> code_;
  std::map<size_t, int64_t> programs_;
  int64_t scratchBytes_ = 0;
};

}  // namespace hone
