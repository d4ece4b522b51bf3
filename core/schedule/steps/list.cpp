#include "schedule/steps/list.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "schedule/steps/algorithm.h"
#include "schedule/steps/bind.h"
#include "schedule/steps/cache_read.h"
#include "schedule/steps/cache_write.h"
#include "schedule/steps/compute_at.h"
#include "schedule/steps/double_buffer.h"
#include "schedule/steps/epilogue.h"
#include "schedule/steps/fission.h"
#include "schedule/steps/fold_storage.h"
#include "schedule/steps/fuse.h"
#include "schedule/steps/fuse_loops.h"
#include "schedule/steps/inline.h"
#include "schedule/steps/narrow.h"
#include "schedule/steps/pack.h"
#include "schedule/steps/parallel.h"
#include "schedule/steps/prefetch.h"
#include "schedule/steps/prefetch_tile.h"
#include "schedule/steps/reorder.h"
#include "schedule/steps/reorder_storage.h"
#include "schedule/steps/rfactor.h"
#include "schedule/steps/skip_masked.h"
#include "schedule/steps/split.h"
#include "schedule/steps/tensorize.h"
#include "schedule/steps/unroll.h"
#include "schedule/steps/use_tiles.h"
#include "schedule/steps/vectorize.h"
#include "support/error.h"

namespace hone {
namespace {

struct Entry {
  const StepKind* kind;
  Step (*read)(OperandReader&);
};

template <typename Typed>
constexpr Entry entryOf() {
  return {&Typed::kKind, [](OperandReader& in) { return Step(Typed::read(in)); }};
}

// clang-format off
constexpr std::array kSteps{
    entryOf<AlgorithmStep>(),
    entryOf<TensorizeStep>(),
    entryOf<NarrowStep>(),
    entryOf<SkipMaskedStep>(),
    entryOf<InlineStep>(),
    entryOf<PackStep>(),
    entryOf<CacheReadStep>(),
    entryOf<FuseStep>(),
    entryOf<RfactorStep>(),
    entryOf<ReorderStorageStep>(),
    entryOf<SplitStep>(),
    entryOf<ReorderStep>(),
    entryOf<ComputeAtStep>(),
    entryOf<FuseLoopsStep>(),
    entryOf<FissionStep>(),
    entryOf<FoldStorageStep>(),
    entryOf<CacheWriteStep>(),
    entryOf<PrefetchStep>(),
    entryOf<PrefetchTileStep>(),
    entryOf<ParallelStep>(),
    entryOf<UnrollStep>(),
    entryOf<VectorizeStep>(),
    entryOf<UseTilesStep>(),
    entryOf<BindStep>(),
    entryOf<EpilogueStep>(),
    entryOf<DoubleBufferStep>(),
};
// clang-format on

}  // namespace

std::vector<const StepKind*> stepKinds() {
  std::vector<const StepKind*> kinds(kSteps.size());
  std::ranges::transform(kSteps, kinds.begin(), &Entry::kind);
  return kinds;
}

Step readStep(std::string_view verb, const Words& operands) {
  const auto verbOf = [](const Entry& entry) { return entry.kind->verb; };
  const auto* entry = std::ranges::find(kSteps, verb, verbOf);
  if (entry == kSteps.end()) {
    std::array<std::string_view, kSteps.size()> verbs;
    std::ranges::transform(kSteps, verbs.begin(), verbOf);
    throw UserError("there is no such step; the steps are: {}", fmt::join(verbs, ", "));
  }
  OperandReader in(*entry->kind, operands);
  Step step = entry->read(in);
  in.finish();
  return step;
}

}  // namespace hone
