#pragma once

#include <functional>
#include <map>
#include <string>

#include "expr/expr.h"

namespace hone {

// Calls `visit` on each node, parents first.
void forEachNode(const Expr& expr, const std::function<void(const Expr&)>& visit);
bool anyNode(const Expr& expr, const std::function<bool(const Expr&)>& matches);

// `expr` with `function` applied to each of its operands.
template <typename Function>
Expr mapArgs(const Expr& expr, const Function& function) {
  if (expr->args.empty()) {
    return expr;
  }
  std::vector<Expr> args;
  args.reserve(expr->args.size());
  for (const Expr& arg : expr->args) {
    args.push_back(function(arg));
  }
  return withArgs(expr, std::move(args));
}

// Rebuilds `expr` from the leaves up; `replace` gets each node with its new operands.
Expr transform(const Expr& expr, const std::function<Expr(const Expr&)>& replace);

using Substitution = std::map<std::string, Expr>;
// Replaces variables, all at once.
Expr substitute(const Expr& expr, const Substitution& values);
int64_t nodeCount(const Expr& expr);  // A shared node counts each time that it is reached.
bool usesVariable(const Expr& expr, const std::string& name);

}  // namespace hone
