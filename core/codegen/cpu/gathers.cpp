#include "codegen/cpu/gathers.h"

#include <llvm/Analysis/VectorUtils.h>

#include <algorithm>
#include <array>
#include <map>
#include <unordered_set>

#include "expr/linear.h"
#include "expr/traverse.h"
#include "kernel/kernel.h"

namespace hone {
namespace {

using llvm::Value;

constexpr int kSide = SharedGathers::kSide;
constexpr size_t kMostSums = 4;

// Strided loads that differ only by a constant, which is their key.
struct Family {
  Expr first;
  std::map<int64_t, Expr> loads;
};

// Only the loads that are made whatever the data.
void collect(const Expr& expr, std::vector<Family>& families) {
  if (expr->op != Op::Load) {
    const auto always = std::span(expr->args).first(expr->op == Op::Select ? 1 : expr->args.size());
    std::ranges::for_each(always, [&](const Expr& operand) { collect(operand, families); });
    return;
  }
  const Expr& index = expr[0];
  if (expr->type.bits != 32 || expr->lanes % kSide != 0 || index->op != Op::Ramp || index[1] == 1 ||
      !index[0]->isIndex || !index[1]->isIndex) {
    return;
  }
  for (Family& family : families) {
    const Expr& other = family.first[0];
    if (family.first->name == expr->name && other->lanes == index->lanes && other[1] == index[1]) {
      if (const Linear distance = linearize(index[0] - other[0]); distance.terms.empty()) {
        family.loads.emplace(distance.constant, expr);
        return;
      }
    }
  }
  families.push_back({expr, {{0, expr}}});
}

// In each 128 bits, the elements `picks` of the eight that `a` and `b` have there.
Value* shuffleQuads(llvm::IRBuilder<>& builder, Value* a, Value* b, int lanes, std::array<int, kSide> picks) {
  std::vector<int> mask;
  for (int lane = 0; lane < lanes; ++lane) {
    const int pick = picks.at(lane % kSide);
    mask.push_back(lane / kSide * kSide + pick % kSide + (pick < kSide ? 0 : lanes));
  }
  return builder.CreateShuffleVector(a, b, mask);
}

std::array<Value*, kSide> emitTransposed(llvm::IRBuilder<>& builder, ValueEmitter& values,
                                         const Expr& first) {
  const int lanes = first->lanes;
  std::array<Value*, kSide> rows{};
  for (int row = 0; row < kSide; ++row) {
    std::vector<Value*> quads;
    for (int lane = row; lane < lanes; lane += kSide) {
      quads.push_back(
          values.emit(load(first->name, first->type, {ramp(first[0][0] + first[0][1] * lane, 1, kSide)})));
    }
    rows.at(row) = quads.size() == 1 ? quads[0] : llvm::concatenateVectors(builder, quads);
  }
  std::array<Value*, kSide> columns{};
  for (int half = 0; half < kSide; half += 2) {
    const std::array picks{half, half + kSide, half + 1, half + kSide + 1};
    Value* upper = shuffleQuads(builder, rows[0], rows[1], lanes, picks);
    Value* lower = shuffleQuads(builder, rows[2], rows[3], lanes, picks);
    columns.at(half) = shuffleQuads(builder, upper, lower, lanes, {0, 1, 4, 5});
    columns.at(half + 1) = shuffleQuads(builder, upper, lower, lanes, {2, 3, 6, 7});
  }
  return columns;
}

}  // namespace

SharedGathers::SharedGathers(std::span<const Stmt> stores) {
  std::vector<Family> families;
  std::unordered_set<Expr, ExprHash> sums;
  for (const Stmt& store : stores) {
    collect(store->value, families);
    if (loadsFrom(store->value, store->name)) {
      sums.insert(store->indices[0]);
    }
  }
  // A tile of sums leaves no registers for the vectors that wait.
  if (sums.size() > kMostSums) {
    return;
  }
  for (const Family& family : families) {
    if (std::ranges::any_of(stores, [&](const Stmt& store) { return store->name == family.first->name; })) {
      continue;
    }
    for (auto next = family.loads.begin(); next != family.loads.end();) {
      const auto last = family.loads.find(next->first + kSide - 1);
      if (last == family.loads.end() || std::distance(next, last) != kSide - 1) {
        ++next;
        continue;
      }
      std::array<Expr, kSide> four;
      std::ranges::generate(four, [&] { return (next++)->second; });
      std::ranges::for_each(four, [&](const Expr& read) { waiting_[read] = four; });
    }
  }
}

void SharedGathers::emitFor(const Stmt& store, llvm::IRBuilder<>& builder, ValueEmitter& values) {
  for (const Expr& read : waiting_.empty() ? std::vector<Expr>() : loadsOf(store->value)) {
    if (const auto found = waiting_.find(read); found != waiting_.end()) {
      const std::array<Expr, kSide> four = found->second;
      const std::array<Value*, kSide> columns = emitTransposed(builder, values, four[0]);
      for (int i = 0; i < kSide; ++i) {
        values.shareLoad(four.at(i), columns.at(i));
        waiting_.erase(four.at(i));
      }
    }
  }
}

}  // namespace hone
