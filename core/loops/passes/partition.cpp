#include <algorithm>
#include <numeric>
#include <set>

#include "expr/linear.h"
#include "expr/traverse.h"
#include "loops/passes.h"
#include "loops/passes/steady_state.h"
#include "loops/traverse.h"
#include "support/arithmetic.h"

namespace hone {
namespace {

// In operations. Compile time grows with code, and past this only small borders keep their tests.
constexpr int64_t kGrowthAllowed = 600;
// With symbols, each copy holds the variants for the last tiles too.
constexpr int64_t kGrowthWithSymbols = 2000;

// What is done only for some data, such as outliers, is seldom run and not worth copies.
bool dependsOnData(const Stmt& statement) {
  return statement->kind == StmtKind::If && anyNode(statement->value, [](const Expr& part) {
           return part->op == Op::Load && isFloat(part->type);
         });
}

struct Piece {
  LoopRange range;
  Stmt body;
};

class Partitioner {
 public:
  explicit Partitioner(const LoopProgram& program)
      : bounds_(boundsAround(program.buffers)),
        hasSymbols_(!program.symbols.empty()),
        growthLeft_(hasSymbols_ ? kGrowthWithSymbols : kGrowthAllowed) {}

  Stmt partition(const Stmt& statement) {
    // On a GPU a test costs little, and copies of a loop cost registers.
    if (statement->kind == StmtKind::Launch || dependsOnData(statement)) {
      return statement;
    }
    if (statement->kind == StmtKind::Parallel) {
      return mapChildren(statement, bounds_,
                         [&](const Stmt& body) { return branch(statement->ranges, body); });
    }
    if (statement->kind != StmtKind::For || statement->loopKind != LoopKind::Serial) {
      return mapChildren(statement, bounds_, [&](const Stmt& child) { return partition(child); });
    }
    const LoopRange& range = statement->ranges[0];
    const VariableBounds::Scope scope(bounds_);
    bindRange(range, bounds_);
    std::vector<Stmt> loops;
    for (Piece& piece : cut(range, statement->body[0], [&](const Stmt& body) { return partition(body); })) {
      loops.push_back(piece.range.extent() == 1 && !piece.range.limit
                          ? piece.body
                          : makeFor(piece.range, LoopKind::Serial, piece.body));
    }
    return makeBlock(std::move(loops));
  }

 private:
  // A parallel statement must stay whole, so its pieces become branches inside it.
  Stmt branch(std::span<const LoopRange> ranges, const Stmt& body) {
    if (ranges.empty()) {
      return partition(body);
    }
    const auto pieces =
        cut(ranges[0], body, [&](const Stmt& inner) { return branch(ranges.subspan(1), inner); });
    Stmt chain = pieces.back().body;
    for (auto piece = pieces.rbegin() + 1; piece != pieces.rend(); ++piece) {
      chain = makeIf(less(variable(ranges[0].variable), piece->range.end), piece->body, chain);
    }
    return chain;
  }

  std::vector<Piece> cut(const LoopRange& range, const Stmt& body, const StmtFunction& continueInside) {
    std::set<int64_t> cuts{range.end};
    if (!range.limit) {
      findCuts(body, range, cuts);
    }
    std::vector<Piece> pieces{{range, body}};
    if (cuts.size() > 1) {
      std::vector<Piece> trial;
      int64_t growth = -codeSize(body);
      int64_t begin = range.begin;
      for (int64_t end : cuts) {
        Piece piece{{range.variable, std::exchange(begin, end), end}, body};
        trial.push_back(within(piece, [&](const Stmt& inner) { return simplify(inner, bounds_); }));
        growth += codeSize(trial.back().body);
      }
      if (growth <= growthLeft_) {
        growthLeft_ -= std::max<int64_t>(growth, 0);
        pieces = std::move(trial);
      }
    }
    // The longest piece has the first call on the growth that is left.
    std::vector<size_t> order(pieces.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](size_t i) { return std::pair(-pieces[i].range.extent(), i); });
    for (size_t i : order) {
      pieces[i] = within(pieces[i], [&](const Stmt& inner) {
        return hasSymbols_ ? separateBorders(range, inner, continueInside) : continueInside(inner);
      });
    }
    return pieces;
  }

  // One branch an iteration takes the place of the tests inside, except at the borders.
  Stmt separateBorders(const LoopRange& range, const Stmt& body, const StmtFunction& continueInside) {
    const Expr isSteady = steadyStateOf(range, body, bounds_);
    if (isSteady.asInteger() || codeSize(body) > growthLeft_) {
      return continueInside(body);
    }
    growthLeft_ -= codeSize(body);
    return mapChildren(makeIf(isSteady, body, body), bounds_,
                       [&](const Stmt& side) { return continueInside(simplify(side, bounds_)); });
  }

  Piece within(const Piece& piece, const StmtFunction& function) {
    const VariableBounds::Scope scope(bounds_);
    bounds_.narrow(piece.range.variable, piece.range.limit ? Interval{} : piece.range.interval());
    return {piece.range, function(piece.body)};
  }

  void findCuts(const Stmt& statement, const LoopRange& range, std::set<int64_t>& cuts) {
    if (dependsOnData(statement)) {
      return;
    }
    if (statement->value) {
      forEachNode(statement->value, [&](const Expr& node) {
        if ((node->op == Op::Lt || node->op == Op::Le) && node[0]->isIndex && node[1]->isIndex) {
          addCuts(node, range, cuts);
        }
      });
    }
    mapChildren(statement, bounds_, [&](const Stmt& child) {
      findCuts(child, range, cuts);
      return child;
    });
  }

  // The test is `stride * variable + rest < 0`. It has a fixed answer before one cut and after the other.
  void addCuts(const Expr& test, const LoopRange& range, std::set<int64_t>& cuts) const {
    Linear rest = linearize(test[0], bounds_).add(linearize(test[1], bounds_), -1);
    rest.constant -= test->op == Op::Le ? 1 : 0;
    const int64_t stride = rest.strideOf(range.variable).value_or(0);
    if (stride == 0) {
      return;
    }
    const Interval others = boundsOf(rest.add(Term{variable(range.variable), -stride}), bounds_);
    if (others.low == -Interval::kUnbounded || others.high == Interval::kUnbounded) {
      return;
    }
    for (int64_t extreme : {others.low, others.high}) {
      const int64_t cut = stride > 0 ? ceilDiv(-extreme, stride) : floorDiv(-extreme, stride) + 1;
      if (cut > range.begin && cut < range.end) {
        cuts.insert(cut);
      }
    }
  }

  VariableBounds bounds_;
  bool hasSymbols_;
  int64_t growthLeft_;
};

}  // namespace

LoopProgram partitionLoops(const LoopProgram& program, const Target& /*target*/) {
  return program.withBody(Partitioner(program).partition(program.body));
}

}  // namespace hone
