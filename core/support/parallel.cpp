#include "support/parallel.h"

#include <atomic>
#include <future>
#include <vector>

namespace hone {

void forEachInParallel(size_t count, int threads, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next = 0;
  const auto takeTurns = [&] {
    try {
      for (size_t i = next++; i < count; i = next++) {
        work(i);
      }
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<std::future<void>> helpers;  // Their destructors wait.
  for (size_t i = 1; i < count && static_cast<int>(i) < threads; ++i) {
    helpers.push_back(std::async(std::launch::async, takeTurns));
  }
  takeTurns();
  for (std::future<void>& helper : helpers) {
    helper.get();
  }
}

}  // namespace hone
