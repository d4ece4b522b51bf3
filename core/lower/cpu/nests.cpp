#include "lower/cpu/nests.h"

#include <algorithm>
#include <span>
#include <unordered_map>
#include <utility>

#include "expr/simplify.h"
#include "expr/symbol.h"
#include "expr/traverse.h"
#include "lower/cpu/folding.h"
#include "lower/cpu/reach.h"
#include "lower/long_sums.h"
#include "lower/windows.h"
#include "schedule/steps/fold_storage.h"
#include "schedule/steps/split.h"
#include "support/arithmetic.h"
#include "support/bytes.h"
#include "support/error.h"

namespace hone {
namespace {

constexpr int64_t kMaxStackBytes = 4096;
// Each uneven split doubles the statements inside it.
constexpr int kMaxStatements = 4096;
// Rows whose length is a multiple of this fall into few sets of the cache, and evict each other.
constexpr int64_t kConflictingRowBytes = 512;

using Memo = std::unordered_map<Expr, Expr, ExprHash>;
using BodyBuilder = std::function<Stmt(const Window& tile)>;

// Where a stage's values are kept: element `origin` of the stage is element 0 of the buffer.
struct Storage {
  std::string buffer;
  Window origin;
};

// With its rows padded where they would evict each other.
TensorType paddedType(DType type, Shape shape) {
  const int64_t line = static_cast<int64_t>(kCacheLineBytes) / byteSize(type);
  if (shape.empty()) {
    return {type, {}};
  }
  Expr& row = shape.back();
  if (const auto length = row.asInteger()) {
    row = *length + (*length * byteSize(type) % kConflictingRowBytes == 0 ? line : 0);
  } else if (shape.size() > 1 && typicalExtent(row) * byteSize(type) * 2 >= kConflictingRowBytes) {
    row = simplify(floorDiv(row + (line - 1), 2 * line) * (2 * line) + line);  // An odd number of lines.
  }
  return {type, std::move(shape)};
}

class NestBuilder {
 public:
  NestBuilder(const ScheduleState& state, const Shape& outputShape, TileVariants variants)
      : state_(state), outputShape_(outputShape), variants_(variants) {
    for (const Parameter& parameter : state.kernel().parameters) {
      assumeValid(parameter.type.shape);
    }
    assumeValid(outputShape);
    for (const Stage& stage : state.kernel().stages) {
      if (const auto axis = state.scheduleOf(stage.name).foldedAxis) {
        folded_.try_emplace(stage.name, stage, *axis);
      }
    }
  }

  Stmt buildRoots(const std::set<std::string>& precomputed) {
    const std::vector<Stage>& stages = state_.kernel().stages;
    Stmt body = buildStage(stages.back(), wholeWindow(stages.back().axes));
    if (state_.schedulesUpdate()) {
      const Stage& update = *state_.update();
      storages_[update.name] = storageOf(stages.back().name);
      body = makeBlock({body, buildStage(update, wholeWindow(update.axes))});
    }
    for (auto stage = stages.rbegin() + 1; stage != stages.rend(); ++stage) {
      const StageSchedule& schedule = state_.scheduleOf(stage->name);
      if (!precomputed.contains(stage->name) && !schedule.computedAt) {
        const Window whole = wholeWindow(stage->axes);
        body = allocate(stage->name, *stage, whole, MemoryScope::Shared,
                        schedule.fusedWith ? body : makeBlock({buildStage(*stage, whole), body}));
      }
    }
    return body;
  }

 private:
  void assumeValid(const Shape& shape) {
    std::ranges::for_each(shape, [&](const Expr& dimension) { bounds_.assumeAtMost(0, dimension); });
  }

  static std::string variableOf(const Stage& stage, const Loop& loop) { return stage.name + "." + loop.name; }

  bool knowsReach() const { return bounds_.depthOf(kReachVariable) != 0; }

  Window withReduceAxes(const Stage& stage, Window window) const {
    std::ranges::copy(wholeWindow(stage.reduceAxes), std::back_inserter(window));
    const std::optional<MaskedTerms>& terms = state_.maskedTerms();
    if (terms && knowsReach() && terms->reductions.contains(stage.name) &&
        indicesOf(stage.reduceAxes) == indicesOf({terms->reductions.at(stage.name)})) {
      window.back().extent = variable(kReachVariable);
    }
    return window;
  }

