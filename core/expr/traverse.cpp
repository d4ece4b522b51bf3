#include "expr/traverse.h"

#include <algorithm>

namespace hone {

void forEachNode(const Expr& expr, const std::function<void(const Expr&)>& visit) {
  visit(expr);
  for (const Expr& arg : expr->args) {
    forEachNode(arg, visit);
  }
}

bool anyNode(const Expr& expr, const std::function<bool(const Expr&)>& matches) {
  return matches(expr) ||
         std::ranges::any_of(expr->args, [&](const Expr& arg) { return anyNode(arg, matches); });
}

Expr transform(const Expr& expr, const std::function<Expr(const Expr&)>& replace) {
  return replace(mapArgs(expr, [&](const Expr& arg) { return transform(arg, replace); }));
}

Expr replaceLoads(const Expr& expr, const std::string& tensor,
                  const std::function<Expr(const Expr&)>& replace) {
  if (expr->isIndex) {
    return expr;
  }
  const Expr inner = mapArgs(expr, [&](const Expr& arg) { return replaceLoads(arg, tensor, replace); });
  return expr->op == Op::Load && expr->name == tensor ? replace(inner) : inner;
}

Expr substitute(const Expr& expr, const Substitution& values) {
  if (expr->op == Op::Var) {
    const auto found = values.find(expr->name);
    return found == values.end() ? expr : found->second;
  }
  return mapArgs(expr, [&](const Expr& arg) { return substitute(arg, values); });
}

int64_t nodeCount(const Expr& expr) {
  int64_t count = 0;
  forEachNode(expr, [&](const Expr&) { ++count; });
  return count;
}

bool loadsFrom(const Expr& expr, std::string_view tensor) {
  return !expr->isIndex &&
         ((expr->op == Op::Load && expr->name == tensor) ||
          std::ranges::any_of(expr->args, [&](const Expr& arg) { return loadsFrom(arg, tensor); }));
}

bool usesVariable(const Expr& expr, const std::string& name) {
  return expr->op == Op::Var
             ? expr->name == name
             : std::ranges::any_of(expr->args, [&](const Expr& arg) { return usesVariable(arg, name); });
}

}  // namespace hone
