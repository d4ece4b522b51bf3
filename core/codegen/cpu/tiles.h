#pragma once

#include <optional>
#include <vector>

#include "codegen/cpu/values.h"
#include "expr/traverse.h"
#include "loops/loops.h"

// AMX code for a Tiled loop. It has not run on its hardware.
namespace hone {

class TileProduct {
 public:
  // Nothing unless tiles can hold the loop's operands as they lie. It is then run as any other.
  static std::optional<TileProduct> match(const StmtNode& loop);

  // Asks Linux to let the process use tiles, and gives whether it may. It is quick once that is granted.
  static llvm::Value* emitPermission(llvm::IRBuilder<>& builder);
  // It configures the thread's tiles and releases them, so it leaves no state behind.
  void emit(llvm::IRBuilder<>& builder, ValueEmitter& values) const;

 private:
  // In words, with the loops at their first iterations.
  struct Matrix {
    std::string buffer;
    Expr start;
    int64_t rowStride = 0;
  };

  // The sums and the weights of one vector's columns.
  struct Strip {
    Matrix sums;
    Matrix weights;
    int lanes = 0;
  };

  bool addStrip(const StmtNode& store, const Substitution& lets, const LoopRange& depth,
                const LoopRange& rows);
  void emitBlock(llvm::IRBuilder<>& builder, ValueEmitter& values, std::span<const Strip> strips,
                 int rowTiles) const;

  Op dot_ = Op::DotBytes;
  Expr rows_;
  int64_t depth_ = 0;
  Matrix data_;
  std::vector<Strip> strips_;
};

}  // namespace hone
