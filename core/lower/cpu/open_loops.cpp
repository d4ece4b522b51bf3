#include "lower/cpu/open_loops.h"

#include <algorithm>

#include "expr/prove.h"
#include "expr/simplify.h"
#include "expr/symbol.h"

namespace hone {
namespace {

constexpr int64_t kWideVector = 16;
// In unrolled rows. Every smaller size is a piece too.
constexpr int64_t kLargestPiece = 4;
constexpr int64_t kLargestUnrolledTile = 64;
constexpr int64_t kLargestIdleRoom = 1024;

using PartBuilder = std::function<Stmt(const Span&)>;

class OpenLoopBuilder {
 public:
  OpenLoopBuilder(const OpenLoop& open, const Span& span, VariableBounds& bounds,
                  const PartBuilder& buildBody)
      : open_(open),
        span_(span),
        step_(open.loop.step),
        counter_(variable(open.variable)),
        bounds_(bounds),
        buildBody_(buildBody) {}

  Stmt build() {
    if (step_ == 1) {
      return repeat(span_.extent, [&] { return part(fixedSpan(span_.start + counter_, 1)); });
    }
    if (!open_.isShared && provesAtMost(span_.extent, step_ - 1, bounds_)) {
      // The proof is not made again, so the intervals must say as much.
      return boundsOf(span_.extent, bounds_).high < step_
                 ? buildBody_(span_)
                 : let(
                       ".size", max(span_.extent, 0), {0, step_ - 1},
                       [&](const Expr& size) {
                         const VariableBounds::Scope scope(bounds_);
                         bounds_.assumeAtMost(size, max(span_.extent, 0));
                         return buildBody_({span_.start, size, span_.room});
                       });
    }
    const Expr start = span_.start + counter_ * step_;
    const Expr length = simplify(max(span_.extent, 0), bounds_);
    if (open_.variants == TileVariants::None) {
      return repeat(floorDiv(length + (step_ - 1), step_), [&] {
        return let(".size", min(length - counter_ * step_, step_), {1, step_},
                   [&](const Expr& size) { return part({start, size, roomFor(step_)}); });
      });
    }
    const Expr wholeSteps = simplify(floorDiv(length, step_), bounds_);
    const Stmt whole = repeat(wholeSteps, [&] { return part(fixedSpan(start, step_)); });
    const auto last = [&] {
      return ifAny(".rest", floorMod(length, step_), step_,
                   [&](const Expr& rest) { return tail(start, rest); });
    };
    if (open_.isShared) {
      return makeBlock({whole, makeIf(simplify(equal(counter_, wholeSteps), bounds_), last())});
    }
    const VariableBounds::Scope scope(bounds_);
    bounds_.bind(open_.variable, {0, boundsOf(wholeSteps, bounds_).high});
    return makeBlock({whole, makeLet(open_.variable, wholeSteps, last())});
  }

 private:
  // A tile far larger than the usual axis should not take its whole size in scratch.
  Expr roomFor(int64_t size) const {
    const bool isIdle = size > std::max(kLargestIdleRoom, typicalExtent(span_.room));
    return isIdle || span_.room.asInteger() ? simplify(min(span_.room, size)) : Expr(size);
  }

  // What follows from the arithmetic is also stated, which keeps the proofs about windows short.
  Stmt part(const Span& inside) {
    const VariableBounds::Scope scope(bounds_);
    bounds_.assumeAtMost(inside.start + inside.extent, span_.start + span_.extent);
    bounds_.assumeAtMost(inside.start + inside.extent, open_.axisExtent);
    return buildBody_(inside);
  }

  Stmt repeat(const Expr& count, const std::function<Stmt()>& buildBody) {
    if (open_.isShared) {
      return when(less(counter_, count), buildBody);
    }
    const LoopKind kind = open_.loop.kind == LoopKind::Vectorized ? LoopKind::Vectorized : LoopKind::Serial;
    return loop(open_.variable, count, kind, buildBody);
  }

  Stmt loop(const std::string& name, const Expr& count, LoopKind kind,
            const std::function<Stmt()>& buildBody) {
    const LoopRange range = rangeTo(name, simplify(count, bounds_), bounds_);
    if (range.extent() <= 0) {
      return makeBlock({});
    }
    const VariableBounds::Scope scope(bounds_);
    bindRange(range, bounds_);
    return makeFor(range, kind, buildBody());
  }

  Stmt when(const Expr& test, const std::function<Stmt()>& buildBody) {
    const Expr condition = simplify(test, bounds_);
    if (condition.asInteger() == 0) {
      return makeBlock({});
    }
    const VariableBounds::Scope scope(bounds_);
    bounds_.assume(condition, true);
    return makeIf(condition, buildBody());
  }

  Stmt let(const char* suffix, const Expr& value, Interval range,
           const std::function<Stmt(const Expr&)>& buildBody) {
    const std::string name = open_.variable + suffix;
    const Expr simplified = simplify(value, bounds_);
    const VariableBounds::Scope scope(bounds_);
    bounds_.bind(name, range);
    return makeLet(name, simplified, buildBody(variable(name)));
  }

