#include "codegen/cpu/tiles.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsX86.h>

#include "expr/linear.h"
#include "expr/simplify.h"
#include "target/dot_instructions.h"

namespace hone {
namespace {

using llvm::Value;
namespace Intrinsic = llvm::Intrinsic;  // NOLINT(readability-identifier-naming)

constexpr int kWordBytes = 4;
// arch_prctl(ARCH_REQ_XCOMP_PERM, XFEATURE_XTILEDATA). It fails on a CPU or a kernel that lacks AMX.
constexpr std::array<int64_t, 3> kRequest{158, 0x1023, 18};

// What ldtilecfg reads.
constexpr int kConfigBytes = 64;
constexpr int kWidthsAt = 16;
constexpr int kHeightsAt = 48;

// The sums take the first four tiles.
constexpr int kFirstDataTile = 4;
constexpr int kFirstWeightTile = 6;

Stmt withoutLets(Stmt statement, Substitution& lets) {
  for (; statement->kind == StmtKind::Let; statement = statement->body[0]) {
    lets[statement->name] = substitute(statement->value, lets);
  }
  return statement;
}

}  // namespace

std::optional<TileProduct> TileProduct::match(const StmtNode& loop) {
  const LoopRange& depth = loop.ranges[0];
  Substitution lets;
  Stmt inner = withoutLets(loop.body[0], lets);
  LoopRange rows{"the only row", 0, 1};
  if (inner->kind == StmtKind::For) {
    rows = inner->ranges[0];
    inner = withoutLets(inner->body[0], lets);
  }
  TileProduct product;
  product.rows_ = substitute(rows.actualEnd(), lets);
  product.depth_ = depth.end;
  const bool fits =
      !depth.limit && depth.begin == 0 && depth.end % kTileSide == 0 && rows.begin == 0 &&
      rows.end <= 2 * kTileSide && !usesVariable(product.rows_, depth.variable) &&
      std::ranges::all_of(inner->kind == StmtKind::Block ? inner->body : std::vector{inner},
                          [&](const Stmt& store) { return product.addStrip(*store, lets, depth, rows); });
  return fits ? std::optional(product) : std::nullopt;
}

bool TileProduct::addStrip(const StmtNode& store, const Substitution& lets, const LoopRange& depth,
                           const LoopRange& rows) {
  const Expr& value = store.value;
  if (store.kind != StmtKind::Store || value->op != Op::Add || !takesTiles(value[1]->op) ||
      value[0] != load(store.name, value->type, store.indices) || value->lanes > kTileSide) {
    return false;
  }
  // A vector's lanes must be neighbours. Its matrix moves by whole rows with `down`, and by `across` words
  // with the other loop.
  const auto matrixOf = [&](const Expr& read, const LoopRange& down,
                            int64_t across) -> std::optional<Matrix> {
    if (read->op != Op::Load || (read->lanes > 1 && (read[0]->op != Op::Ramp || read[0][1] != 1))) {
      return std::nullopt;
    }
    const Expr index = substitute(read->lanes > 1 ? read[0][0] : read[0], lets);
    const std::string& other = (&down == &rows ? depth : rows).variable;
    const auto stride = index->isIndex ? linearize(index).strideOf(down.variable) : std::nullopt;
    if (!stride || linearize(index).strideOf(other) != across) {
      return std::nullopt;
    }
    return Matrix{read->name, simplify(substitute(index, {{down.variable, 0}, {other, 0}})), *stride};
  };
  const Expr& left = value[1][0]->op == Op::Broadcast ? value[1][0][0] : value[1][0];
  const auto sums = matrixOf(value[0], rows, 0);
  const auto data = matrixOf(left, rows, 1);
  const auto weights = matrixOf(value[1][1], depth, 0);
  if (!sums || !data || !weights || left->lanes != 1 || (rows.end > 1 && sums->rowStride < value->lanes) ||
      (!strips_.empty() && std::tie(data->buffer, data->start, data->rowStride) !=
                               std::tie(data_.buffer, data_.start, data_.rowStride))) {
    return false;
  }
  dot_ = value[1]->op;
  data_ = *data;
  strips_.push_back({*sums, *weights, value->lanes});
  return true;
}

Value* TileProduct::emitPermission(llvm::IRBuilder<>& builder) {
  llvm::Function& function = *builder.GetInsertBlock()->getParent();
  function.addFnAttr("target-features", function.getFnAttribute("target-features").getValueAsString().str() +
                                            ",+amx-tile,+amx-bf16,+amx-int8");
  llvm::Type* integer = builder.getInt64Ty();
  auto* call = llvm::InlineAsm::get(llvm::FunctionType::get(integer, {integer, integer, integer}, false),
                                    "syscall", "={rax},{rax},{rdi},{rsi},~{rcx},~{r11},~{memory}", true);
  return builder.CreateIsNull(builder.CreateCall(
      call, {builder.getInt64(kRequest[0]), builder.getInt64(kRequest[1]), builder.getInt64(kRequest[2])}));
}

void TileProduct::emitBlock(llvm::IRBuilder<>& builder, ValueEmitter& values, std::span<const Strip> strips,
                            int rowTiles) const {
  llvm::Function* function = builder.GetInsertBlock()->getParent();
  llvm::IRBuilder<> atEntry(&function->getEntryBlock(), function->getEntryBlock().begin());
  Value* config =
      atEntry.CreateAlloca(llvm::ArrayType::get(builder.getInt8Ty(), kConfigBytes), nullptr, "tiles");
  const auto set = [&](int offset, Value* value) {
    builder.CreateAlignedStore(value, builder.CreateConstGEP1_64(builder.getInt8Ty(), config, offset),
                               llvm::Align(1));
  };
  const auto configure = [&](int tile, const Expr& height, int words) {
    set(kHeightsAt + tile, builder.CreateTrunc(values.emit(height), builder.getInt8Ty()));
    set(kWidthsAt + 2 * tile, builder.getInt16(words * kWordBytes));
  };
  const auto move = [&](Intrinsic::ID direction, int tile, const Matrix& matrix, const Expr& row,
                        const Expr& word) {
    builder.CreateIntrinsic(
        direction, {},
        {builder.getInt8(tile), values.addressOf(matrix.buffer, matrix.start + row * matrix.rowStride + word),
         builder.getInt64(matrix.rowStride * kWordBytes)});
  };
  const auto forEachSum = [&](const std::function<void(int tile, int row, int column)>& visit) {
    for (int row = 0; row < rowTiles; ++row) {
      for (int column = 0; column < std::ssize(strips); ++column) {
        visit(2 * row + column, row, column);
      }
    }
  };
  set(0, llvm::Constant::getNullValue(llvm::FixedVectorType::get(builder.getInt8Ty(), kConfigBytes)));
  set(0, builder.getInt8(1));  // The palette.
  forEachSum([&](int tile, int row, int column) {
    const Expr height = min(rows_ - row * kTileSide, kTileSide);
    configure(tile, height, strips[column].lanes);
    configure(kFirstDataTile + row, height, kTileSide);
    configure(kFirstWeightTile + column, kTileSide, strips[column].lanes);
  });
  builder.CreateIntrinsic(Intrinsic::x86_ldtilecfg, {}, {config});
  forEachSum([&](int tile, int row, int column) {
    move(Intrinsic::x86_tileloadd64, tile, strips[column].sums, row * kTileSide, 0);
  });

  llvm::BasicBlock* before = builder.GetInsertBlock();
  llvm::BasicBlock* body = llvm::BasicBlock::Create(builder.getContext(), "tiles.body", function);
  builder.CreateBr(body);
  builder.SetInsertPoint(body);
  llvm::PHINode* counter = builder.CreatePHI(builder.getInt64Ty(), 2);
  counter->addIncoming(builder.getInt64(0), before);
  const Expr word = variable("tiles.word");
  values.defineVariable(word->name, counter);
  forEachSum([&](int tile, int row, int column) {
    if (column == 0) {
      move(Intrinsic::x86_tileloadd64, kFirstDataTile + row, data_, row * kTileSide, word);
    }
    if (row == 0) {
      move(Intrinsic::x86_tileloadd64, kFirstWeightTile + column, strips[column].weights, word, 0);
    }
    builder.CreateIntrinsic(dot_ == Op::DotBytes ? Intrinsic::x86_tdpbusd : Intrinsic::x86_tdpbf16ps, {},
                            {builder.getInt8(tile), builder.getInt8(kFirstDataTile + row),
                             builder.getInt8(kFirstWeightTile + column)});
  });
  Value* next = builder.CreateNSWAdd(counter, builder.getInt64(kTileSide));
  counter->addIncoming(next, body);
  llvm::BasicBlock* after = llvm::BasicBlock::Create(builder.getContext(), "tiles.done", function);
  builder.CreateCondBr(builder.CreateICmpNE(next, builder.getInt64(depth_)), body, after);
  builder.SetInsertPoint(after);
  forEachSum([&](int tile, int row, int column) {
    move(Intrinsic::x86_tilestored64, tile, strips[column].sums, row * kTileSide, 0);
  });
  builder.CreateIntrinsic(Intrinsic::x86_tilerelease, {}, {});
}

// A tile may not be empty, so each number of tiles of rows has its own code.
void TileProduct::emit(llvm::IRBuilder<>& builder, ValueEmitter& values) const {
  llvm::Function* function = builder.GetInsertBlock()->getParent();
  for (const int rowTiles : {1, 2}) {
    const Expr applies =
        both(less((rowTiles - 1) * kTileSide, rows_), lessEqual(rows_, rowTiles * kTileSide));
    if (applies.asInteger() == 0) {
      continue;
    }
    llvm::BasicBlock* taken = llvm::BasicBlock::Create(builder.getContext(), "tiles", function);
    llvm::BasicBlock* after = llvm::BasicBlock::Create(builder.getContext(), "tiles.skipped", function);
    builder.CreateCondBr(values.emit(applies), taken, after);
    builder.SetInsertPoint(taken);
    for (size_t first = 0; first < strips_.size(); first += 2) {
      emitBlock(builder, values,
                std::span(strips_).subspan(first, std::min<size_t>(strips_.size() - first, 2)), rowTiles);
    }
    builder.CreateBr(after);
    builder.SetInsertPoint(after);
  }
}

}  // namespace hone
