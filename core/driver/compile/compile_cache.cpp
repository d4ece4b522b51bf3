#include "driver/compile/compile_cache.h"

#include <fmt/ranges.h>

#include "driver/model/kernel_key.h"
#include "kernel/text.h"

namespace hone {

CompileCache::Variants CompileCache::variantsOf(const Task& task, const CompileOptions& options,
                                                const std::function<Variants()>& choose) {
  std::string key = toText(*task.general);
  for (const Variant& variant : task.variants) {
    const auto own = options.schedules.find(keyAmong(options.schedules, task, variant));
    key += fmt::format("{}\n{}\n", variant.sizes, own != options.schedules.end() ? toText(own->second) : "");
  }
  std::unique_lock lock(mutex_);
  if (const auto known = variants_.find(key); known != variants_.end()) {
    return known->second;
  }
  lock.unlock();
  Variants variants = choose();
  for (ChosenSchedule& chosen : variants) {
    chosen.lowered = loopsOf(task, chosen, options.target);
  }
  lock.lock();
  return variants_[key] = std::move(variants);
}

}  // namespace hone