  static TensorType roomFor(const Stage& stage, const Window& window) {
    TensorType type{stage.body->type, {}};
    for (size_t axis = 0; axis < stage.axes.size(); ++axis) {
      type.shape.push_back(window[axis].room);
    }
    // A row that may end early is walked by masked vectors. They must not overlap the next row, or it could
    // not stay in registers.
    if (!type.shape.empty() && !window[type.rank() - 1].extent.asInteger() && type.shape.back().asInteger()) {
      type.shape.back() = roundUp(fixedExtent(type.shape.back()), kNarrowVector);
    }
    return type;
  }

  static Stmt allocate(const std::string& buffer, const Stage& stage, const Window& window, MemoryScope scope,
                       Stmt body) {
    TensorType type = roomFor(stage, window);
    if (scope == MemoryScope::Thread && !hasSymbols(type.shape) && type.byteCount() <= kMaxStackBytes) {
      return makeAllocate(buffer, std::move(type), MemoryScope::Stack, std::move(body));
    }
    return makeAllocate(buffer, paddedType(type.dtype, type.shape), scope, std::move(body));
  }

  Stmt buildStage(const Stage& stage, const Window& window) {
    const Window whole = withReduceAxes(stage, window);
    // A parallel loop has the range of its longest variant; the shorter ones skip the rest.
    const VariableBounds::Scope scope(bounds_);
    std::vector<LoopRange> parallel;
    Window longest = whole;
    for (const Loop& loop : state_.scheduleOf(stage.name).loops) {
      if (!loop.isParallel) {
        break;
      }
      Expr& extent = longest[loop.axis].extent;
      const LoopRange range =
          rangeTo(variableOf(stage, loop), simplify(floorDiv(extent + (loop.step - 1), loop.step)), bounds_);
      if (range.end > 1) {
        parallel.push_back(range);
        bindRange(range, bounds_);
      }
      extent = min(extent, loop.step);
    }
    return makeParallel(std::move(parallel), withRings(stage, buildFrom(stage, 0, whole)));
  }

  // One loop over `tile`: whole steps, then the shorter last one, each with a body of constant size.
  Stmt buildLoop(const Stage& stage, const Loop& loop, const Window& tile, const BodyBuilder& buildBody) {
    const Span span = tile[loop.axis];
    const bool isShared = loop.isParallel && bounds_.depthOf(variableOf(stage, loop)) != 0;
    if (!span.extent.asInteger()) {
      return buildOpenLoop(openLoop(stage, loop, isShared), span, bounds_, [&](const Span& inside) {
        Window part = tile;
        part[loop.axis] = inside;
        return buildBody(part);
      });
    }
    const int64_t length = fixedExtent(span.extent);
    const LoopRange range{variableOf(stage, loop), 0, ceilDiv(length, loop.step)};
    if (range.end <= 1 && !isShared) {
      return range.end == 1 ? buildBody(tile) : makeBlock({});
    }
    const VariableBounds::Scope scope(bounds_);
    if (!isShared) {
      bounds_.bind(range.variable, range.interval());
    }
    const Expr counter = variable(range.variable);
    const auto variant = [&](Interval steps, int64_t extent, const Stmt& otherwise) {
      if (steps.isEmpty()) {
        return otherwise;
      }
      const Expr reached = simplify(lessEqual(counter, steps.high), bounds_);
      const VariableBounds::Scope inner(bounds_);
      bounds_.narrow(range.variable, steps);
      Window part = tile;
      part[loop.axis] =
          fixedSpan(span.start + (steps.isPoint() ? Expr(steps.low) : counter) * loop.step, extent);
      return makeIf(reached, buildBody(part), otherwise);
    };
    const int64_t wholeSteps = length / loop.step;
    const Stmt tail = variant({wholeSteps, range.end - 1}, length % loop.step, makeBlock({}));
    const Stmt body = variant({0, wholeSteps - 1}, loop.step, tail);
    return isShared ? body : makeFor(range, loop.kind, body);
  }

  OpenLoop openLoop(const Stage& stage, const Loop& loop, bool isShared) const {
    const StageSchedule& schedule = state_.scheduleOf(stage.name);
    OpenLoop open{variableOf(stage, loop), loop, stage.allAxes()[loop.axis].extent, isShared};
    const size_t position = schedule.positionOf(loop.name);
    open.variants = std::min(variants_, tileVariantsWanted(state_, stage, position));
    if (open.variants != TileVariants::None) {
      open.next = schedule.loops[schedule.nextOnAxis(position)];
    }
    return open;
  }

  bool startsReduction(const Stage& stage, size_t position) const {
    const std::vector<Loop>& loops = state_.scheduleOf(stage.name).loops;
    const auto isReduce = [&](const Loop& loop) { return loop.axis >= stage.axes.size(); };
    return stage.isReduction() &&
           std::cmp_equal(position, std::ranges::find_if(loops, isReduce) - loops.begin());
  }

