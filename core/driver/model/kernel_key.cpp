#include "driver/model/kernel_key.h"

#include <algorithm>

#include "plan/kernel_label.h"

namespace hone {
namespace {

// With its mark. Empty for a name alone.
std::string_view fingerprintIn(std::string_view key) {
  return key.substr(std::min(key.find('#'), key.size()));
}

}  // namespace

std::string keyOf(const Task& task) { return task.name + '#' + task.contentHash; }

std::string keyOf(const Task& task, const Variant& variant) {
  return variant.kind == VariantKind::Typical ? keyOf(task)
                                              : task.name + '#' + fingerprintOf(task.kernelOf(variant));
}

std::string nameInKey(std::string_view key) { return std::string(key.substr(0, key.find('#'))); }

const Task* taskWithKey(const Model& model, std::string_view key) {
  const auto found = std::ranges::find_if(model.tasks, [&](const Task& task) {
    return task.name == key || std::ranges::any_of(task.variants, [&](const Variant& variant) {
             return fingerprintIn(keyOf(task, variant)) == fingerprintIn(key);
           });
  });
  return found == model.tasks.end() ? nullptr : &*found;
}

std::string keyAmong(const KeyedSchedules& schedules, const Task& task, const Variant& variant) {
  const std::string key = keyOf(task, variant);
  for (const auto& [held, schedule] : schedules) {
    if (fingerprintIn(held) == fingerprintIn(key)) {
      return held;
    }
  }
  return key == keyOf(task) && schedules.contains(task.name) ? task.name : key;
}

}  // namespace hone
