#include "loops/traverse.h"

#include <algorithm>
#include <utility>

#include "expr/traverse.h"
#include "support/arithmetic.h"

namespace hone {
namespace {

constexpr int64_t kTypicalLanes = 8;
constexpr int64_t kHugeCode = int64_t{1} << 24;
constexpr int64_t kTranscendentalSize = 16;

Stmt rebuild(StmtNode node) {
  switch (node.kind) {
    case StmtKind::Block:
      return makeBlock(std::move(node.body));
    case StmtKind::If:
      return makeIf(node.value, node.body[0], node.body[1]);
    default:
      return !node.body.empty() && isEmpty(node.body[0]) ? node.body[0]
                                                         : std::make_shared<const StmtNode>(std::move(node));
  }
}

Stmt withChildren(const Stmt& statement, std::vector<Stmt> children) {
  if (children == statement->body) {
    return statement;
  }
  StmtNode node = *statement;
  node.body = std::move(children);
  return rebuild(std::move(node));
}

int64_t operationCount(const Expr& expr) {
  if (expr->isIndex || expr->op == Op::Const) {
    return 0;
  }
  // Such a select picks among alternatives by an unrolled index, and each copy keeps only one.
  if (expr->op == Op::Select && expr[0]->op == Op::Eq && expr[0][0]->isIndex) {
    return std::max(operationCount(expr[1]), operationCount(expr[2]));
  }
  int64_t count = isTranscendental(expr->op) ? kTranscendentalSize : 1;
  for (const Expr& arg : expr->args) {
    count += operationCount(arg);
  }
  return count;
}

}  // namespace

Stmt mapChildren(const Stmt& statement, const StmtFunction& function) {
  std::vector<Stmt> children;
  children.reserve(statement->body.size());
  for (const Stmt& child : statement->body) {
    children.push_back(function(child));
  }
  return withChildren(statement, std::move(children));
}

Stmt mapChildren(const Stmt& statement, VariableBounds& bounds, const StmtFunction& function) {
  bool isFirst = true;
  return mapChildren(statement, [&](const Stmt& child) {
    const VariableBounds::Scope scope(bounds);
    for (const LoopRange& range : statement->ranges) {
      bindRange(range, bounds);
    }
    if (statement->kind == StmtKind::Let) {
      bounds.bind(statement->name, boundsOf(statement->value, bounds));
    } else if (statement->kind == StmtKind::If) {
      bounds.assume(statement->value, std::exchange(isFirst, false));
    }
    return function(child);
  });
}

VariableBounds boundsAround(const std::vector<Buffer>& buffers) {
  VariableBounds bounds;
  for (const Buffer& buffer : buffers) {
    for (const Expr& dimension : buffer.type.shape) {
      bounds.assumeAtMost(0, dimension);
    }
  }
  return bounds;
}

Stmt mapExprs(const Stmt& statement, const std::function<Expr(const Expr&)>& function) {
  if (!statement->value && statement->indices.empty() &&
      std::ranges::none_of(statement->ranges, [](const LoopRange& range) { return bool(range.limit); })) {
    return statement;
  }
  StmtNode node = *statement;
  for (Expr& index : node.indices) {
    index = function(index);
  }
  for (LoopRange& range : node.ranges) {
    range.limit = range.limit ? function(range.limit) : range.limit;
  }
  node.value = node.value ? function(node.value) : node.value;
  return rebuild(std::move(node));
}

Stmt substituteIn(const Stmt& statement, const Substitution& values) {
  return mapChildren(mapExprs(statement, [&](const Expr& expr) { return substitute(expr, values); }),
                     [&](const Stmt& child) { return substituteIn(child, values); });
}

bool isSerialLoop(const Stmt& statement) {
  return statement->kind == StmtKind::For && statement->loopKind == LoopKind::Serial;
}

void forEachStatement(const Stmt& statement, const std::function<void(const Stmt&)>& visit) {
  visit(statement);
  for (const Stmt& child : statement->body) {
    forEachStatement(child, visit);
  }
}

int64_t codeSize(const Stmt& statement) {
  int64_t size = statement->kind == StmtKind::Store ? 1 + operationCount(statement->value) : 0;
  for (const Stmt& child : statement->body) {
    size += codeSize(child);
  }
  if (statement->kind == StmtKind::For &&
      (statement->loopKind == LoopKind::Unrolled || statement->loopKind == LoopKind::Vectorized)) {
    const int64_t extent = std::min(statement->ranges[0].extent(), kHugeCode);
    size *= statement->loopKind == LoopKind::Unrolled ? extent : ceilDiv(extent, kTypicalLanes);
  }
  return std::min(size, kHugeCode);
}

}  // namespace hone