  // With no `from`, the elements get the reducer's identity.
  Stmt buildFill(const Stage& stage, size_t position, const Window& tile, const Storage& into,
                 const std::optional<Storage>& from) {
    return buildSpatial(stage, position, tile, [&](const Window& point) {
      const Expr value = from ? elementOf(stage, *from, point) : identityOf(stage.reducer, stage.body->type);
      return store(stage, elementOf(stage, into, point), value);
    });
  }

  Stmt buildOnSums(SumStep step, const Stage& stage, size_t position, const Window& tile) {
    const Stmt body = buildSpatial(stage, position, tile, [&](const Window& point) {
      return buildSumStep(step, stage, elementOf(stage, storageOf(stage.name), point),
                          elementOf(stage, storageOf(SumBuffers(stage).total), point));
    });
    return makeIf(state_.scheduleOf(stage.name).carry->isNeeded, body);
  }

  // What a long sum does as an iteration of the loop before `position` begins.
  Stmt buildCarry(const Stage& stage, size_t position, const Window& tile) {
    const StageSchedule& schedule = state_.scheduleOf(stage.name);
    return schedule.carry && schedule.positionOf(schedule.carry->loop) + 1 == position
               ? buildOnSums(SumStep::Carry, stage, position, tile)
               : makeBlock({});
  }

  // If a long sum starts here, its total lasts while `buildLoops` run. It stays in memory, so that it takes
  // no registers from the accumulators.
  Stmt withTotal(const Stage& stage, size_t position, const Window& tile,
                 const std::function<Stmt()>& buildLoops) {
    if (!state_.scheduleOf(stage.name).carry || !startsReduction(stage, position)) {
      return buildLoops();
    }
    const SumBuffers buffers(stage);
    storages_[buffers.total] = {buffers.total, tile};
    Stmt body = makeBlock({buildOnSums(SumStep::Clear, stage, position, tile), buildLoops(),
                           buildOnSums(SumStep::Finish, stage, position, tile)});
    for (const std::string& buffer : {buffers.next, buffers.total}) {
      body = makeAllocate(buffer, roomFor(stage, tile), MemoryScope::Thread, body);
    }
    return body;
  }

  // Adds what the stages that are fused with the host do inside its first `position` loops, before and around
  // its next one. `guests` are the stages that may be.
  Stmt withFused(std::span<const Stage> guests, const Stage& host, size_t position, const Window& tile,
                 const std::function<Stmt()>& buildHost) {
    const auto guest = std::ranges::find_if(guests, [&](const Stage& stage) {
      const std::optional<Attachment>& place = state_.scheduleOf(stage.name).fusedWith;
      return place && place->stage == host.name &&
             position <= state_.scheduleOf(host.name).positionOf(place->loop) + 1;
    });
    if (guest == guests.end()) {
      return buildHost();
    }
    const auto buildRest = [&] {
      return withFused({guest + 1, guests.end()}, host, position, tile, buildHost);
    };
    const StageSchedule& shared = state_.scheduleOf(host.name);
    const StageSchedule& own = state_.scheduleOf(guest->name);
    Window part = wholeWindow(guest->allAxes());
    for (size_t outer = 0; outer < position; ++outer) {
      part[own.loops[outer].axis] = tile[shared.loops[outer].axis];
    }
    if (position > shared.positionOf(own.fusedWith->loop)) {
      return makeBlock({buildFrom(*guest, position, part), buildRest()});
    }
    return makeBlock({startsReduction(*guest, position)
                          ? buildFill(*guest, position, part, storageOf(guest->name), std::nullopt)
                          : buildCarry(*guest, position, part),
                      withTotal(*guest, position, part, buildRest)});
  }

  // The stage's loops from `position` inwards, with what starts a reduction and its accumulator.
  Stmt buildFrom(const Stage& stage, size_t position, const Window& tile) {
    const StageSchedule& schedule = state_.scheduleOf(stage.name);
    const bool starts = startsReduction(stage, position);
    const auto fill = [&](const Storage& into, const std::optional<Storage>& from) {
      return buildFill(stage, position, tile, into, from);
    };
    const auto buildUpdate = [&] {
      return withTotal(stage, position, tile, [&] { return buildAt(stage, position, tile); });
    };
    const Storage own = storageOf(stage.name);
    const Stmt carry = buildCarry(stage, position, tile);
    if (position == schedule.loops.size() || schedule.accumulatedAt != schedule.loops[position].name) {
      return makeBlock({starts ? fill(own, std::nullopt) : carry, buildUpdate()});
    }
    const Storage accumulator = storages_[stage.name] = {stage.name + ".local", tile};
    const Stmt update = buildUpdate();
    storages_[stage.name] = own;
    const Stmt body = makeBlock(
        {fill(accumulator, starts ? std::nullopt : std::optional(own)), update, fill(own, accumulator)});
    return makeBlock({carry, allocate(accumulator.buffer, stage, tile, MemoryScope::Thread, body)});
  }

