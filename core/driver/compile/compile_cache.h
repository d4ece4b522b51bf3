#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "codegen/library/code_cache.h"
#include "driver/compile/compile.h"

namespace hone {

// For a series of libraries that differ in a few kernels or schedules, and in no other option. A kernel that
// two of them share is scheduled, lowered and generated once.
class CompileCache {
 public:
  using Variants = std::vector<ChosenSchedule>;

  // Each has its loops. `choose` is called only for what is new. Threads may share this.
  Variants variantsOf(const Task& task, const CompileOptions& options,
                      const std::function<Variants()>& choose);
  CodeCache& code() { return code_; }

 private:
  std::mutex mutex_;
  std::map<std::string, Variants> variants_;
  CodeCache code_;
};

}  // namespace hone
