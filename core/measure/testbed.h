#pragma once

#include <memory>
#include <string>
#include <vector>

#include "measure/build_cache.h"
#include "measure/gpu_bench.h"
#include "measure/protocol.h"
#include "measure/recent_cache.h"
#include "measure/remote/remote_bench.h"
#include "measure/timing.h"
#include "measure/weight_ring.h"

namespace hone {

// The worker's side: builds, checks and times schedules in this process. It keeps recent arguments, prepared
// weights and machine code, in bounded memory.
class Testbed {
 public:
  explicit Testbed(const MeasureSetup& setup);

  // Whatever is thrown meanwhile comes back as a failed measurement.
  Measurement serve(const Request& request);

 private:
  struct Workload;

  std::shared_ptr<Workload> workloadFor(const std::string& kernelText);
  Tensor argumentFor(const Workload& workload, const LoweredKernel& lowered, size_t position);
  Measurement build(const Workload& workload, const std::string& scheduleText);
  Measurement check(Workload& workload, const std::string& scheduleText);
  Sampler samplerFor(const Workload& workload, const std::shared_ptr<Build>& built);

  MeasureSetup setup_;
  ThreadPool pool_;
  WeightRing weightRing_;
  RecentCache<Workload> workloads_;
  RecentCache<Tensor> preparedWeights_;
  BuildCache builds_;
  std::optional<RemoteBench> remote_;
  std::optional<GpuBench> gpu_;
  std::shared_ptr<Build> latestBuild_;
  std::vector<Tensor> latestArguments_;
};

}  // namespace hone
