#include "measure/gpu_bench.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/progress.h"

namespace hone {
namespace {

constexpr int64_t kBytesKept = int64_t{512} << 20;
constexpr int64_t kLongestPeriod = int64_t{128} << 20;  // Twice the largest caches.
// Starting and waiting take about 10 microseconds, which a model pays once and not for each kernel.
constexpr double kSampleSeconds = 500e-6;
constexpr double kMaxRuns = 64;
constexpr double kLongSeconds = 2e-3;
constexpr int64_t kMaxRecordings = 8;

}  // namespace

GpuBench::GpuBench(GpuDevice device, const MeasureSetup& setup)
    : device_(std::move(device)),
      runsPerSample_(setup.runsPerSample),
      ringPeriod_(setup.cache == CacheState::Model ? std::min(setup.modelWeightBytes, kLongestPeriod) : 0),
      residents_(kBytesKept) {}

GpuDevice::Handle GpuBench::residentCopyOf(const Tensor& tensor) {
  const auto copy = [&] { return std::make_shared<Resident>(Resident{tensor, device_.copyOf(tensor)}); };
  return residents_.get(fmt::to_string(fmt::ptr(tensor.data())), tensor.type().byteCount(), copy)->memory;
}

void GpuBench::reserveRing(int64_t bytes) {
  if (bytes <= ringBytes_) {
    return;
  }
  ringBytes_ = 0;
  ring_ = device_.allocate(bytes);
  const Tensor block = WeightRing::repeatedBlock();
  for (int64_t at = 0; at < bytes; at += block.type().byteCount()) {
    device_.upload({ring_.get(), at}, block.bytes().first(std::min(block.type().byteCount(), bytes - at)));
  }
  ringBytes_ = bytes;
}

// Each run finds its weights further along the ring, as cold as the model's other weights would leave them.
GpuBench::Recording GpuBench::record(const Build& built, std::span<const Tensor> arguments,
                                     const Tensor& output, const RingOffsets& offsets, int64_t ringStep,
                                     int runs) {
  Recording recording{{device_.allocate(built.gpu->scratchBytes()), ring_}};
  std::vector<hone_gpu_address> fixed;
  for (size_t i = 0; i <= arguments.size(); ++i) {
    recording.memories.push_back(residentCopyOf(i < arguments.size() ? arguments[i] : output));
    fixed.push_back({recording.memories.back().get(), 0});
  }
  std::vector<hone_gpu_launch> launches;
  for (int run = 0; run < runs; ++run) {
    const int64_t start = ringPosition_;
    ringPosition_ = start + ringStep < ringPeriod_ ? start + ringStep : 0;
    std::vector<hone_gpu_address> buffers = fixed;
    for (const auto& [position, offset] : offsets) {
      buffers.insert(buffers.begin() + static_cast<ptrdiff_t>(position), {ring_.get(), start + offset});
    }
    built.gpu->appendLaunches(buffers, recording.memories[0].get(), launches);
  }
  recording.launches = device_.record(launches);
  return recording;
}

double GpuBench::secondsOf(const Recording& recording) const {
  const Stopwatch clock;
  device_.replayAndWait(recording.launches);
  return clock.seconds();
}

void GpuBench::warmUp(const Build& built, std::span<const Tensor> arguments, const Tensor& output) {
  secondsOf(record(built, arguments, output));
}

double GpuBench::runOnce(const Build& built, std::span<const Tensor> arguments, const Tensor& output) {
  const Recording recording = record(built, arguments, output);
  device_.upload({recording.memories.back().get(), 0}, output.bytes());
  const double seconds = secondsOf(recording);
  device_.download(output, recording.memories.back());
  return seconds;
}

Sampler GpuBench::samplerFor(const std::shared_ptr<Build>& built, std::span<const Tensor> arguments,
                             const RingOffsets& offsets, int64_t ringBytes, const Tensor& output) {
  reserveRing(ringPeriod_ + ringBytes);
  std::vector recordings{record(*built, arguments, output, offsets)};
  secondsOf(recordings[0]);
  const double roughSeconds = secondsOf(recordings[0]);
  const int runs = runsPerSample_ > 0
                       ? runsPerSample_
                       : static_cast<int>(std::min(std::ceil(kSampleSeconds / roughSeconds), kMaxRuns));
  // Samples take turns on recordings that together go round the ring. A long run empties the cache itself.
  const int64_t count = ringBytes == 0 || roughSeconds > kLongSeconds
                            ? 1
                            : std::clamp<int64_t>(ringPeriod_ / (runs * ringBytes), 1, kMaxRecordings);
  recordings.resize(count);
  for (Recording& recording : std::span(recordings).subspan(runs == 1 ? 1 : 0)) {
    recording = record(*built, arguments, output, offsets, ringBytes, runs);
    secondsOf(recording);  // A graph's first launch also sends it to the GPU.
  }
  return [this, built, recordings, runs, turn = size_t{0}]() mutable {
    return secondsOf(recordings[turn++ % recordings.size()]) / runs;
  };
}

}  // namespace hone