  // Names a remainder, which is below `divisor`, and goes on unless it is 0.
  Stmt ifAny(const char* suffix, const Expr& remainder, int64_t divisor,
             const std::function<Stmt(const Expr&)>& buildBody) {
    if (simplify(remainder, bounds_) == 0) {
      return makeBlock({});
    }
    return let(suffix, remainder, {0, divisor - 1},
               [&](const Expr& rest) { return when(lessEqual(1, rest), [&] { return buildBody(rest); }); });
  }

  Stmt pieces(const Expr& start, const Expr& rest, int64_t size) {
    const std::string name = open_.variable + ".piece";
    return loop(name, floorDiv(rest, size), LoopKind::Serial,
                [&] { return part(fixedSpan(start + variable(name) * size, size)); });
  }

  Stmt tail(const Expr& start, const Expr& rest) {
    if (step_ == 2) {
      return part(fixedSpan(start, 1));
    }
    if (open_.variants == TileVariants::Whole) {
      return part({start, rest, step_});
    }
    if (open_.next.step > 1 || open_.next.kind == LoopKind::Vectorized) {
      const bool isWide = step_ > kWideVector && step_ % kWideVector == 0;
      const int64_t unit = open_.next.step > 1 ? open_.next.step : isWide ? kWideVector : kNarrowVector;
      if (unit >= step_) {
        return part({start, rest, step_});
      }
      return makeBlock(
          {pieces(start, rest, unit), ifAny(".lanes", floorMod(rest, unit), unit, [&](const Expr& lanes) {
             return part({start + floorDiv(rest, unit) * unit, lanes, unit});
           })});
    }
    // Each piece is a pass over the operand that rows share, so the last is not cut further.
    const int64_t size = std::min(step_ - 1, kLargestPiece);
    std::vector<Stmt> variants{pieces(start, rest, size)};
    for (int64_t last = size - 1; last > 0; --last) {
      const Expr left = floorMod(rest, size);
      variants.push_back(when(both(lessEqual(last, left), lessEqual(left, last)),
                              [&] { return part(fixedSpan(start + floorDiv(rest, size) * size, last)); }));
    }
    return makeBlock(std::move(variants));
  }

  const OpenLoop& open_;
  const Span& span_;
  int64_t step_;
  Expr counter_;
  VariableBounds& bounds_;
  const PartBuilder& buildBody_;
};

bool walksWholeAxis(const ScheduleState& state, const Stage& stage, const Expr& extent, LoopKind kind) {
  const std::vector<Axis> axes = stage.allAxes();
  return std::ranges::any_of(state.scheduleOf(stage.name).loops, [&](const Loop& loop) {
    return loop.kind == kind && loop.name == axes[loop.axis].name && axes[loop.axis].extent == extent;
  });
}

}  // namespace

Stmt buildOpenLoop(const OpenLoop& open, const Span& span, VariableBounds& bounds,
                   const PartBuilder& buildBody) {
  if (open.loop.kind != LoopKind::Vectorized || boundsOf(span.extent, bounds).high <= kWideVector) {
    return OpenLoopBuilder(open, span, bounds, buildBody).build();
  }
  // Vector code needs a bound on its lanes, so a longer run goes by whole vectors first.
  const OpenLoop vectors{open.variable + ".vector", {.step = kWideVector},
                         open.axisExtent,           false,
                         TileVariants::Whole,       open.loop};
  return buildOpenLoop(vectors, span, bounds,
                       [&](const Span& lanes) { return buildOpenLoop(open, lanes, bounds, buildBody); });
}

TileVariants tileVariantsWanted(const ScheduleState& state, const Stage& stage, size_t position) {
  const StageSchedule& schedule = state.scheduleOf(stage.name);
  const Loop& loop = schedule.loops[position];
  const size_t next = schedule.nextOnAxis(position);
  if (next == schedule.loops.size()) {
    return TileVariants::None;
  }
  const Expr extent = stage.allAxes()[loop.axis].extent;
  const auto someProducerHas = [&](LoopKind kind) {
    return loop.step <= kLargestUnrolledTile &&
           std::ranges::any_of(state.kernel().stages, [&](const Stage& producer) {
             const std::optional<Attachment>& place = state.scheduleOf(producer.name).computedAt;
             return place && place->stage == stage.name && schedule.positionOf(place->loop) >= position &&
                    schedule.positionOf(place->loop) < next && walksWholeAxis(state, producer, extent, kind);
           });
  };
  if (schedule.loops[next].kind != LoopKind::Serial || someProducerHas(LoopKind::Unrolled)) {
    return TileVariants::All;
  }
  // Masks are slow, so only the last tile should have them.
  return someProducerHas(LoopKind::Vectorized) ? TileVariants::Whole : TileVariants::None;
}

}  // namespace hone
