#include <algorithm>
#include <set>

#include "expr/traverse.h"
#include "loops/passes.h"
#include "loops/traverse.h"

namespace hone {
namespace {

// Takes the invariants out of one loop.
class Extractor {
 public:
  Extractor(const Stmt& loop, int& namesUsed) : namesUsed_(namesUsed) {
    forEachStatement(loop, [&](const Stmt& inner) {
      if (inner->kind == StmtKind::For) {
        varying_.insert(inner->ranges[0].variable);
      } else if (inner->kind == StmtKind::Let) {
        varying_.insert(inner->name);
      }
    });
  }

  Stmt extract(const Stmt& statement) {
    return mapChildren(mapExprs(statement, [&](const Expr& expr) { return extract(expr); }),
                       [&](const Stmt& child) { return extract(child); });
  }

  Stmt defineAround(Stmt loop) const {
    for (auto hoisted = hoisted_.rbegin(); hoisted != hoisted_.rend(); ++hoisted) {
      loop = makeLet(hoisted->second, hoisted->first, loop);
    }
    return loop;
  }

 private:
  Expr extract(const Expr& expr) {
    // A constant offset stays behind: it is free in an address, and the unrolled copies then share one name.
    const bool isOffset = (expr->op == Op::Add || expr->op == Op::Sub) && expr[1]->op == Op::Const;
    const auto varies = [&](const Expr& node) {
      return node->op == Op::Var && varying_.contains(node->name);
    };
    if (!expr->isIndex || expr->args.empty() || isOffset || anyNode(expr, varies)) {
      return mapArgs(expr, [&](const Expr& arg) { return extract(arg); });
    }
    auto known = std::ranges::find(hoisted_, expr, &std::pair<Expr, std::string>::first);
    if (known == hoisted_.end()) {
      known = hoisted_.emplace(known, expr, "@" + std::to_string(namesUsed_++));
    }
    return variable(known->second);
  }

  int& namesUsed_;
  std::set<std::string> varying_;
  std::vector<std::pair<Expr, std::string>> hoisted_;
};

Stmt hoist(const Stmt& statement, int& namesUsed) {
  const auto hoistInside = [&](const Stmt& child) { return hoist(child, namesUsed); };
  if (statement->kind != StmtKind::For) {
    return mapChildren(statement, hoistInside);
  }
  Extractor extractor(statement, namesUsed);
  return extractor.defineAround(mapChildren(extractor.extract(statement), hoistInside));
}

}  // namespace

LoopProgram hoistInvariants(const LoopProgram& program, const Target& /*target*/) {
  int namesUsed = 0;
  return program.withBody(hoist(program.body, namesUsed));
}

}  // namespace hone
