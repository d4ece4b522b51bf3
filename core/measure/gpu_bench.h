#pragma once

#include "measure/build_cache.h"
#include "measure/timing.h"
#include "measure/weight_ring.h"

namespace hone {

// Runs builds on this machine's GPU, which keeps their recent arguments. Any call may throw GpuFault.
class GpuBench {
 public:
  GpuBench(GpuDevice device, const MeasureSetup& setup);

  // The first run of a build is slow, as some drivers finish compiling only then.
  void warmUp(const Build& built, std::span<const Tensor> arguments, const Tensor& output);
  // `output` is copied there and back. Returns the seconds.
  double runOnce(const Build& built, std::span<const Tensor> arguments, const Tensor& output);
  // `arguments` leaves out those that lie in the ring.
  Sampler samplerFor(const std::shared_ptr<Build>& built, std::span<const Tensor> arguments,
                     const RingOffsets& offsets, int64_t ringBytes, const Tensor& output);

 private:
  struct Resident {
    Tensor source;  // Held, so that nothing else gets its address.
    GpuDevice::Handle memory;
  };
  struct Recording {
    std::vector<GpuDevice::Handle> memories;  // The output's is the last.
    GpuDevice::Handle launches;
  };

  GpuDevice::Handle residentCopyOf(const Tensor& tensor);
  void reserveRing(int64_t bytes);
  Recording record(const Build& built, std::span<const Tensor> arguments, const Tensor& output,
                   const RingOffsets& offsets = {}, int64_t ringStep = 0, int runs = 1);
  double secondsOf(const Recording& recording) const;

  GpuDevice device_;
  int runsPerSample_;
  int64_t ringPeriod_;
  RecentCache<Resident> residents_;
  GpuDevice::Handle ring_;
  int64_t ringBytes_ = 0;
  int64_t ringPosition_ = 0;
};

}  // namespace hone
