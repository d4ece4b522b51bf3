#include "codegen/cpu/kernel_cache.h"

#include <array>

#include "codegen/targets.h"
#include "kernel/text.h"
#include "sketch/cpu/preparation.h"
#include "sketch/sketch.h"
#include "support/parallel.h"

namespace hone {

KernelCache::KernelCache() : host_(resolveTarget("host")), pool_(usableCores()) {}

Tensor KernelCache::run(const Kernel& kernel, std::span<const Tensor> arguments) {
  std::unique_ptr<Entry>& entry = entries_[toText(kernel)];
  if (!entry) {
    entry = std::make_unique<Entry>(lower(kernel, defaultSchedule(kernel, host_)), host_);
  }
  return run(*entry, kernel, arguments);
}

Tensor KernelCache::prepare(const Kernel& preparation, std::span<const Tensor> sources) {
  compilePreparations(std::array{&preparation});
  return run(*entries_.at(toText(preparation)), preparation, sources);
}

void KernelCache::compilePreparations(std::span<const Kernel* const> preparations) {
  std::map<std::unique_ptr<Entry>*, const Kernel*> missing;
  for (const Kernel* preparation : preparations) {
    if (std::unique_ptr<Entry>& entry = entries_[toText(*preparation)]; !entry) {
      missing.emplace(&entry, preparation);
    }
  }
  const std::vector<std::pair<std::unique_ptr<Entry>*, const Kernel*>> jobs(missing.begin(), missing.end());
  forEachInParallel(jobs.size(), usableCores(), [&](size_t i) {
    *jobs[i].first = std::make_unique<Entry>(lowerPreparation(*jobs[i].second, host_), host_);
  });
}

Tensor KernelCache::run(Entry& entry, const Kernel& kernel, std::span<const Tensor> arguments) {
  std::vector<Tensor> tensors;
  std::vector<void*> buffers;
  for (const ArgumentSource& source : entry.arguments) {
    std::vector<Tensor> sources;
    for (int parameter : source.parameters) {
      sources.push_back(arguments[parameter]);
    }
    tensors.push_back(source.preparation ? prepare(*source.preparation, sources) : sources[0]);
    buffers.push_back(tensors.back().data());
  }
  Tensor output(kernel.output().type());
  buffers.push_back(output.data());
  entry.code.run(buffers, pool_);
  return output;
}

}  // namespace hone
