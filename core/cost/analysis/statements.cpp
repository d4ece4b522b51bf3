#include "cost/analysis/statements.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "expr/bounds.h"
#include "expr/traverse.h"
#include "kernel/kernel.h"

namespace hone {
namespace {

LoopRole roleOf(const StmtNode& loop) {
  if (loop.kind != StmtKind::For) {
    return LoopRole::Parallel;
  }
  if (loop.loopKind == LoopKind::Serial || loop.loopKind == LoopKind::Tiled) {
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
      declare({.name = buffer.name, .type = buffer.type});
    }
    visit(*program.body);
  }

  std::vector<Statement> take() { return std::move(statements_); }

 private:
  void visit(const StmtNode& stmt) {
    switch (stmt.kind) {
      case StmtKind::Block:
        for (const Stmt& child : stmt.body) {
          visit(*child);
        }
        return;
      case StmtKind::Barrier:
        return;
      case StmtKind::For:
      case StmtKind::Parallel:
      case StmtKind::Launch:
        around_.isOnGpu |= stmt.kind == StmtKind::Launch;
        return visitLoops(stmt);
      case StmtKind::If:
        visitBranch(stmt, true);
        return visitBranch(stmt, false);
      case StmtKind::Let:
        return visitLet(stmt);
      case StmtKind::Allocate:
        return visitAllocation(stmt);
      case StmtKind::Store:
        return addStatement(stmt);
      case StmtKind::Prefetch:
        return prefetched_.push_back(&stmt);
    }
  }

  void visitLoops(const StmtNode& stmt) {
    const LoopRole role = roleOf(stmt);
    const std::tuple outside(around_.innerBranches, around_.chunks);
    const size_t prefetches = prefetched_.size();
    if (role == LoopRole::Serial) {
      around_.innerBranches = 0;
    }
    for (const LoopRange& range : stmt.ranges) {
      around_.loops.push_back({range, role, loopCount_++});
      around_.chunks *= role == LoopRole::Parallel ? around_.loops.back().extent() : 1;
    }
    visit(*stmt.body[0]);
    around_.loops.resize(around_.loops.size() - stmt.ranges.size());
    prefetched_.resize(prefetches);
    std::tie(around_.innerBranches, around_.chunks) = outside;
  }

  void visitBranch(const StmtNode& stmt, bool outcome) {
    const Stmt& taken = stmt.body[outcome ? 0 : 1];
    if (doesNothing(taken)) {
      return;
    }
    Statement outside = around_;
    ++around_.innerBranches;
    // A lone branch is a guard, which nearly always holds.
    if (!narrowLoops(around_.loops, resolve(stmt.value), outcome) &&
        !doesNothing(stmt.body[outcome ? 1 : 0])) {
      around_.branchShare /= 2;
    }
    if (std::ranges::all_of(around_.loops, [](const EnclosingLoop& loop) { return loop.extent() > 0; })) {
      visit(*taken);
    }
    around_ = std::move(outside);
  }

  void visitLet(const StmtNode& stmt) {
    const Substitution outer = lets_;
    lets_[stmt.name] = resolve(stmt.value);
    visit(*stmt.body[0]);
    lets_ = outer;
  }

  void visitAllocation(const StmtNode& stmt) {
    declare({stmt.name, stmt.type, 1 + static_cast<int>(stmt.scope), around_.loops.size()});
    const double outside = around_.threadScratchBytes;
    if (stmt.scope != MemoryScope::Shared) {
      around_.threadScratchBytes += static_cast<double>(stmt.type.byteCount());
    }
    visit(*stmt.body[0]);
    around_.threadScratchBytes = outside;
  }

  // The variants of an uneven tile each allocate the same memory, so they share an id.
  void declare(BufferUse buffer) {
    const auto earlier = buffers_.find(buffer.name);
    buffer.id = earlier == buffers_.end() ? buffers_.size() : earlier->second.id;
    buffers_[buffer.name] = buffer;
  }

  void addStatement(const StmtNode& stmt) {
    Statement& statement = statements_.emplace_back(around_);
    statement.value = resolve(stmt.value);

    std::vector<std::pair<size_t, const std::vector<Expr>*>> places;
    const auto addAccess = [&](const std::string& name, const std::vector<Expr>& indices, bool isRead) {
      auto use = std::ranges::find(statement.buffers, name, &BufferUse::name);
      if (use == statement.buffers.end()) {
        use = statement.buffers.insert(use, buffers_.at(name));
        use->indices = indices;
        use->places = 0;
        use->prefetching = prefetchingOf(*use);
      }
      const auto isSame = [&](const auto& place) {
        return place.first == use->id && *place.second == indices;
      };
      if (std::ranges::none_of(places, isSame)) {
        places.emplace_back(use->id, &indices);
        ++use->places;
      }
      use->isRead |= isRead;
    };
    std::vector<Expr> stored(stmt.indices.size());
    std::ranges::transform(stmt.indices, stored.begin(), [&](const Expr& index) { return resolve(index); });
    addAccess(stmt.name, stored, false);
    for (const Expr& load : loadsOf(statement.value)) {
      addAccess(load->name, load->args, true);
    }
  }

  Prefetching prefetchingOf(const BufferUse& use) const {
    const auto prefetch = std::ranges::find(prefetched_, use.name, &StmtNode::name);
    if (prefetch == prefetched_.end()) {
      return Prefetching::None;
    }
    const Expr address = resolve((*prefetch)->indices.back());
    const bool followsPasses = std::ranges::any_of(around_.loops, [&](const EnclosingLoop& loop) {
      return usesVariable(address, loop.range.variable) && !use.follows(loop);
    });
    return followsPasses ? Prefetching::Spread : Prefetching::Ahead;
  }

  Expr resolve(const Expr& expr) const { return lets_.empty() ? expr : substitute(expr, lets_); }

  Statement around_;  // What surrounds the node being visited.
  size_t loopCount_ = 0;
  Substitution lets_;
  std::vector<const StmtNode*> prefetched_;
  std::map<std::string, BufferUse> buffers_;
  std::vector<Statement> statements_;
};

}  // namespace

bool BufferUse::follows(const EnclosingLoop& loop) const {
  return std::ranges::any_of(indices,
                             [&](const Expr& index) { return usesVariable(index, loop.range.variable); });
}

double Statement::iterationsFrom(size_t loop) const {
  double count = 1;
  for (size_t i = loop; i < loops.size(); ++i) {
    count *= loops[i].extent();
  }
  return count;
}

std::vector<Statement> collectStatements(const LoopProgram& program) { return Collector(program).take(); }

}  // namespace hone
