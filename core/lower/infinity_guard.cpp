#include "lower/infinity_guard.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "expr/simplify.h"
#include "loops/traverse.h"
#include "schedule/steps/narrow.h"

namespace hone {
namespace {

constexpr uint32_t kInfinity = 0x7f800000;
constexpr const char* kMet = "guard.met_infinity";
constexpr const char* kDepends = "guard.depends_on_it";
constexpr int64_t kMaxInlinedNodes = 50000;

// What the statement stores of the rows' largest magnitudes, as tests of those.
Stmt testsFor(const Stmt& statement, const std::set<std::string>& watched) {
  if (statement->kind == StmtKind::Store) {
    return !watched.contains(statement->name)
               ? makeBlock({})
               : makeIf(equal(load(statement->name, DType::UInt32, statement->indices), kInfinity),
                        makeStore(kMet, {0}, boolean(true), statement->stage));
  }
  const Stmt inner = mapChildren(statement, [&](const Stmt& child) { return testsFor(child, watched); });
  return statement->kind == StmtKind::For && !isEmpty(inner)
             ? makeFor(inner->ranges[0], LoopKind::Serial, inner->body[0])
             : inner;
}

Stmt withTests(const Stmt& statement, const std::set<std::string>& watched) {
  if (statement->kind == StmtKind::Store ||
      (statement->kind == StmtKind::For && statement->loopKind == LoopKind::Vectorized)) {
    const Stmt tests = testsFor(statement, watched);
    return isEmpty(tests) ? statement : makeBlock({statement, tests});
  }
  return mapChildren(statement, [&](const Stmt& child) { return withTests(child, watched); });
}

// How a value follows from sums that are NaN. A comparison, for one, hides that they were.
enum class Taint : uint8_t { None, Shown, Hidden };

Taint taintOf(const Expr& expr, const std::map<std::string, Taint>& ofStages) {
  std::vector<Taint> operands(expr->args.size());
  std::ranges::transform(expr->args, operands.begin(),
                         [&](const Expr& arg) { return taintOf(arg, ofStages); });
  const Taint worst = operands.empty() ? Taint::None : std::ranges::max(operands);
  if (expr->op == Op::Load) {
    const auto own = ofStages.find(expr->name);
    return worst != Taint::None ? Taint::Hidden : own != ofStages.end() ? own->second : Taint::None;
  }
  if (expr->op == Op::Select) {
    // A comparison with a NaN is false.
    const bool takesSecond =
        isComparison(expr[0]->op) && std::ranges::any_of(expr[0]->args, [&](const Expr& side) {
          return taintOf(side, ofStages) == Taint::Shown;
        });
    return (takesSecond || operands[1] == Taint::Shown) && operands[2] == Taint::Shown ? Taint::Shown : worst;
  }
  if (worst != Taint::None && (!isFloat(expr->type) || expr->op == Op::Pow)) {
    return Taint::Hidden;
  }
  return std::ranges::count(operands, Taint::Shown) != 0 ? Taint::Shown : worst;
}

// The results that an infinity may have spoiled. The rest must stay as they are, or one batch item would
// change another.
enum class Spoiled : uint8_t {
  Nans,
  Dependents,  // Those that read a rounded sum whose plain value is not finite.
  All,         // One rounded sum reads another, which spreads NaNs further than plain ones do.
};

Spoiled spoiledResultsOf(const Kernel& kernel) {
  std::map<std::string, Taint> ofStages;
  bool isChained = false;
  for (const Stage& stage : kernel.stages) {
    const Taint own = stage.precision != Precision::Float32 ? Taint::Shown : Taint::None;
    const Taint read = taintOf(stage.body, ofStages);
    isChained |= own != Taint::None && read != Taint::None;
    ofStages[stage.name] = std::max(own, read);
  }
  if (ofStages.at(kernel.output().name) == Taint::Shown) {
    return Spoiled::Nans;
  }
  return isChained ? Spoiled::All : Spoiled::Dependents;
}

// Computes single elements of a kernel from its parameters alone, and stores nothing but running totals.
class PlainElements {
 public:
  PlainElements(const Kernel& kernel, const ScheduleState& state) : kernel_(kernel), state_(state) {}

  // Variables of their own for the axes.
  std::vector<Expr> pointOf(const std::vector<Axis>& axes) {
    const int number = ++names_;
    std::vector<Expr> point(axes.size());
    std::ranges::transform(axes, point.begin(), [&](const Axis& axis) {
      return variable(fmt::format("guard.{}.{}", number, axis.name));
    });
    return point;
  }

  static Stmt forEach(const std::vector<Expr>& point, const std::vector<Axis>& axes, Stmt body) {
    for (size_t axis = axes.size(); axis-- > 0;) {
      body = makeFor(rangeTo(point[axis]->name, simplify(axes[axis].extent), {}), LoopKind::Serial, body);
    }
    return body;
  }