  Stmt buildAt(const Stage& stage, size_t position, const Window& tile) {
    const std::vector<Loop>& loops = state_.scheduleOf(stage.name).loops;
    const auto inside = [&](const Window& part) {
      return withProducers({stage.name, loops[position].name}, part,
                           [&] { return buildFrom(stage, position + 1, part); });
    };
    return withFused(state_.kernel().stages, stage, position, tile, [&] {
      return position == loops.size() ? buildPoint(stage, tile)
                                      : buildLoop(stage, loops[position], tile, inside);
    });
  }

  // Only the loops over the result's elements, with no other stage inside.
  Stmt buildSpatial(const Stage& stage, size_t position, const Window& tile, const BodyBuilder& buildBody) {
    const std::vector<Loop>& loops = state_.scheduleOf(stage.name).loops;
    if (position == loops.size()) {
      return buildBody(tile);
    }
    const auto inside = [&](const Window& part) {
      return buildSpatial(stage, position + 1, part, buildBody);
    };
    return loops[position].axis < stage.axes.size() ? buildLoop(stage, loops[position], tile, inside)
                                                    : inside(tile);
  }

  Stmt withProducers(const Attachment& place, const Window& tile, const std::function<Stmt()>& buildRest) {
    std::vector<const Stage*> producers;
    for (const Stage& stage : state_.kernel().stages) {
      if (state_.scheduleOf(stage.name).computedAt == place) {
        producers.push_back(&stage);
      }
    }
    if (producers.empty()) {
      return buildRest();
    }
    const auto outerWindows = windows_;
    std::map<std::string, Window> found{{place.stage, tile}};
    if (const std::optional<MaskedTerms>& terms = state_.maskedTerms();
        terms && !knowsReach() && state_.scheduleOf(terms->maximum).computedAt == place) {
      const Window rows = narrowWindow(state_.stage(terms->maximum), found);
      windows_ = outerWindows;
      return withReach(*terms, rows, bounds_, [&] { return withProducers(place, tile, buildRest); });
    }
    for (const Stage* producer : producers) {
      storages_[producer->name] = {producer->name, narrowWindow(*producer, found)};
    }
    std::vector<Stmt> computations;
    computations.reserve(producers.size());
    for (const Stage* producer : producers) {
      computations.push_back(buildProducer(*producer, windows_.at(producer->name)));
    }
    Stmt body = buildRest();
    for (size_t i = producers.size(); i-- > 0;) {
      const Stage& producer = *producers[i];
      body = makeBlock({computations[i], body});
      if (!folded_.contains(producer.name)) {
        body = allocate(producer.name, producer, windows_.at(producer.name), MemoryScope::Thread, body);
      }
    }
    windows_ = outerWindows;
    return body;
  }

  Stmt buildProducer(const Stage& stage, Window window) {
    const auto folded = folded_.find(stage.name);
    if (folded == folded_.end()) {
      return buildStage(stage, window);
    }
    for (size_t axis = 0; axis < folded->second.axis(); ++axis) {
      if (window[axis].extent != 1) {
        state_.blame<FoldStorageStep>(
            {stage.name},
            fmt::format("one iteration needs more than one index of '{}', which comes before that axis",
                        stage.axes[axis].name));
      }
    }
    return folded->second.refresh(window, bounds_,
                                  [&](const Window& slice) { return buildStage(stage, slice); });
  }

  // Rings last from one task of the outermost host to the next.
  Stmt withRings(const Stage& host, Stmt body) const {
    for (const auto& [name, folded] : folded_) {
      if (rootOf(state_, state_.stage(name)).name == host.name) {
        body = makeAllocate(name, paddedType(state_.stage(name).body->type, folded.ringShape()),
                            MemoryScope::Thread, folded.withTags(body));
      }
    }
    return body;
  }

