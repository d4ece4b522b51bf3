#include "search/task.h"

#include <algorithm>

namespace hone {

std::vector<size_t> TuningTask::fastestFirst() const {
  std::vector<size_t> order;
  for (size_t i = 0; i < trials.size(); ++i) {
    if (trials[i].isValid()) {
      order.push_back(i);
    }
  }
  std::ranges::sort(order, {}, [&](size_t i) { return std::pair(trials[i].relativeTime, i); });
  return order;
}

double TuningTask::throughputOf(const Trial& trial) const {
  return trial.isValid() ? trials[champion.value()].relativeTime / trial.relativeTime : 0;
}

}  // namespace hone
