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
  std::vector<Expr> args;  // Filled only once an operand has changed.
  for (size_t position = 0; position < expr->args.size(); ++position) {
    Expr mapped = function(expr[position]);
    if (args.empty() && !mapped.isSameNode(expr[position])) {
      args.reserve(expr->args.size());
      args.assign(expr->args.begin(), expr->args.begin() + static_cast<ptrdiff_t>(position));
    } else if (args.empty()) {
      continue;
    }
    args.push_back(std::move(mapped));
  }
  return args.empty() ? expr : withArgs(expr, std::move(args));
}

// Rebuilds `expr` from the leaves up; `replace` gets each node with its new operands.
Expr transform(const Expr& expr, const std::function<Expr(const Expr&)>& replace);

// Replaces each load of `tensor`, those in its indices first.
Expr replaceLoads(const Expr& expr, const std::string& tensor,
                  const std::function<Expr(const Expr&)>& replace);

using Substitution = std::map<std::string, Expr>;
// Replaces variables, all at once.
Expr substitute(const Expr& expr, const Substitution& values);
int64_t nodeCount(const Expr& expr);  // A shared node counts each time that it is reached.
bool loadsFrom(const Expr& expr, std::string_view tensor);
bool usesVariable(const Expr& expr, const std::string& name);

}  // namespace hone
