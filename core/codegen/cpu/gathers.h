#pragma once

#include <llvm/IR/IRBuilder.h>

#include <array>
#include <span>
#include <unordered_map>

#include "codegen/cpu/values.h"
#include "loops/loops.h"

namespace hone {

// A strided load takes an instruction or two for each lane. Where a run of stores reads four such vectors of
// neighbouring elements, each lane's four are one load, and are then transposed in registers.
class SharedGathers {
 public:
  static constexpr int kSide = 4;  // Floats in the 128 bits within which shuffles are cheap.

  explicit SharedGathers(std::span<const Stmt> stores);

  // Makes the loads that this store is the first to need, and hands them to `values`.
  void emitFor(const Stmt& store, llvm::IRBuilder<>& builder, ValueEmitter& values);

 private:
  std::unordered_map<Expr, std::array<Expr, kSide>, ExprHash> waiting_;  // By each of the four.
};

}  // namespace hone
