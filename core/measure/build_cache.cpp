#include "measure/build_cache.h"

#include <mutex>
#include <set>

#include "codegen/targets.h"
#include "kernel/text.h"
#include "loops/launches.h"
#include "sketch/cpu/preparation.h"
#include "support/log.h"
#include "support/parallel.h"

namespace hone {
namespace {

constexpr Logger kLog("measure");
constexpr int64_t kCandidatesKept = 48;  // More than a round has.
constexpr int64_t kRivalsKept = 64;
constexpr int64_t kPreparationsKept = 96;

}  // namespace

Build::Build(LoweredKernel source, const Target& target, bool isForRunner, const GpuDevice* device)
    : lowered(std::move(source)) {
  if (runsOnGpu(lowered.program)) {
    gpu.emplace(lowered.program, target, *device);
  } else if (isForRunner) {
    portable.emplace(lowered.program, target);
  } else {
    code.emplace(lowered.program, target);
  }
}

BuildCache::BuildCache(Target target, bool isForRunner)
    : target_(std::move(target)),
      host_(resolveTarget("host")),
      isForRunner_(isForRunner),
      candidates_(kCandidatesKept),
      rivals_(kRivalsKept),
      preparations_(kPreparationsKept) {}

std::shared_ptr<Build> BuildCache::buildCandidate(const Kernel& kernel, const std::string& schedule) const {
  return std::make_shared<Build>(lower(kernel, parseSchedule(schedule), target_), target_, isForRunner_,
                                 device_ ? &*device_ : nullptr);
}

std::shared_ptr<Build> BuildCache::buildPreparation(const Kernel& kernel) const {
  return std::make_shared<Build>(lowerPreparation(kernel, host_), host_, false);
}

void BuildCache::buildAhead(const Kernel& kernel, std::span<const std::string> schedules) {
  const std::string kernelText = toText(kernel);
  std::mutex mutex;
  std::set<std::string> claimed;
  const auto fill = [&](RecentCache<Build>& cache, const std::string& key, const auto& make) {
    if (const std::scoped_lock lock(mutex); cache.find(key) || !claimed.insert(key).second) {
      return std::shared_ptr<Build>();
    }
    std::shared_ptr<Build> built = make();
    const std::scoped_lock lock(mutex);
    return cache.get(key, 1, [&] { return built; });
  };

  std::vector<std::string> missing;
  for (const std::string& schedule : schedules) {
    if (!rivals_.find(kernelText + schedule)) {
      missing.push_back(schedule);
    }
  }
  forEachInParallel(missing.size(), usableCores(), [&](size_t i) {
    try {
      const auto built =
          fill(candidates_, kernelText + missing[i], [&] { return buildCandidate(kernel, missing[i]); });
      for (size_t argument = 0; built && argument < built->lowered.arguments.size(); ++argument) {
        if (const std::optional<Kernel>& step = built->lowered.arguments[argument].preparation) {
          fill(preparations_, toText(*step), [&] { return buildPreparation(*step); });
        }
      }
    } catch (const std::exception& error) {
      kLog.debug("a candidate was not built ahead: {}", error.what());
    }
  });
}

std::shared_ptr<Build> BuildCache::candidate(const Kernel& kernel, const std::string& schedule) {
  const std::string key = toText(kernel) + schedule;
  if (std::shared_ptr<Build> kept = rivals_.find(key)) {
    return kept;
  }
  return candidates_.get(key, 1, [&] { return buildCandidate(kernel, schedule); });
}

std::shared_ptr<Build> BuildCache::rival(const Kernel& kernel, const std::string& schedule) {
  std::shared_ptr<Build> built = candidate(kernel, schedule);
  return rivals_.get(toText(kernel) + schedule, 1, [&] { return built; });
}

std::shared_ptr<Build> BuildCache::preparation(const Kernel& kernel) {
  return preparations_.get(toText(kernel), 1, [&] { return buildPreparation(kernel); });
}

}  // namespace hone