  // The reductions that use one of the variables `later` are left in the value.
  Stmt withValue(const Expr& expr, const std::function<Stmt(const Expr&)>& use,
                 const std::vector<Expr>& later = {}) {
    const Expr value = inlined(expr);
    const std::vector<Expr> reads = loadsOf(value);
    // From the back, so that one in another's index comes first.
    const auto read = std::find_if(reads.rbegin(), reads.rend(), [&](const Expr& each) {
      return kernel_.findStage(each->name) != nullptr &&
             std::ranges::none_of(later, [&](const Expr& index) { return usesVariable(each, index->name); });
    });
    if (read == reads.rend()) {
      return use(value);
    }
    const Stage& stage = *kernel_.findStage((*read)->name);
    const Expr total = load(fmt::format("guard.{}.{}", ++names_, stage.name), stage.body->type, {0});
    // A select may keep the load from being made, so its indices may lie outside.
    std::vector<Expr> place = (*read)->args;
    Expr exists = boolean(true);
    for (size_t axis = 0; axis < place.size(); ++axis) {
      exists = both(exists, both(lessEqual(0, place[axis]), less(place[axis], stage.axes[axis].extent)));
    }
    const std::vector<Expr> point = pointOf(stage.reduceAxes);
    place.insert(place.end(), point.begin(), point.end());
    const auto accumulate = [&](const Expr& term) {
      return makeStore(total, binary(combinerOf(stage.reducer), total, term), stage.name);
    };
    // What all the terms share, such as a softmax's maximum, comes before them.
    const Stmt terms = withValue(
        bodyAt(stage, place),
        [&](const Expr& term) { return forEach(point, stage.reduceAxes, withValue(term, accumulate)); },
        point);
    const Expr rest = transform(value, [&](const Expr& node) { return node == *read ? total : node; });
    const Stmt note =
        stage.precision == Precision::Float32
            ? makeBlock({})
            : makeIf(unary(Op::Not, isFinite(total)), makeStore(kDepends, {0}, boolean(true), stage.name));
    return makeAllocate(total->name, {total->type, {1}}, MemoryScope::Stack,
                        makeBlock({makeStore(total, identityOf(stage.reducer, total->type), stage.name),
                                   makeIf(exists, terms), note, withValue(rest, use, later)}));
  }

 private:
  Expr inlined(Expr expr) const {
    for (const Stage& stage : std::views::reverse(kernel_.stages)) {
      if (!stage.isReduction()) {
        expr = replaceLoads(expr, stage.name, [&](const Expr& read) { return bodyAt(stage, read->args); });
      }
      if (nodeCount(expr) > kMaxInlinedNodes) {
        state_.blame<NarrowStep>({}, "the kernel's formulas are too large to compute again for an infinity");
      }
    }
    return expr;
  }

  const Kernel& kernel_;
  const ScheduleState& state_;
  int names_ = 0;
};

Stmt buildRepair(const Kernel& kernel, const ScheduleState& state) {
  const Stage& output = kernel.output();
  if (output.scatter) {
    state.blame<NarrowStep>({}, "a kernel that scatters its output cannot be narrowed");
  }
  PlainElements plain(kernel, state);
  const std::vector<Expr> point = plain.pointOf(output.axes);
  const Expr stored = load(state.kernel().output().name, output.body->type, point);
  const Spoiled spoiled = spoiledResultsOf(kernel);
  const Expr depends = load(kDepends, DType::Bool, {0});
  const Stmt again = plain.withValue(output(point), [&](const Expr& value) {
    return makeIf(depends, makeStore(stored, value, stored->name));
  });
  return PlainElements::forEach(
      point, output.axes,
      makeIf(
          spoiled == Spoiled::Nans ? unary(Op::Not, equal(stored, stored)) : boolean(true),
          makeAllocate(kDepends, {DType::Bool, {1}}, MemoryScope::Stack,
                       makeBlock({makeStore(depends, boolean(spoiled != Spoiled::Dependents), stored->name),
                                  again}))));
}

}  // namespace

GuardedLoops guardInfinities(const Kernel& kernel, const ScheduleState& state, GuardedLoops loops) {
  const std::optional<WinogradUse>& winograd = state.winograd();
  const std::string transformed =
      winograd ? winogradStageNames(winograd->direct, winograd->convolution).product : "";
  std::set<std::string> watched;
  for (const auto& [largest, sum] : state.narrowing().watched) {
    if (sum != transformed) {
      watched.insert(largest);
    }
  }
  if (watched.empty()) {
    return loops;
  }
  const Stmt repair = buildRepair(withRoundedWeights(kernel, state.kernel(), state.narrowing().rows), state);
  loops.noteReadsOf(repair);
  const Expr met = load(kMet, DType::Bool, {0});
  loops.body = makeAllocate(kMet, {DType::Bool, {1}}, MemoryScope::Shared,
                            makeBlock({makeStore(met, boolean(false), *watched.begin()),
                                       withTests(loops.body, watched), makeIf(met, repair)}));
  return loops;
}

}  // namespace hone
