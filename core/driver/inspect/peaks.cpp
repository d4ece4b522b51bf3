#include "driver/inspect/peaks.h"

#include <algorithm>
#include <limits>

#include "codegen/cpu/jit.h"
#include "codegen/targets.h"
#include "kernel/text.h"
#include "support/error.h"

namespace hone {
namespace {

constexpr double kSecondsEach = 0.25;
constexpr int kMinRuns = 3;
constexpr int kTasksPerThread = 4;
constexpr int64_t kMinMemoryBytes = int64_t{128} << 20;
constexpr int64_t kMaxMemoryBytes = int64_t{512} << 20;

// Noise only adds time, and a peak is an upper limit, so the fastest run counts.
double fastestRun(const Kernel& kernel, const std::string& schedule, const Target& target,
                  const ThreadPool& pool, const std::function<void()>& checkStop) {
  const LoopProgram program = lower(kernel, parseSchedule(schedule)).program;
  JitKernel code(program, target);
  std::vector<Tensor> tensors;
  std::vector<void*> buffers;
  for (const Buffer& buffer : program.buffers) {
    // Pages that were never written would all be one page of zeros.
    std::ranges::fill(tensors.emplace_back(buffer.type).values<float>(), 1.0F);
    buffers.push_back(tensors.back().data());
  }
  double fastest = std::numeric_limits<double>::infinity();
  const Stopwatch total;
  for (int runs = 0; runs < kMinRuns || total.seconds() < kSecondsEach; ++runs) {
    checkStop();
    const Stopwatch clock;
    code.run(buffers, pool);
    fastest = std::min(fastest, clock.seconds());
  }
  return fastest;
}

// A matrix product's register tile, with enough independent sums to hide a multiply-add's latency.
double measureFlops(const Target& target, const ThreadPool& pool, const std::function<void()>& checkStop) {
  const int rows = target.fusedMultiplyAdd ? 6 : 4;
  const int64_t columns = target.lanes(DType::Float32) * target.vectorRegisters / 8;
  const Kernel kernel =
      parseKernel(fmt::format("kernel 1\ninput a: f32[64, {0}]\ninput b: f32[64, {1}]\n"
                              "out[t: {2}, i: {0}, j: {1}] = sum(r: 1000, k: 64) a[k, i] * b[k, j]",
                              rows, columns, pool.threads() * kTasksPerThread));
  const char* schedule =
      "schedule 1\nreorder out t r k i j\nparallel out t\ncache_write out r\nunroll out i\nvectorize out j";
  return countFlops(kernel) / fastestRun(kernel, schedule, target, pool, checkStop);
}

// Sums about `bytes` of numbers. Each task reads several streams, since one leaves the prefetchers idle.
double measureBandwidth(int64_t bytes, const Target& target, const ThreadPool& pool,
                        const std::function<void()>& checkStop) {
  constexpr int kStreams = 4;
  const int tasks = pool.threads() * kTasksPerThread;
  const int64_t columns = target.lanes(DType::Float32) * 2;
  const int64_t rowBytes = int64_t{tasks} * kStreams * columns * static_cast<int64_t>(sizeof(float));
  // An odd length keeps the streams out of each other's cache sets.
  const int64_t rows = (bytes / rowBytes) | 1;
  const Kernel kernel = parseKernel(fmt::format(
      "kernel 1\ninput a: f32[{0}, {1}, {2}, {3}]\nout[t: {0}, s: {1}, j: {3}] = sum(k: {2}) a[t, s, k, j]",
      tasks, kStreams, rows, columns));
  const char* schedule =
      "schedule 1\nreorder out t k s j\nparallel out t\ncache_write out k\nunroll out s\nvectorize out j";
  return static_cast<double>(rows * rowBytes) / fastestRun(kernel, schedule, target, pool, checkStop);
}

}  // namespace

MachinePeaks measurePeaks(const Target& target, int threads, const Progress& progress) {
  if (target.hasGpu()) {
    throw UserError("only a CPU's peaks can be measured, and the target is {}", target.name());
  }
  if (!hostCanRun(target)) {
    throw UserError("this machine cannot run code for {}, so its peaks cannot be measured here",
                    target.name());
  }
  const ThreadPool pool(threads == 0 ? usableCores() : threads);
  const auto at = [&](double fraction) {
    return [&, fraction] { progress.update("Measuring peaks", fraction); };
  };
  const Target host = resolveTarget("host");
  const int64_t cacheBytes = std::min(host.level3Bytes / 2, host.level2Bytes * pool.threads() * 4);
  const int64_t memoryBytes = std::clamp(host.level3Bytes * 8, kMinMemoryBytes, kMaxMemoryBytes);
  return {.flopsPerSecond = measureFlops(target, pool, at(0)),
          .cacheBytesPerSecond = measureBandwidth(cacheBytes, target, pool, at(0.3)),
          .memoryBytesPerSecond = measureBandwidth(memoryBytes, target, pool, at(0.6))};
}

int64_t argumentBytes(const Kernel& kernel) {
  int64_t bytes = kernel.output().type().byteCount();
  for (const Parameter& parameter : kernel.parameters) {
    bytes += parameter.type.byteCount();
  }
  return bytes;
}

}  // namespace hone
