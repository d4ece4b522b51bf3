#pragma once

#include <map>
#include <string>
#include <string_view>

#include "driver/model/model.h"
#include "schedule/schedule.h"

// A key says which kernel a user's schedule is for, as in "conv_relu_2#90f3c1d27a6b54e8". Only the
// fingerprint counts, since names are numbered in the model's order. A name alone stands for the kernel that
// now has it.
namespace hone {

using KeyedSchedules = std::map<std::string, Schedule>;

std::string keyOf(const Task& task);  // That of its typical variant.
std::string keyOf(const Task& task, const Variant& variant);
std::string nameInKey(std::string_view key);

const Task* taskWithKey(const Model& model, std::string_view key);  // Null if there is none.

// The key under which `schedules` holds the variant's schedule, or would hold it. A fingerprint outranks a
// name.
std::string keyAmong(const KeyedSchedules& schedules, const Task& task, const Variant& variant);
inline std::string keyAmong(const KeyedSchedules& schedules, const Task& task) {
  return keyAmong(schedules, task, task.typical());
}

}  // namespace hone
