#include "codegen/gpu/tables.h"

#include "runtime/gpu/tables.h"

namespace hone {
namespace {

template <typename Row>
int64_t rowsIn(const std::vector<int64_t>& words) {
  return static_cast<int64_t>(words.size() * sizeof(int64_t) / sizeof(Row));
}

}  // namespace

GpuTables::GpuTables(const Plan& plan, std::map<size_t, GpuCode> code)
    : plan_(&plan), code_(std::move(code)) {
  for (auto& [function, each] : code_) {
    programs_[function] = std::ssize(sources);
    sources.push_back(std::move(each.source));
    scratchBytes_ = std::max(scratchBytes_, each.scratchBytes);
  }
}

std::array<int64_t, 2> GpuTables::placeOf(const host::Location& location) {
  const int64_t memory = location.space == host::Space::Arena     ? kHoneGpuArena
                         : location.space == host::Space::Weights ? kHoneGpuWeights
                                                                  : kHoneGpuStaging;
  return {memory, fixedExtent(location.offset)};
}

int64_t GpuTables::add(const host::Call& call, bool startsBatch) {
  if (startsBatch) {
    batches.insert(batches.end(), {rowsIn<hone_gpu_call>(calls), 0});
  }
  ++batches.back();
  const GpuCode& code = code_.at(call.function);
  const int64_t start = fixedExtent(call.buffers.back().offset);
  calls.insert(calls.end(), {static_cast<int64_t>(call.position), rowsIn<hone_gpu_step>(steps),
                             std::ssize(code.steps), start, call.resultEnd - start});
  for (int64_t entry = 0; const GpuCode::Step& step : code.steps) {
    steps.insert(steps.end(), {programs_.at(call.function), entry++, step.blocks, step.threads,
                               rowsIn<hone_gpu_place>(places), std::ssize(step.arguments)});
    for (const GpuCode::Argument& argument : step.arguments) {
      const auto [memory, offset] =
          argument.buffer == GpuCode::Argument::kScratch
              ? std::array<int64_t, 2>{kHoneGpuStaging, plan_->stagingBytes + argument.offset}
              : placeOf(call.buffers[argument.buffer]);
      places.insert(places.end(), {memory, offset});
    }
  }
  return rowsIn<hone_gpu_range>(batches) - 1;
}

std::vector<int64_t> GpuTables::counts() const {
  return {std::ssize(sources), rowsIn<hone_gpu_call>(calls), rowsIn<hone_gpu_range>(batches),
          plan_->arenaBytes,   plan_->weightBytes,           plan_->stagingBytes + scratchBytes_};
}

}  // namespace hone
