#pragma once

#include <llvm/IR/IRBuilder.h>

#include <map>
#include <string>
#include <unordered_map>

#include "expr/expr.h"
#include "target/target.h"

namespace hone {

// Emits expressions and stores of a flattened loop program, with no branch for a select: both sides are
// computed, and the loads on the side not taken are steered away from memory.
class ValueEmitter {
 public:
  ValueEmitter(llvm::IRBuilder<>& builder, const Target& target) : builder_(builder), target_(target) {}

  void defineVariable(const std::string& name, llvm::Value* value) { variables_[name] = value; }
  void defineBuffer(const std::string& name, DType type, llvm::Value* address) {
    buffers_[name] = {type, address};
  }

  // An earlier statement's loads may be in a branch not taken, or outdated by a loop's stores.
  void beginStatement() { loaded_.clear(); }
  // A load that has been made for several statements in a row, until `endSharing`.
  void shareLoad(const Expr& load, llvm::Value* value) { loadedForBlock_[load] = value; }
  void endSharing() { loadedForBlock_.clear(); }

  // `guard` is null, or a bool or a vector of them that is false where the value is not used.
  llvm::Value* emit(const Expr& expr, llvm::Value* guard = nullptr);
  // `mask` is null, or a vector of bools that is false in the lanes that are neither computed nor stored.
  void emitStore(const std::string& buffer, const Expr& index, const Expr& value,
                 llvm::Value* mask = nullptr);
  llvm::Value* addressOf(const std::string& buffer, const Expr& index, llvm::Value* guard = nullptr);

 private:
  llvm::Value* emitLoad(const Expr& load, llvm::Value* guard);
  llvm::Value* emitNeighbours(const Expr& join, llvm::Value* guard);
  llvm::Value* emitSelect(const Expr& select, llvm::Value* guard);
  llvm::Value* loadOrZero(llvm::Type* type, llvm::Value* address, llvm::Value* guard);
  llvm::Value* spread(llvm::Value* value, int lanes);

  llvm::IRBuilder<>& builder_;
  const Target& target_;
  std::map<std::string, llvm::Value*> variables_;
  std::map<std::string, std::pair<DType, llvm::Value*>> buffers_;
  // What this statement has read with no guard. Under a select it is reused, since guarding a second read
  // would keep accumulators out of registers.
  std::unordered_map<Expr, llvm::Value*, ExprHash> loaded_;
  std::unordered_map<Expr, llvm::Value*, ExprHash> loadedForBlock_;
};

}  // namespace hone
