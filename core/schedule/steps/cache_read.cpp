#include "schedule/steps/cache_read.h"

#include <algorithm>

#include "expr/traverse.h"
#include "schedule/steps/edits.h"
#include "support/require.h"

namespace hone {
namespace {

constexpr double kMaxCopiedElements = 0x1p36;

bool isGuarded(const Expr& body, std::string_view tensor) {
  return anyNode(body, [&](const Expr& node) {
    return node->op == Op::Select && (loadsFrom(node[1], tensor) || loadsFrom(node[2], tensor));
  });
}

}  // namespace

Expr copyableRead(const Stage& stage, std::string_view tensor) {
  std::vector<Expr> reads = loadsOf(stage.body);
  std::erase_if(reads, [&](const Expr& read) { return read->name != tensor; });
  const bool isOne = !reads.empty() && std::ranges::count(reads, reads[0]) == std::ssize(reads);
  return isOne && !stage.scatter && !isGuarded(stage.body, tensor) ? reads[0] : Expr();
}

CacheReadStep CacheReadStep::read(OperandReader& in) {
  CacheReadStep step{in.word(), in.word()};
  std::ranges::transform(in.rest(), std::back_inserter(step.levels), levelIn);
  return step;
}

Words CacheReadStep::operands() const {
  Words words{stage, tensor};
  std::ranges::transform(levels, std::back_inserter(words),
                         [](const AxisLevel& level) { return toText(level); });
  return words;
}

Touched CacheReadStep::apply(ScheduleState& state) const {
  const Stage& reader = state.stage(stage);
  const Expr source = copyableRead(reader, tensor);
  require(static_cast<bool>(source), "'{}' must read '{}' at just one place, and not under a select", stage,
          tensor);
  const std::vector<Axis> axes = reader.allAxes();
  Shape extents(axes.size());
  std::ranges::transform(axes, extents.begin(), &Axis::extent);
  std::vector<DimensionLevel> numbered;
  for (const AxisLevel& level : levels) {
    numbered.push_back({positionOfAxis(reader, level.axis), level.step});
  }
  const CopyLayout layout(std::move(extents), std::move(numbered));
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    require(!usesVariable(source, axes[axis].name) || layout.reachesElements(axis),
            "the read follows '{}', so that must appear, and last of all with no step", axes[axis].name);
  }
  Kernel kernel = state.kernel();
  const Stage copy = layout.stage(kernel.freshName(tensor + "_cached"), [&](const std::vector<Expr>& at) {
    Substitution position;
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      position[axes[axis].name] = at[axis];
    }
    return substitute(source, position);
  });
  require(pointCount(copy.axes) <= kMaxCopiedElements, "the copy would have more than 2^36 elements");
  const Expr cached = copy(layout.indicesOf(indicesOf(axes)));
  const auto place = std::ranges::find(kernel.stages, stage, &Stage::name);
  place->body = replaceLoads(place->body, tensor, [&](const Expr&) { return cached; });
  kernel.stages.insert(place, copy);
  state.replaceKernel(std::move(kernel));
  return {.subject = stage, .buffers = {copy.name}, .copied = tensor};
}

}  // namespace hone
