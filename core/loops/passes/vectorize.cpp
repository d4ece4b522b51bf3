#include <bit>

#include "expr/linear.h"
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

  int lanes() const { return static_cast<int>(piece.extent()); }

  Expr widen(const Expr& expr) const {
    if (!usesVariable(expr, piece.variable)) {
      return expr;
    }
    if (expr->isIndex) {
      if (const auto stride = linearize(expr, bounds).strideOf(piece.variable)) {
        return ramp(simplify(substitute(expr, {{piece.variable, piece.begin}}), bounds), *stride, lanes());
      }
    }
    return mapArgs(expr, [&](const Expr& arg) { return widen(arg); });
  }

  // Null if the lanes would take different branches.
  Stmt widen(const Stmt& statement) const {
    if (statement->kind == StmtKind::Store) {
      return mapExprs(statement, [&](const Expr& expr) { return broadcast(widen(expr), lanes()); });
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

Stmt vectorize(const Stmt& statement, VariableBounds& bounds, int vectorBytes) {
  if (statement->kind != StmtKind::For || statement->loopKind != LoopKind::Vectorized) {
    return mapChildren(statement, bounds,
                       [&](const Stmt& child) { return vectorize(child, bounds, vectorBytes); });
  }
  // Narrower types still use as many lanes as floats do: they are mostly computed from, or into, floats.
  const int64_t widest = vectorBytes / byteSize(DType::Float32);
  const LoopRange& range = statement->ranges[0];
  std::vector<Stmt> pieces;
  for (LoopRange piece{range.variable, range.begin, range.begin}; piece.end < range.end;) {
    piece.begin = piece.end;
    piece.end += std::min(widest, static_cast<int64_t>(std::bit_floor<uint64_t>(range.end - piece.begin)));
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
  return {program.buffers, vectorize(program.body, bounds, target.vectorBytes)};
}

}  // namespace hone
