#pragma once

#include <any>

#include "kernel/tensor.h"
#include "measure/build_cache.h"
#include "measure/remote/runner.h"
#include "measure/timing.h"
#include "measure/weight_ring.h"

namespace hone {

// Runs builds on a runner, which keeps the recent ones and their arguments. Any call may throw RunnerFault.
class RemoteBench {
 public:
  RemoteBench(const MeasureSetup& setup, int64_t ringPeriod);

  void send(const std::shared_ptr<Build>& built, std::span<const Tensor> arguments);
  // Runs what was last sent. `output` starts as a repetition of its first cache line, and gets the result.
  // `sizes` has the symbols' values, and is null if there are none. Returns the seconds.
  double runOnce(const Tensor& output, const Tensor& sizes);
  // `arguments` leaves out those that lie in the ring.
  Sampler samplerFor(const std::shared_ptr<Build>& built, std::span<const Tensor> arguments,
                     const RingOffsets& offsets, int64_t ringBytes, const Tensor& output,
                     const Tensor& sizes);

 private:
  struct Slot;
  struct Call;
  using SlotPtr = std::shared_ptr<Slot>;

  SlotPtr fill(int64_t kind, int64_t size, std::string_view bytes);
  SlotPtr outputSlot(const Tensor& output);
  SlotPtr copyOf(int64_t kind, std::string_view bytes, const std::any& source);
  void addArgument(Call& call, const Tensor& argument);
  Call callOf(const std::shared_ptr<Build>& built, std::span<const Tensor> arguments,
              const RingOffsets& offsets = {});
  double run(const Call& call, int64_t untimedRuns, int64_t timedRuns);

  MeasureSetup setup_;
  int64_t ringPeriod_;
  Runner runner_;
  std::vector<int64_t> freeSlots_;
  std::vector<int64_t> slotsToDrop_;
  RecentCache<Slot> recent_;  // By the address of what each one copies.
  SlotPtr ring_;
  SlotPtr output_;
  std::shared_ptr<Call> sent_;  // It may be more than `recent_` keeps.
};

}  // namespace hone
