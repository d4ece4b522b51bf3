#include "lower/gpu/copies.h"

#include <algorithm>

#include "expr/simplify.h"
#include "expr/traverse.h"
#include "loops/launches.h"
#include "schedule/steps/compute_at.h"
#include "support/arithmetic.h"

namespace hone {
namespace {

// Far beyond any index, so that no window slides at a border and each read keeps a constant place in it.
constexpr int64_t kFar = int64_t{1} << 37;
constexpr double kMaxElements = 1 << 20;
// Rows of a multiple of this start in few of the memory's banks, unless they are padded.
constexpr int64_t kConflictingRowBytes = 32;

}  // namespace

Expr isBelow(const Expr& index, int64_t extent, int64_t lanes, const VariableBounds& bounds) {
  lanes = extent % lanes == 0 ? lanes : 1;
  return simplify(less(floorDiv(index, lanes), extent / lanes), bounds);
}

Copy::Copy(const ScheduleState& state, const Stage& stage, const Stage& host, const Window& tile,
           std::vector<Expr> guards, VariableBounds& bounds)
    : stage_(stage),
      schedule_(state.scheduleOf(stage.name)),
      guards_(std::move(guards)),
      bounds_(bounds),
      window_(windowNeeded(stage, {{&host, tile}}, Window(stage.axes.size(), fixedSpan(-kFar, 2 * kFar)),
                           bounds)) {
  double elements = 1;
  for (size_t axis = 0; axis < window_.size(); ++axis) {
    if (window_[axis].extent.asInteger().value_or(kFar) >= kFar) {
      window_[axis] = wholeWindow(stage.axes)[axis];
      unboundedAxes_.push_back(axis);
    }
    elements *= static_cast<double>(fixedExtent(window_[axis].extent));
  }
  if (elements > kMaxElements) {
    state.blame<ComputeAtStep>({stage.name}, "one iteration of that loop reads more than a block can hold");
  }
}

Shape Copy::shape() const {
  Shape extents(window_.size());
  std::ranges::transform(window_, extents.begin(), &Span::extent);
  return extents;
}

int64_t Copy::lanes() const {
  const std::vector<Loop>& loops = schedule_.loops;
  if (loops.empty() || loops.back().kind != LoopKind::Vectorized || loops.back().axis + 1 != window_.size()) {
    return 1;
  }
  const int64_t row = fixedExtent(window_.back().extent);
  const auto outer = std::ranges::find(loops, loops.back().axis, &Loop::axis);
  return &*outer == &loops.back() ? row : std::gcd(row, outer->step);
}

int64_t Copy::vectors() const { return product(fixedExtents(shape())) / lanes(); }

Expr Copy::read(std::vector<Expr> indices) const {
  for (const size_t axis : unboundedAxes_) {
    indices[axis] = min(max(indices[axis], 0), window_[axis].extent - 1);
  }
  for (size_t axis = 0; axis < indices.size(); ++axis) {
    indices[axis] = indices[axis] - window_[axis].start;
  }
  if (halfToRead_) {
    indices.insert(indices.begin(), halfToRead_);
  }
  return stage_(std::move(indices));
}

Expr Copy::valueAt(const std::vector<Expr>& place, int64_t lanes, const Substitution& iteration) const {
  Substitution position;
  Expr inside = boolean(true);
  for (size_t axis = 0; axis < place.size(); ++axis) {
    const Expr index = substitute(window_[axis].start, iteration) + place[axis];
    const int64_t width = axis + 1 == place.size() ? lanes : 1;
    position[stage_.axes[axis].name] = index;
    for (const Expr& test : {simplify(lessEqual(0, floorDiv(index, width)), bounds_),
                             isBelow(index, fixedExtent(stage_.axes[axis].extent), width, bounds_)}) {
      inside = std::ranges::count(guards_, test) == 0 ? both(inside, test) : inside;
    }
  }
  return select(inside, simplify(substitute(stage_.body, position), bounds_), 0);
}

Stmt Copy::store(std::vector<Expr> place, const Expr& half, const Expr& value) const {
  if (halfToRead_) {
    place.insert(place.begin(), half);
  }
  return makeStore(name(), std::move(place), value, name());
}

Stmt Copy::inRegisters(Stmt reader) const {
  const VariableBounds::Scope scope(bounds_);
  std::vector<LoopRange> ranges;
  std::vector<Expr> place(window_.size(), 0);
  for (const Loop& loop : schedule_.loops) {
    const LoopRange& range =
        ranges.emplace_back(LoopRange{name() + "." + loop.name, 0, fixedExtent(window_[loop.axis].extent)});
    bindRange(range, bounds_);
    place[loop.axis] = simplify(variable(range.variable), bounds_);
  }
  Stmt body = store(place, 0, valueAt(place, lanes(), {}));
  for (size_t position = ranges.size(); position-- > 0;) {
    body = ranges[position].end > 1 ? makeFor(ranges[position], schedule_.loops[position].kind, body) : body;
  }
  return makeAllocate(name(), {stage_.body->type, shape()}, MemoryScope::Stack,
                      makeBlock({body, std::move(reader)}));
}

Stmt Copy::inSharedMemory(Stmt body) const {
  TensorType type{stage_.body->type, shape()};
  const int64_t size = byteSize(type.dtype);
  if (const int64_t row = type.shape.empty() ? 1 : fixedExtent(type.shape.back());
      row * size % kConflictingRowBytes == 0 && type.elementCount() > row) {
    type.shape.back() = row + kGpuVectorBytes / size;
  }
  if (halfToRead_) {
    type.shape.insert(type.shape.begin(), 2);
  }
  return makeAllocate(name(), std::move(type), MemoryScope::Block, std::move(body));
}

// Neighbouring threads take neighbouring vectors, so that their loads coalesce.
Stmt Copy::shareOut(int64_t threads, const Transfer& transfer) const {
  const VariableBounds::Scope scope(bounds_);
  const LoopRange rounds{name() + ".round", 0, ceilDiv(vectors(), threads)};
  const LoopRange lane{name() + ".lane", 0, lanes()};
  bindRange(rounds, bounds_);
  bindRange(lane, bounds_);
  const std::vector<Expr> held{simplify(variable(rounds.variable), bounds_),
                               simplify(variable(lane.variable), bounds_)};
  const Expr vector = held[0] * threads + threadNumber();
  std::vector<Expr> place(window_.size());
  Expr rest = vector;
  for (size_t axis = place.size(); axis-- > 0;) {
    const bool isLast = axis + 1 == place.size();
    const int64_t count = fixedExtent(window_[axis].extent) / (isLast ? lane.end : 1);
    const Expr index = floorMod(rest, count);
    place[axis] = simplify(isLast ? index * lane.end + held[1] : index, bounds_);
    rest = floorDiv(rest, count);
  }
  Stmt body = transfer(place, held);
  body = lane.end > 1 ? makeFor(lane, LoopKind::Vectorized, body) : body;
  body = makeIf(simplify(less(vector, vectors()), bounds_), body);
  return rounds.end > 1 ? makeFor(rounds, LoopKind::Unrolled, body) : body;
}

Stmt Copy::fill(int64_t threads, const Substitution& iteration) const {
  return shareOut(threads, [&](const std::vector<Expr>& place, const std::vector<Expr>&) {
    return store(place, 0, valueAt(place, lanes(), iteration));
  });
}

Stmt Copy::withFetchBuffer(int64_t threads, Stmt body) const {
  return makeAllocate(name() + ".next", {stage_.body->type, {ceilDiv(vectors(), threads), lanes()}},
                      MemoryScope::Stack, std::move(body));
}

Stmt Copy::fetch(int64_t threads, const Substitution& iteration) const {
  return shareOut(threads, [&](const std::vector<Expr>& place, const std::vector<Expr>& held) {
    return makeStore(name() + ".next", held, valueAt(place, lanes(), iteration), name());
  });
}

Stmt Copy::commit(int64_t threads, const Expr& half) const {
  return shareOut(threads, [&](const std::vector<Expr>& place, const std::vector<Expr>& held) {
    return store(place, half, load(name() + ".next", stage_.body->type, held));
  });
}

}  // namespace hone
