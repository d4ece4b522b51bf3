#include "codegen/gpu/tables.h"

namespace hone {

GpuTables::GpuTables(const Plan& plan, std::map<size_t, GpuCode> code)
    : plan_(&plan), code_(std::move(code)) {
  for (auto& [function, each] : code_) {
    programs_[function] = std::ssize(sources);
    sources.push_back(std::move(each.source));
    scratchBytes_ = std::max(scratchBytes_, each.scratchBytes);
  }
}

hone_gpu_place GpuTables::placeOf(const host::Location& location) const {
  const int64_t offset = fixedExtent(location.offset);
  if (location.space != host::Space::Weights) {
    return {location.space == host::Space::Arena ? kHoneGpuArena : kHoneGpuStaging, offset};
  }
  const WeightBlock& block = plan_->weights.blocks[location.position];
  return {kHoneGpuWeights, (block.isPrepared() ? plan_->weights.storedBytes : 0) + block.offset + offset};
}

int64_t GpuTables::add(const host::Call& call, bool startsBatch) {
  if (startsBatch) {
    batches.push_back({.first = std::ssize(calls)});
  }
  ++batches.back().count;
  const GpuCode& code = code_.at(call.function);
  const int64_t start = fixedExtent(call.buffers.back().offset);
  calls.push_back({.position = static_cast<int64_t>(call.position),
                   .steps = {std::ssize(steps), std::ssize(code.steps)},
                   .resultOffset = start,
                   .resultBytes = call.resultEnd - start});
  for (int64_t entry = 0; const GpuCode::Step& step : code.steps) {
    steps.push_back({.program = programs_.at(call.function),
                     .entry = entry++,
                     .blocks = step.blocks,
                     .threads = step.threads,
                     .places = {std::ssize(places), std::ssize(step.arguments)}});
    for (const GpuCode::Argument& argument : step.arguments) {
      places.push_back(argument.buffer == GpuCode::Argument::kScratch
                           ? hone_gpu_place{kHoneGpuStaging, plan_->stagingBytes + argument.offset}
                           : placeOf(call.buffers[argument.buffer]));
    }
  }
  return std::ssize(batches) - 1;
}

std::array<int64_t, kHoneGpuMemories> GpuTables::memoryBytes() const {
  std::array<int64_t, kHoneGpuMemories> bytes{};
  bytes[kHoneGpuArena] = plan_->arenaBytes;
  bytes[kHoneGpuWeights] = plan_->weights.storedBytes + plan_->weights.preparedBytes;
  bytes[kHoneGpuStaging] = plan_->stagingBytes + scratchBytes_;
  return bytes;
}

}  // namespace hone
