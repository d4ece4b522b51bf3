#include "lower/cpu/prefetch.h"

#include <algorithm>

#include "expr/linear.h"
#include "expr/simplify.h"
#include "expr/symbol.h"
#include "expr/traverse.h"
#include "kernel/kernel.h"
#include "loops/traverse.h"
#include "support/arithmetic.h"
#include "support/bytes.h"

namespace hone {
namespace {

constexpr int64_t kMaxLinesPerStep = 16;

int64_t usualExtent(const LoopRange& loop) {
  const auto typical = loop.limit ? bindSymbols(loop.limit).asInteger() : std::nullopt;
  return std::max<int64_t>(typical.value_or(loop.end == Interval::kUnbounded ? 1 : loop.extent()), 1);
}

// An open axis has a loop over its whole tiles, and beside that its last tile, where the loop's variable is
// defined as their count. If `child` is either, this is the range that covers both.
std::optional<LoopRange> rangeWithLastTile(const Stmt& parent, const Stmt& child) {
  const auto whole = std::ranges::adjacent_find(parent->body, [&](const Stmt& first, const Stmt& second) {
    return (child == first || child == second) && isSerialLoop(first) && first->ranges[0].limit &&
           second->kind == StmtKind::Let && second->name == first->ranges[0].variable &&
           second->body[0]->kind == StmtKind::Let;
  });
  if (parent->kind != StmtKind::Block || whole == parent->body.end()) {
    return std::nullopt;
  }
  LoopRange range = (*whole)->ranges[0];
  range.limit = range.limit + min(whole[1]->body[0]->value, 1);
  return range;
}

struct Inserter {
  const std::string& stage;
  const Buffer& tensor;
  int64_t lines;
  std::vector<LoopRange> enclosing;  // Serial and parallel loops, outermost first.

  Stmt insert(const Stmt& statement, const std::optional<LoopRange>& withLastTile = std::nullopt) {
    const size_t depth = enclosing.size();
    if (withLastTile) {
      enclosing.push_back(*withLastTile);
    } else if (isSerialLoop(statement) || statement->kind == StmtKind::Parallel) {
      enclosing.insert(enclosing.end(), statement->ranges.begin(), statement->ranges.end());
    }
    const std::optional<Linear> address =
        isSerialLoop(statement) ? firstAddress(statement->body[0]) : std::nullopt;
    Stmt result = mapChildren(statement, [&](const Stmt& child) {
      return address ? makeBlock({prefetchesFor(*address), child})
                     : insert(child, rangeWithLastTile(statement, child));
    });
    enclosing.resize(depth);
    return result;
  }

  // The first element that a loop's body reads; nothing if it reads none, or if a loop inside moves on from
  // it. Other loops may lie inside, such as those of a tile that is not unrolled because its size is open.
  std::optional<Linear> firstAddress(const Stmt& body) const {
    VariableBounds atStart;
    Expr first;
    std::vector<std::string> serialLoops;
    forEachStatement(body, [&](const Stmt& inner) {
      if (isSerialLoop(inner)) {
        serialLoops.push_back(inner->ranges[0].variable);
      }
      if (inner->kind == StmtKind::For) {
        atStart.bind(inner->ranges[0].variable, {0, 0});
      } else if (inner->kind == StmtKind::Let) {
        atStart.bind(inner->name, {0, 0});
      }
      for (const Expr& load : inner->stage == stage ? loadsOf(inner->value) : std::vector<Expr>()) {
        first = !first && load->name == tensor.name ? flatIndex(load->args, tensor.type.shape) : first;
      }
    });
    const auto movesOn = [&](const std::string& loop) { return usesVariable(first, loop); };
    return first && first->isIndex && std::ranges::none_of(serialLoops, movesOn)
               ? std::optional(linearize(first, atStart))
               : std::nullopt;
  }

  Stmt prefetchesFor(Linear address) const {
    const auto strideOf = [&](const LoopRange& loop) { return address.strideOf(loop.variable).value_or(-1); };
    const int64_t stride = strideOf(enclosing.back());
    if (lines != 0) {
      return fetch(toExpr(address, {}) + lines * elementsPerLine(), stride);
    }
    // From the inside out come the loops that walk the block, then those that repeat the walk.
    auto loop = enclosing.rbegin();
    int64_t stepsPerPass = 1;
    Expr stepsDone = 0;
    for (; loop != enclosing.rend() && stride > 0 && strideOf(*loop) == stride * stepsPerPass; ++loop) {
      address.add(Term{variable(loop->variable), -stride * stepsPerPass});
      stepsDone = stepsDone + variable(loop->variable) * stepsPerPass;
      stepsPerPass *= usualExtent(*loop);
    }
    // The next block is spread over as many passes as this run really makes.
    Expr passes = 1;
    int64_t usualPasses = 1;
    int64_t fewestPasses = 1;
    for (; loop != enclosing.rend() && strideOf(*loop) == 0; ++loop) {
      stepsDone = stepsDone + variable(loop->variable) * passes * stepsPerPass;
      passes = passes * (loop->limit ? max(loop->limit, 1) : Expr(usualExtent(*loop)));
      usualPasses *= usualExtent(*loop);
      fewestPasses *= loop->limit ? 1 : usualExtent(*loop);
    }
    const Expr next = toExpr(address, {}) + stride * stepsPerPass;
    return usualPasses == 1 ? makeBlock({})
                            : fetch(next + stepsDone * floorDiv(passes + (stride - 1), passes),
                                    ceilDiv(stride, fewestPasses));
  }

  int64_t elementsPerLine() const {
    return static_cast<int64_t>(kCacheLineBytes) / byteSize(tensor.type.dtype);
  }

  Stmt fetch(const Expr& first, int64_t elements) const {
    std::vector<Stmt> prefetches;
    const bool isFew = elements <= kMaxLinesPerStep * elementsPerLine();
    for (int64_t offset = 0; isFew && offset < elements; offset += elementsPerLine()) {
      std::vector<Expr> indices(tensor.type.shape.size(), 0);
      indices.back() = simplify(first + offset);
      prefetches.push_back(makePrefetch(tensor.name, std::move(indices)));
    }
    return makeBlock(std::move(prefetches));
  }
};

}  // namespace

Stmt insertPrefetches(const Stmt& statement, const std::string& stage, const Buffer& tensor, int64_t lines) {
  return Inserter{stage, tensor, lines, {}}.insert(statement);
}

}  // namespace hone
