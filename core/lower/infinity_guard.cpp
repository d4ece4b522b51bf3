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
    return operands[1] == Taint::Shown && operands[2] == Taint::Shown ? Taint::Shown : worst;
  }
  if (worst != Taint::None && (!isFloat(expr->type) || expr->op == Op::Pow)) {
    return Taint::Hidden;
  }
  return std::ranges::count(operands, Taint::Shown) != 0 ? Taint::Shown : worst;
}

bool showsNans(const Kernel& kernel) {
  std::map<std::string, Taint> ofStages;
  for (const Stage& stage : kernel.stages) {
    ofStages[stage.name] =
        stage.precision != Precision::Float32 ? Taint::Shown : taintOf(stage.body, ofStages);
  }
  return ofStages.at(kernel.output().name) == Taint::Shown;
}

// Computes single elements of a kernel from its parameters alone, and stores nothing but running totals.
class PlainElements {
 public:
  PlainElements(const Kernel& kernel, const ScheduleState& state) : kernel_(kernel), state_(state) {}

  // `body` at each point of the axes, which get names of their own.
  Stmt forEachPoint(const std::vector<Axis>& axes,
                    const std::function<Stmt(const std::vector<Expr>&)>& body) {
    const int number = ++names_;
    std::vector<Expr> point;
    point.reserve(axes.size());
    for (const Axis& axis : axes) {
      point.push_back(variable(fmt::format("guard.{}.{}", number, axis.name)));
    }
    Stmt loops = body(point);
    for (size_t axis = axes.size(); axis-- > 0;) {
      loops = makeFor(rangeTo(point[axis]->name, simplify(axes[axis].extent), {}), LoopKind::Serial, loops);
    }
    return loops;
  }

  Stmt withValue(const Expr& expr, const std::function<Stmt(const Expr&)>& use) {
    const Expr value = inlined(expr);
    const std::vector<Expr> reads = loadsOf(value);
    // From the back, so that one in another's index comes first.
    const auto read = std::find_if(reads.rbegin(), reads.rend(), [&](const Expr& each) {
      return kernel_.findStage(each->name) != nullptr;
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
    const Stmt terms = forEachPoint(stage.reduceAxes, [&](const std::vector<Expr>& point) {
      place.insert(place.end(), point.begin(), point.end());
      return withValue(bodyAt(stage, place), [&](const Expr& term) {
        return makeStore(total, binary(combinerOf(stage.reducer), total, term), stage.name);
      });
    });
    const Expr rest = transform(value, [&](const Expr& node) { return node == *read ? total : node; });
    return makeAllocate(total->name, {total->type, {1}}, MemoryScope::Stack,
                        makeBlock({makeStore(total, identityOf(stage.reducer, total->type), stage.name),
                                   makeIf(exists, terms), withValue(rest, use)}));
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
  return plain.forEachPoint(output.axes, [&](const std::vector<Expr>& point) {
    const Expr stored = load(state.kernel().output().name, output.body->type, point);
    return makeIf(showsNans(kernel) ? unary(Op::Not, equal(stored, stored)) : boolean(true),
                  plain.withValue(output(point),
                                  [&](const Expr& value) { return makeStore(stored, value, stored->name); }));
  });
}

}  // namespace

GuardedLoops guardInfinities(const Kernel& kernel, const ScheduleState& state, GuardedLoops loops) {
  const std::optional<WinogradUse>& winograd = state.winograd();
  const std::string transformed =
      winograd ? winogradStageNames(winograd->direct, winograd->convolution).product : "";
  std::set<std::string> watched;
  for (const RoundedRows& rows : state.roundedRows()) {
    if (!rows.largest.empty() && !rows.products.contains(transformed)) {
      watched.insert(rows.largest);
    }
  }
  if (watched.empty()) {
    return loops;
  }
  const Stmt repair = buildRepair(withRoundedWeights(kernel, state.kernel(), state.roundedRows()), state);
  loops.noteReadsOf(repair);
  const Expr met = load(kMet, DType::Bool, {0});
  loops.body = makeAllocate(kMet, {DType::Bool, {1}}, MemoryScope::Shared,
                            makeBlock({makeStore(met, boolean(false), *watched.begin()),
                                       withTests(loops.body, watched), makeIf(met, repair)}));
  return loops;
}

}  // namespace hone
