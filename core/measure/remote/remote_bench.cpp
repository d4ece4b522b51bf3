#include "measure/remote/remote_bench.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "measure/remote/device.h"
#include "support/bytes.h"
#include "support/require.h"

namespace hone {
namespace {

constexpr int64_t kBytesKept = int64_t{192} << 20;  // A board has little memory.
constexpr int64_t kLeastCost = kBytesKept / 256;    // Each library keeps a file open.
constexpr double kWakingSeconds = 5e-3;

std::string_view textOf(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace

struct RemoteBench::Slot {
  int64_t number = 0;
  int64_t size = 0;
  std::any source;  // Held, so that nothing else gets its address.
};

struct RemoteBench::Call {
  SlotPtr code;
  ScratchBytes scratch;
  std::vector<std::pair<SlotPtr, int64_t>> arguments;  // With their offsets in the ring.
  int64_t ringStep = 0;
};

RemoteBench::RemoteBench(const MeasureSetup& setup, int64_t ringPeriod)
    : setup_(setup),
      ringPeriod_(ringPeriod),
      runner_(setup.runner),
      freeSlots_(kRunnerSlots),
      recent_(kBytesKept) {
  std::iota(freeSlots_.begin(), freeSlots_.end(), 0);
  if (const Device device = deviceOf(runner_); device.cpu != setup.runnerCpu) {
    throw RunnerFault(kLostFailure, fmt::format("it is now on another kind of CPU, {}", device.cpu));
  }
  if (runner_.cores() < setup.threads) {
    throw RunnerFault(kLostFailure, fmt::format("it now has fewer cores ({}) than the run has threads ({})",
                                                runner_.cores(), setup.threads));
  }
}

RemoteBench::SlotPtr RemoteBench::fill(int64_t kind, int64_t size, std::string_view bytes) {
  for (const int64_t number : std::exchange(slotsToDrop_, {})) {
    runner_.ask({kAskDrop, number});
    freeSlots_.push_back(number);
  }
  require(!freeSlots_.empty(), "the kernel has too many arguments for a runner");
  SlotPtr slot(new Slot{freeSlots_.back(), size}, [this](const Slot* unused) {
    slotsToDrop_.push_back(unused->number);
    delete unused;
  });
  freeSlots_.pop_back();
  runner_.ask({kind, slot->number, size}, bytes);
  return slot;
}

RemoteBench::SlotPtr RemoteBench::outputSlot(const Tensor& output) {
  const std::string_view bytes = textOf(output.bytes());
  output_.reset();
  return output_ = fill(kAskStore, std::ssize(bytes), bytes.substr(0, kCacheLineBytes));
}

RemoteBench::SlotPtr RemoteBench::copyOf(int64_t kind, std::string_view bytes, const std::any& source) {
  return recent_.get(fmt::to_string(fmt::ptr(bytes.data())), std::max(std::ssize(bytes), kLeastCost), [&] {
    SlotPtr slot = fill(kind, std::ssize(bytes), bytes);
    slot->source = source;
    return slot;
  });
}

void RemoteBench::addArgument(Call& call, const Tensor& argument) {
  call.arguments.emplace_back(copyOf(kAskStore, textOf(argument.bytes()), argument), -1);
}

RemoteBench::Call RemoteBench::callOf(const std::shared_ptr<Build>& built, std::span<const Tensor> arguments,
                                      const RingOffsets& offsets) {
  Call call{copyOf(kAskLoad, built->portable->library, built), built->portable->scratch};
  for (const Tensor& argument : arguments) {
    addArgument(call, argument);
  }
  for (const auto& [position, offset] : offsets) {
    call.arguments.emplace(call.arguments.begin() + static_cast<ptrdiff_t>(position), ring_, offset);
  }
  return call;
}

double RemoteBench::run(const Call& call, int64_t untimedRuns, int64_t timedRuns) {
  hone_launch launch{setup_.threads, call.scratch.shared, call.scratch.perThread, untimedRuns, timedRuns,
                     call.ringStep,  ringPeriod_};
  for (const auto& [slot, offset] : call.arguments) {
    require(launch.argumentCount < kRunnerArguments, "the kernel has too many arguments for a runner");
    launch.arguments[launch.argumentCount++] = {slot->number, offset};
  }
  const size_t bytes = offsetof(hone_launch, arguments) + launch.argumentCount * sizeof(hone_argument);
  const int64_t nanoseconds =
      runner_.ask({kAskRun, call.code->number}, {reinterpret_cast<const char*>(&launch), bytes}).size;
  return 1e-9 * static_cast<double>(std::max<int64_t>(nanoseconds, 1)) / static_cast<double>(timedRuns);
}

void RemoteBench::send(const std::shared_ptr<Build>& built, std::span<const Tensor> arguments) {
  sent_.reset();
  sent_ = std::make_shared<Call>(callOf(built, arguments));
}

double RemoteBench::runOnce(const Tensor& output, const Tensor& sizes) {
  expect(sent_ != nullptr, "a build is sent before it is run");
  Call call = *sent_;
  call.arguments.emplace_back(outputSlot(output), -1);
  if (sizes) {
    addArgument(call, sizes);
  }
  const double seconds = run(call, 0, 1);
  const std::string result = runner_.ask({kAskFetch, output_->number}).bytes;
  expect(result.size() == output.bytes().size(), "the runner gives the whole output");
  std::ranges::copy(std::as_bytes(std::span(result)), output.bytes().begin());
  return seconds;
}

Sampler RemoteBench::samplerFor(const std::shared_ptr<Build>& built, std::span<const Tensor> arguments,
                                const RingOffsets& offsets, int64_t ringBytes, const Tensor& output,
                                const Tensor& sizes) {
  if (!ring_ || ring_->size < ringPeriod_ + ringBytes) {
    ring_.reset();
    ring_ =
        fill(kAskStore, ringPeriod_ + ringBytes + ringBytes / 4, textOf(WeightRing::repeatedBlock().bytes()));
  }
  Call call = callOf(built, arguments, offsets);
  call.arguments.emplace_back(
      output_ && output_->size >= output.type().byteCount() ? output_ : outputSlot(output), -1);
  if (sizes) {
    addArgument(call, sizes);
  }
  call.ringStep = ringBytes;
  if (!built->roughSeconds) {
    built->roughSeconds = run(call, 0, 1);
  }
  // Between samples the runner's threads fall asleep, so a short kernel is run once first.
  return [this, call, latest = *built->roughSeconds]() mutable {
    return latest = run(call, latest < kWakingSeconds ? 1 : 0, runsInSample(latest, setup_.runsPerSample));
  };
}

}  // namespace hone
