#include "loops/loops.h"

#include <algorithm>

namespace hone {
namespace {

Stmt make(StmtNode node) { return std::make_shared<const StmtNode>(std::move(node)); }

}  // namespace

Expr isFirstTask() { return variable("@first"); }

Expr blockNumber() { return variable("@block"); }

Expr threadNumber() { return variable("@thread"); }

LoopRange rangeTo(std::string variable, const Expr& end, const VariableBounds& bounds) {
  const Interval range = boundsOf(end, bounds);
  return {std::move(variable), 0, range.high, range.isPoint() ? Expr() : end};
}

void bindRange(const LoopRange& range, VariableBounds& bounds) {
  if (range.limit) {
    bounds.bindRange(range.variable, range.begin, range.limit);
    bounds.narrow(range.variable, range.end == Interval::kUnbounded ? Interval{} : range.interval());
  } else {
    bounds.bind(range.variable, range.interval());
  }
}

bool isEmpty(const Stmt& statement) { return statement->kind == StmtKind::Block && statement->body.empty(); }

Stmt makeBlock(std::vector<Stmt> statements) {
  std::vector<Stmt> flat;
  for (Stmt& statement : statements) {
    if (statement->kind == StmtKind::Block) {
      flat.insert(flat.end(), statement->body.begin(), statement->body.end());
    } else {
      flat.push_back(std::move(statement));
    }
  }
  return flat.size() == 1 ? flat[0] : make({.kind = StmtKind::Block, .body = std::move(flat)});
}

Stmt makeFor(LoopRange range, LoopKind kind, Stmt body) {
  if (range.extent() <= 0 || isEmpty(body)) {
    return makeBlock({});
  }
  return make(
      {.kind = StmtKind::For, .ranges = {std::move(range)}, .loopKind = kind, .body = {std::move(body)}});
}

Stmt makeParallel(std::vector<LoopRange> ranges, Stmt body) {
  if (std::ranges::any_of(ranges, [](const LoopRange& range) { return range.extent() <= 0; })) {
    return makeBlock({});
  }
  if (ranges.empty() || isEmpty(body)) {
    return body;
  }
  return make({.kind = StmtKind::Parallel, .ranges = std::move(ranges), .body = {std::move(body)}});
}

Stmt makeIf(const Expr& condition, Stmt then, Stmt otherwise) {
  if (const auto known = condition.asInteger()) {
    return *known != 0 ? then : otherwise;
  }
  if (isEmpty(then) && isEmpty(otherwise)) {
    return then;
  }
  return make({.kind = StmtKind::If, .value = condition, .body = {std::move(then), std::move(otherwise)}});
}

Stmt makeLet(std::string name, Expr value, Stmt body) {
  if (isEmpty(body)) {
    return body;
  }
  return make(
      {.kind = StmtKind::Let, .name = std::move(name), .value = std::move(value), .body = {std::move(body)}});
}

Stmt makeAllocate(std::string name, TensorType type, MemoryScope scope, Stmt body) {
  if (isEmpty(body)) {
    return body;
  }
  return make({.kind = StmtKind::Allocate,
               .name = std::move(name),
               .type = std::move(type),
               .scope = scope,
               .body = {std::move(body)}});
}

Stmt makeStore(std::string buffer, std::vector<Expr> indices, Expr value, std::string stage) {
  return make({.kind = StmtKind::Store,
               .name = std::move(buffer),
               .value = std::move(value),
               .indices = std::move(indices),
               .stage = std::move(stage)});
}

Stmt makeStore(const Expr& element, Expr value, std::string stage) {
  return makeStore(element->name, element->args, std::move(value), std::move(stage));
}

Stmt makePrefetch(std::string buffer, std::vector<Expr> indices) {
  return make({.kind = StmtKind::Prefetch, .name = std::move(buffer), .indices = std::move(indices)});
}

Stmt makeLaunch(int64_t blocks, int64_t threads, Stmt body, std::string stage) {
  return make({.kind = StmtKind::Launch,
               .ranges = {{blockNumber()->name, 0, blocks}, {threadNumber()->name, 0, threads}},
               .stage = std::move(stage),
               .body = {std::move(body)}});
}

Stmt makeBarrier() { return make({.kind = StmtKind::Barrier}); }

}  // namespace hone
