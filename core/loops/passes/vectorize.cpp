#include <algorithm>
#include <bit>

#include "expr/polynomial.h"
#include "expr/simplify.h"
#include "expr/traverse.h"
#include "loops/passes.h"
#include "loops/traverse.h"

namespace hone {
namespace {

// Widens statements over one piece of a loop, whose variable `bounds` hold to that piece.
struct Widener {
  const LoopRange& piece;
  VariableBounds& bounds;
  Expr mask;  // Set if some lanes may lie past the loop's end.

  int lanes() const { return static_cast<int>(piece.extent()); }

  Expr widen(const Expr& expr) const {
    if (!usesVariable(expr, piece.variable)) {
      return expr;
    }
    if (const Expr stride = expr->isIndex ? strideOf(expr) : Expr()) {
      return ramp(simplify(substitute(expr, {{piece.variable, piece.begin}}), bounds), stride, lanes());
    }
    return mapArgs(expr,
                   [&](const Expr& arg) { return expr->op == Op::Load ? widenIndex(arg) : widen(arg); });
  }

  // Null unless the index is linear in the variable.
  Expr strideOf(const Expr& index) const {
    const Linear linear = linearize(index, bounds);
    if (const auto stride = linear.strideOf(piece.variable)) {
      return *stride;
    }
    const Division parts = divideTerms(linear, {.terms = {{variable(piece.variable), 1}}});
    const Expr stride = toExpr(parts.quotient, bounds);
    return isMadeOfSymbols(stride) && parts.remainder.strideOf(piece.variable) == 0 ? stride : Expr();
  }

  // A row that data chooses, as in `table[ids[i] * 384 + k]`, is still a run of neighbours.
  Expr widenIndex(const Expr& index) const {
    for (size_t side = 0; side < 2 && index->op == Op::Add && !index->isIndex; ++side) {
      if (!usesVariable(index[side], piece.variable)) {
        if (const Expr run = widenIndex(index[1 - side]); run->op == Op::Ramp) {
          return ramp(index[side] + run[0], run[1], lanes());
        }
      }
    }
    return widen(index);
  }

  // Null if the lanes would take different branches.
  Stmt widen(const Stmt& statement) const {
    if (statement->kind == StmtKind::Store) {
      StmtNode store = *statement;
      store.indices = {broadcast(widenIndex(store.indices[0]), lanes())};
      store.value = broadcast(widen(store.value), lanes());
      const Stmt widened = std::make_shared<const StmtNode>(std::move(store));
      return mask ? makeIf(mask, widened) : widened;
    }
    bool diverges = statement->kind == StmtKind::If && usesVariable(statement->value, piece.variable);
    const Stmt widened = mapChildren(statement, [&](const Stmt& child) {
      const Stmt result = widen(child);
      diverges |= result == nullptr;
      return result ? result : child;
    });
    return diverges ? nullptr : widened;
  }
};

// A loop that ends at run time, within a few vectors: each is masked, and skipped if it is all past the end.
Stmt vectorizeWithMasks(const LoopRange& range, const Stmt& body, VariableBounds& bounds, int64_t widest) {
  std::vector<Stmt> pieces;
  for (LoopRange piece{range.variable, range.begin, range.begin}; piece.end < range.end;) {
    piece.begin = piece.end;
    piece.end += std::min(widest, static_cast<int64_t>(std::bit_ceil<uint64_t>(range.end - piece.begin)));
    const Expr isReached = simplify(less(piece.begin, range.limit), bounds);
    const VariableBounds::Scope scope(bounds);
    bounds.bind(piece.variable, piece.interval());
    Widener widener{piece, bounds};
    if (const int lanes = widener.lanes(); lanes > 1) {
      // As wide as a float, so that the mask is one register.
      widener.mask = less(cast(DType::Int32, ramp(piece.begin, 1, lanes)), cast(DType::Int32, range.limit));
    }
    const Stmt widened = widener.widen(simplify(body, bounds));
    if (widened == nullptr) {
      return makeFor(range, LoopKind::Serial, body);
    }
    pieces.push_back(makeIf(isReached, widened));
  }
  return makeBlock(std::move(pieces));
}

Stmt vectorize(const Stmt& statement, VariableBounds& bounds, int64_t widest) {
  if (statement->kind != StmtKind::For || statement->loopKind != LoopKind::Vectorized) {
    return mapChildren(statement, bounds,
                       [&](const Stmt& child) { return vectorize(child, bounds, widest); });
  }
  const LoopRange& range = statement->ranges[0];
  if (range.limit) {
    return vectorizeWithMasks(range, statement->body[0], bounds, widest);
  }
  std::vector<Stmt> pieces;
  for (LoopRange piece{range.variable, range.begin, range.begin}; piece.end < range.end;) {
    piece.begin = piece.end;
    piece.end += std::min(widest, range.end - piece.begin);
    const VariableBounds::Scope scope(bounds);
    bounds.bind(piece.variable, piece.interval());
    const Stmt body = simplify(statement->body[0], bounds);
    const Stmt widened = Widener{piece, bounds}.widen(body);
    pieces.push_back(widened ? widened : makeFor(piece, LoopKind::Serial, body));
  }
  return makeBlock(std::move(pieces));
}

}  // namespace

LoopProgram vectorizeLoops(const LoopProgram& program, const Target& target) {
  VariableBounds bounds;
  // LLVM cuts a vector of a wider type into several registers.
  return program.withBody(vectorize(program.body, bounds, target.lanes(DType::Float32)));
}

}  // namespace hone