  // Narrows the stage's window to what this iteration needs, and its readers' on the way. A reader that is
  // computed further in keeps inside the window found here, so it never reads what was not computed.
  Window narrowWindow(const Stage& stage, std::map<std::string, Window>& found) {
    if (!found.contains(stage.name)) {
      std::vector<std::pair<const Stage*, Window>> readers;
      for (const Stage* reader : state_.kernel().readersOf(stage.name)) {
        readers.emplace_back(reader, narrowWindow(*reader, found));
      }
      Window& window = windows_.try_emplace(stage.name, wholeWindow(stage.axes)).first->second;
      window = windowNeeded(stage, readers, window, bounds_);
      if (const auto axis = state_.scheduleOf(stage.name).foldedAxis) {
        const Window whole = wholeWindow(stage.axes);
        std::copy(whole.begin() + static_cast<ptrdiff_t>(*axis) + 1, whole.end(),
                  window.begin() + static_cast<ptrdiff_t>(*axis) + 1);
      }
      found[stage.name] = withReduceAxes(stage, window);
    }
    return found.at(stage.name);
  }

  Stmt buildPoint(const Stage& stage, const Window& point) {
    const std::vector<Axis> axes = stage.allAxes();
    Substitution position;
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      position[axes[axis].name] = point[axis].start;
    }
    Memo memo;
    const Expr value = valueAt(stage.body, position, memo);
    if (stage.scatter) {
      return makeIf(simplify(substitute(stage.scatter->guard, position), bounds_),
                    store(stage, valueAt(stage(stage.scatter->indices), position, memo), value));
    }
    const Expr element = elementOf(stage, storageOf(stage.name), point);
    return store(stage, element,
                 stage.isReduction() ? binary(combinerOf(stage.reducer), element, value) : value);
  }

  // The simplified expression at one point of its stage. Transforms repeat their loads many times over.
  Expr valueAt(const Expr& expr, const Substitution& position, Memo& memo) const {
    if (expr->op == Op::Const) {
      return expr;
    }
    if (const auto known = memo.find(expr); known != memo.end()) {
      return known->second;
    }
    const auto inner = [&](const Expr& arg) { return valueAt(arg, position, memo); };
    Expr value;
    if (expr->isIndex || (isComparison(expr->op) && expr[0]->isIndex && expr[1]->isIndex)) {
      value = simplify(substitute(expr, position), bounds_);
    } else if (expr->op == Op::Load) {
      std::vector<Expr> indices(expr->args.size());
      std::ranges::transform(expr->args, indices.begin(), inner);
      value = locate(storageOf(expr->name), expr->type, std::move(indices));
    } else {
      value = mapArgs(expr, inner);
    }
    return memo[expr] = value;
  }

  Storage storageOf(const std::string& tensor) const {
    const auto found = storages_.find(tensor);
    return found == storages_.end() ? Storage{tensor, {}} : found->second;
  }

  Expr locate(const Storage& storage, DType type, std::vector<Expr> indices) const {
    if (const auto folded = folded_.find(storage.buffer); folded != folded_.end()) {
      return load(storage.buffer, type, folded->second.indicesInRing(indices));
    }
    for (size_t axis = 0; axis < indices.size() && !storage.origin.empty(); ++axis) {
      if (const Expr& start = storage.origin[axis].start; start.asInteger() != 0) {
        indices[axis] = simplify(indices[axis] - start, bounds_);
      }
    }
    return load(storage.buffer, type, std::move(indices));
  }

  Expr elementOf(const Stage& stage, const Storage& storage, const Window& point) const {
    std::vector<Expr> indices(stage.axes.size());
    std::transform(point.begin(), point.begin() + std::ssize(indices), indices.begin(),
                   [](const Span& s) { return s.start; });
    if (storage.buffer == state_.kernel().output().name && indices.size() != outputShape_.size()) {
      indices = unfused(indices, stage.type().shape, outputShape_);
    }
    return simplify(locate(storage, stage.body->type, std::move(indices)), bounds_);
  }

  Stmt store(const Stage& stage, const Expr& element, const Expr& value) {
    if (++statements_ > kMaxStatements) {
      state_.blame<SplitStep>(
          {}, fmt::format("the schedule's uneven tiles need more than {} variants of its statements",
                          kMaxStatements));
    }
    return makeStore(element->name, element->args, value, stage.name.substr(0, stage.name.find('.')));
  }

  const ScheduleState& state_;
  const Shape& outputShape_;
  TileVariants variants_;
  VariableBounds bounds_;
  std::map<std::string, FoldedStorage> folded_;
  std::map<std::string, Storage> storages_;
  std::map<std::string, Window> windows_;
  int statements_ = 0;
};

}  // namespace

Stmt buildLoopNests(const ScheduleState& state, const std::set<std::string>& precomputed,
                    const Shape& outputShape, TileVariants variants) {
  return NestBuilder(state, outputShape, variants).buildRoots(precomputed);
}

}  // namespace hone
