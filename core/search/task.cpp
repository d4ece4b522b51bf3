#include "search/task.h"

#include <algorithm>

#include "kernel/symbols.h"
#include "support/hash.h"

namespace hone {

TuningTask::TuningTask(std::string taskName, std::shared_ptr<const Kernel> taskKernel, int uses,
                       SearchSpace schedules)
    : name(std::move(taskName)),
      general(std::move(taskKernel)),
      kernel(std::make_shared<const Kernel>(bindSymbols(*general))),
      weight(uses),
      space(std::move(schedules)),
      flops(countFlops(*kernel)),
      outline(*kernel) {}

std::vector<size_t> TuningTask::fastestFirst() const {
  std::vector<size_t> order;
  for (size_t i = 0; i < trials.size(); ++i) {
    if (!trials[i].failed) {
      order.push_back(i);
    }
  }
  std::ranges::sort(order, {}, [&](size_t i) { return std::pair(trials[i].relativeTime, i); });
  return order;
}

uint64_t keyOf(const Schedule& schedule) { return hashText(toText(schedule)); }

int countTrials(std::span<const TuningTask> tasks) {
  size_t count = 0;
  for (const TuningTask& task : tasks) {
    count += task.trials.size();
  }
  return static_cast<int>(count);
}

}  // namespace hone
