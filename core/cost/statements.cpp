#include "cost/statements.h"

#include <algorithm>
#include <map>

#include "expr/bounds.h"
#include "expr/traverse.h"
#include "kernel/kernel.h"

namespace hone {
namespace {

LoopRole roleOf(const StmtNode& loop) {
  if (loop.kind == StmtKind::Parallel) {
    return LoopRole::Parallel;
  }
  if (loop.loopKind == LoopKind::Serial) {
    return LoopRole::Serial;
  }
  return loop.loopKind == LoopKind::Unrolled ? LoopRole::Unrolled : LoopRole::Vectorized;
}

// Returns whether knowing the condition's outcome shortened any loop.
bool narrowLoops(std::vector<EnclosingLoop>& loops, const Expr& condition, bool outcome) {
  VariableBounds bounds;
  for (const EnclosingLoop& loop : loops) {
    bounds.bind(loop.range.variable, loop.range.interval());
  }
  bounds.assume(condition, outcome);
  bool narrowed = false;
  for (EnclosingLoop& loop : loops) {
    const Interval left = bounds.of(loop.range.variable);
    narrowed |= left != loop.range.interval();
    loop.range.begin = left.low;
    loop.range.end = left.high + 1;
  }
  return narrowed;
}

bool doesNothing(const Stmt& stmt) { return stmt->kind == StmtKind::Block && stmt->body.empty(); }

class Collector {
 public:
  explicit Collector(const LoopProgram& program) {
    for (const Buffer& buffer : program.buffers) {
      buffers_[buffer.name] = {.name = buffer.name, .type = buffer.type};
    }
    visit(*program.body, {});
  }

  std::vector<Statement> take() { return std::move(statements_); }

 private:
  // `around` holds what surrounds `stmt`.
  void visit(const StmtNode& stmt, Statement around) {
    switch (stmt.kind) {
      case StmtKind::Block:
        for (const Stmt& child : stmt.body) {
          visit(*child, around);
        }
        return;
      case StmtKind::For:
      case StmtKind::Parallel:
        return visitLoops(stmt, std::move(around));
      case StmtKind::If:
        visitBranch(stmt, true, around);
        return visitBranch(stmt, false, std::move(around));
      case StmtKind::Let:
        return visitLet(stmt, std::move(around));
      case StmtKind::Allocate:
        return visitAllocation(stmt, std::move(around));
      case StmtKind::Store:
        return addStatement(stmt, std::move(around));
      case StmtKind::Prefetch:
        return;
    }
  }

  void visitLoops(const StmtNode& stmt, Statement around) {
    const LoopRole role = roleOf(stmt);
    if (role == LoopRole::Serial) {
      around.innerBranches = 0;
    }
    for (const LoopRange& range : stmt.ranges) {
      around.loops.push_back({range, role});
      around.chunks *= role == LoopRole::Parallel ? around.loops.back().extent() : 1;
    }
    visit(*stmt.body[0], std::move(around));
  }

  void visitBranch(const StmtNode& stmt, bool outcome, Statement around) {
    ++around.innerBranches;
    // A lone branch is a guard, which nearly always holds.
    if (!narrowLoops(around.loops, resolve(stmt.value), outcome) &&
        !doesNothing(stmt.body[outcome ? 1 : 0])) {
      around.branchShare /= 2;
    }
    if (std::ranges::all_of(around.loops, [](const EnclosingLoop& loop) { return loop.extent() > 0; })) {
      visit(*stmt.body[outcome ? 0 : 1], std::move(around));
    }
  }

  void visitLet(const StmtNode& stmt, Statement around) {
    const Substitution outer = lets_;
    lets_[stmt.name] = resolve(stmt.value);
    visit(*stmt.body[0], std::move(around));
    lets_ = outer;
  }

  void visitAllocation(const StmtNode& stmt, Statement around) {
    buffers_[stmt.name] = {stmt.name, stmt.type, 1 + static_cast<int>(stmt.scope), around.loops.size()};
    if (stmt.scope != MemoryScope::Shared) {
      around.threadScratchBytes += static_cast<double>(stmt.type.byteCount());
    }
    visit(*stmt.body[0], std::move(around));
  }

  void addStatement(const StmtNode& stmt, Statement around) {
    Statement& statement = statements_.emplace_back(std::move(around));
    statement.value = stmt.value;

    std::map<std::string, std::vector<std::vector<Expr>>> placesOf;
    const auto addAccess = [&](const std::string& name, const std::vector<Expr>& indices, bool isRead) {
      auto use = std::ranges::find(statement.buffers, name, &BufferUse::name);
      if (use == statement.buffers.end()) {
        use = statement.buffers.insert(use, buffers_.at(name));
        for (const Expr& index : indices) {
          use->indices.push_back(resolve(index));
        }
      }
      std::vector<std::vector<Expr>>& places = placesOf[name];
      if (std::ranges::find(places, indices) == places.end()) {
        places.push_back(indices);
      }
      use->places = static_cast<int>(places.size());
      use->isRead |= isRead;
    };
    addAccess(stmt.name, stmt.indices, false);
    for (const Expr& load : loadsOf(stmt.value)) {
      addAccess(load->name, load->args, true);
    }
  }

  Expr resolve(const Expr& expr) const { return lets_.empty() ? expr : substitute(expr, lets_); }

  Substitution lets_;
  std::map<std::string, BufferUse> buffers_;
  std::vector<Statement> statements_;
};

}  // namespace

double Statement::iterationsFrom(size_t loop) const {
  double count = 1;
  for (size_t i = loop; i < loops.size(); ++i) {
    count *= loops[i].extent();
  }
  return count;
}

std::vector<Statement> collectStatements(const LoopProgram& program) { return Collector(program).take(); }

}  // namespace hone
