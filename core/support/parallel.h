#pragma once

#include <cstddef>
#include <functional>

namespace hone {

// Calls `work` once for each number below `count`, on up to `threads` threads, the caller's among them. None
// outlives the call. After an exception no new number is started, and the first one is thrown again.
void forEachInParallel(size_t count, int threads, const std::function<void(size_t)>& work);

}  // namespace hone
