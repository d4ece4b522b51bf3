#pragma once

#include <optional>
#include <span>

#include "search/task.h"

namespace hone {

// The task whose next round is expected to cut the model's time most, as in Ansor's gradient scheduler. Unset
// once every task is exhausted.
std::optional<size_t> pickTask(std::span<const TuningTask> tasks);

}  // namespace hone
