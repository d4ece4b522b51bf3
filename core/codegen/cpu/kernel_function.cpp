#include "codegen/cpu/kernel_function.h"

#include <llvm/IR/InlineAsm.h>

#include <algorithm>
#include <map>
#include <optional>

#include "codegen/backend.h"
#include "codegen/cpu/gathers.h"
#include "codegen/cpu/interleave.h"
#include "codegen/cpu/tiles.h"
#include "codegen/cpu/values.h"
#include "codegen/operations.h"
#include "codegen/statement_lines.h"
#include "expr/simplify.h"
#include "loops/passes.h"
#include "support/bytes.h"
#include "support/error.h"
#include "target/dot_instructions.h"

namespace hone {
namespace {

using llvm::Value;

// LLVM's strength reduction can take longer than the rest of code generation together, and only short
// innermost loops repay it. Other loops' counters are hidden from it.
constexpr size_t kMaxStrengthReducedInstructions = 700;

// An empty piece of assembly, which costs nothing. A `freeze` would not do: LLVM moves it out of the loop.
llvm::CallInst* opaqueCopy(llvm::IRBuilderBase& builder, Value* value) {
  auto* type = llvm::FunctionType::get(value->getType(), {value->getType()}, false);
  llvm::CallInst* copy =
      builder.CreateCall(llvm::InlineAsm::get(type, "", "=r,0", false), {value}, value->getName());
  copy->setDoesNotAccessMemory();
  copy->setDoesNotThrow();
  return copy;
}

// A buffer in the shared scratch, which the function for a parallel statement finds again by its offset.
struct SharedBuffer {
  std::string name;
  DType type = DType::Float32;
  Expr offset;
};

struct KernelState {
  Backend& backend;
  const LoopProgram& program;
  std::vector<SharedBuffer> shared;
  KernelScratch inUse;
  KernelScratch peak;
  std::optional<StatementLines> lines;
};

// Emits the body of the kernel's function, or of one that runs tasks. Both take the buffers first.
class FunctionEmitter {
 public:
  FunctionEmitter(KernelState& state, llvm::Function* function, bool runsTasks)
      : state_(state),
        function_(function),
        builder_(newBlock("entry")),
        values_(builder_, state.backend.target()) {
    llvm::FastMathFlags flags;
    flags.setAllowContract();
    builder_.setFastMathFlags(flags);
    threadScratch_ = runsTasks ? function->getArg(2) : pointerIn(function->getArg(1), 0, "threadScratch");
    sharedScratch_ = runsTasks ? function->getArg(1) : pointerIn(function->getArg(1), 1, "sharedScratch");
    values_.defineVariable(isFirstTask()->name, builder_.getInt64(1));
    for (int position = 0; const Buffer& buffer : state.program.buffers) {
      values_.defineBuffer(buffer.name, buffer.type.dtype,
                           pointerIn(function->getArg(0), position++, buffer.name));
    }
    if (!state.program.symbols.empty()) {
      Value* sizes =
          pointerIn(function->getArg(0), static_cast<int>(state.program.buffers.size()), "symbols");
      for (int position = 0; const Expr& symbol : state.program.symbols) {
        Value* address = builder_.CreateConstGEP1_64(builder_.getInt64Ty(), sizes, position++);
        values_.defineVariable(symbol->name,
                               builder_.CreateLoad(builder_.getInt64Ty(), address, symbol->name));
      }
    }
    for (const SharedBuffer& buffer : state.shared) {
      values_.defineBuffer(buffer.name, buffer.type,
                           builder_.CreatePtrAdd(sharedScratch_, values_.emit(buffer.offset), buffer.name));
    }
  }

  void finish() { builder_.CreateRetVoid(); }

  void emit(const Stmt& statement) {
    const llvm::DebugLoc enclosing = builder_.getCurrentDebugLocation();
    if (state_.lines) {
      builder_.SetCurrentDebugLocation(state_.lines->next(function_));
    }
    values_.beginStatement();
    switch (statement->kind) {
      case StmtKind::Block:
        emitBlock(statement->body);
        break;
      case StmtKind::For:
        statement->loopKind == LoopKind::Tiled ? emitTiled(*statement) : emitRange(*statement);
        break;
      case StmtKind::Parallel:
        emitRange(*statement);
        break;
      case StmtKind::If:
        statement->value->lanes > 1 ? emitMasked(*statement) : emitBranch(*statement);
        break;
      case StmtKind::Let:
        values_.defineVariable(statement->name, values_.emit(statement->value));
        emit(statement->body[0]);
        break;
      case StmtKind::Allocate:
        statement->scope == MemoryScope::Stack ? emitOnStack(*statement) : emitInScratch(*statement);
        break;
      case StmtKind::Store:
        values_.emitStore(statement->name, statement->indices[0], statement->value);
        break;
      case StmtKind::Prefetch:
        // For reading, into the level 2 cache, as data.
        builder_.CreateIntrinsic(builder_.getVoidTy(), llvm::Intrinsic::prefetch,
                                 {values_.addressOf(statement->name, statement->indices[0]),
                                  builder_.getInt32(0), builder_.getInt32(2), builder_.getInt32(1)});
        break;
      case StmtKind::Launch:
      case StmtKind::Barrier:
        throw InternalError("a CPU's program has a statement that is for GPUs");
    }
    builder_.SetCurrentDebugLocation(enclosing);
  }

 private:
  llvm::BasicBlock* newBlock(const llvm::Twine& name) {
    return llvm::BasicBlock::Create(function_->getContext(), name, function_);
  }

  Value* pointerIn(Value* table, int position, const std::string& name) {
    return builder_.CreateLoad(builder_.getPtrTy(),
                               builder_.CreateConstGEP1_64(builder_.getPtrTy(), table, position), name);
  }

  void emitBlock(std::span<const Stmt> statements) {
    while (!statements.empty()) {
      const auto isStore = [](const Stmt& each) { return each->kind == StmtKind::Store; };
      const auto stores =
          statements.first(std::ranges::find_if_not(statements, isStore) - statements.begin());
      if (stores.empty()) {
        emit(statements[0]);
      } else {
        SharedGathers gathers(stores);
        emitInterleaved(builder_, stores, [&](const Stmt& store) {
          values_.beginStatement();
          gathers.emitFor(store, builder_, values_);
          emit(store);
        });
        values_.endSharing();
      }
      statements = statements.subspan(std::max<size_t>(stores.size(), 1));
    }
  }

  void emitRange(const StmtNode& loop) {
    const LoopRange& range = loop.ranges[0];
    Value* begin = builder_.getInt64(range.begin);
    Value* end = values_.emit(range.actualEnd());
    const auto emitAll = [&] {
      loop.kind == StmtKind::For ? emitLoop(loop, begin, end) : emitParallel(loop, end);
    };
    if (!range.limit) {
      return emitAll();
    }
    llvm::BasicBlock* entered = newBlock(range.variable + ".entered");
    llvm::BasicBlock* after = newBlock(range.variable + ".skipped");
    builder_.CreateCondBr(builder_.CreateICmpSLT(begin, end), entered, after);
    builder_.SetInsertPoint(entered);
    emitAll();
    builder_.CreateBr(after);
    builder_.SetInsertPoint(after);
  }

  // Where the system refuses tiles, the loops run as they are written.
  void emitTiled(const StmtNode& loop) {
    const auto product = hasMatrixTiles(state_.backend.target()) ? TileProduct::match(loop) : std::nullopt;
    if (!product) {
      return emitRange(loop);
    }
    if (mayUseTiles_ == nullptr) {
      llvm::IRBuilder<> atEntry(&function_->getEntryBlock(), function_->getEntryBlock().begin());
      mayUseTiles_ = TileProduct::emitPermission(atEntry);
    }
    emitEither(mayUseTiles_,
               [&](size_t side) { side == 0 ? product->emit(builder_, values_) : emitRange(loop); });
  }

  // The range is not empty, so the test is at the bottom. `isFirst` is given for a run of tasks.
  void emitLoop(const StmtNode& loop, Value* begin, Value* end, Value* isFirst = nullptr) {
    const std::string& name = loop.ranges[0].variable;
    llvm::BasicBlock* before = builder_.GetInsertBlock();
    llvm::BasicBlock* body = newBlock(name + ".body");
    builder_.CreateBr(body);
    builder_.SetInsertPoint(body);
    llvm::PHINode* counter = builder_.CreatePHI(builder_.getInt64Ty(), 2, name);
    counter->addIncoming(begin, before);
    llvm::CallInst* opaque = opaqueCopy(builder_, counter);
    values_.defineVariable(name, opaque);
    if (isFirst != nullptr) {
      values_.defineVariable(isFirstTask()->name, builder_.CreateSelect(builder_.CreateICmpEQ(counter, begin),
                                                                        isFirst, builder_.getInt64(0)));
    }
    emit(loop.body[0]);
    if (body == builder_.GetInsertBlock() && body->size() <= kMaxStrengthReducedInstructions) {
      opaque->replaceAllUsesWith(counter);
      opaque->eraseFromParent();
    }
    Value* next = builder_.CreateNSWAdd(counter, builder_.getInt64(1));
    counter->addIncoming(next, builder_.GetInsertBlock());
    llvm::BasicBlock* after = newBlock(name + ".done");
    builder_.CreateCondBr(builder_.CreateICmpNE(next, end), body, after);
    builder_.SetInsertPoint(after);
  }

  void emitBranch(const StmtNode& branch) {
    emitEither(values_.emit(branch.value), [&](size_t side) { emit(branch.body[side]); });
  }

  void emitEither(Value* condition, const std::function<void(size_t side)>& emitSide) {
    const std::array sides{newBlock("then"), newBlock("else")};
    llvm::BasicBlock* after = newBlock("joined");
    builder_.CreateCondBr(condition, sides[0], sides[1]);
    for (size_t side = 0; side < sides.size(); ++side) {
      builder_.SetInsertPoint(sides.at(side));
      emitSide(side);
      builder_.CreateBr(after);
    }
    builder_.SetInsertPoint(after);
  }

  // Whether every lane lies in a stack buffer at a constant place, so that it can be a register.
  bool isRegister(const std::string& buffer, const Expr& index) const {
    const auto length = stackLengths_.find(buffer);
    const auto first = index->op == Op::Ramp && index[1] == 1 ? index[0].asInteger() : std::nullopt;
    return length != stackLengths_.end() && first && *first >= 0 && *first + index->lanes <= length->second;
  }

  // Reads what is safe without the mask, for the masked code to reuse. Some lane is always on.
  void readUnmasked(const Expr& expr, bool isUnderSelect) {
    if (expr->op == Op::Load && (isRegister(expr->name, expr[0]) || (expr->lanes == 1 && !isUnderSelect))) {
      values_.emit(expr);
      return;
    }
    for (size_t operand = 0; operand < expr->args.size(); ++operand) {
      readUnmasked(expr[operand], isUnderSelect || (expr->op == Op::Select && operand > 0));
    }
  }

  // A masked access would keep an accumulator in memory, so its idle lanes are stored back as they were.
  void emitMasked(const StmtNode& branch) {
    const StmtNode& store = *branch.body[0];
    const Expr& index = store.indices[0];
    for (size_t side = 0; state_.lines && side < branch.body.size(); ++side) {
      const llvm::DebugLoc line = state_.lines->next(function_);
      builder_.SetCurrentDebugLocation(side == 0 ? line : builder_.getCurrentDebugLocation());
    }
    readUnmasked(store.value, false);
    if (isRegister(store.name, index)) {
      const Expr old = load(store.name, store.value->type, {index});
      values_.emit(old);
      values_.emitStore(store.name, index, select(branch.value, store.value, old));
    } else {
      values_.emitStore(store.name, index, store.value, values_.emit(branch.value));
    }
  }

  void emitParallel(const StmtNode& parallel, Value* count) {
    llvm::Type* pointer = builder_.getPtrTy();
    llvm::Type* integer = builder_.getInt64Ty();
    llvm::Function* tasks = state_.backend.addKernelFunction(
        function_->getName().str() + ".tasks",
        llvm::FunctionType::get(builder_.getVoidTy(), {pointer, pointer, pointer, integer, integer, integer},
                                false),
        true);
    FunctionEmitter inner(state_, tasks, true);
    inner.emitLoop(parallel, tasks->getArg(3), tasks->getArg(4), tasks->getArg(5));
    inner.finish();
    const llvm::FunctionCallee runtime = function_->getParent()->getOrInsertFunction(
        "hone_rt_parallel", builder_.getVoidTy(), pointer, pointer, pointer, integer);
    builder_.CreateCall(runtime, {function_->getArg(1), tasks, function_->getArg(0), count});
  }

  void emitOnStack(const StmtNode& allocation) {
    llvm::IRBuilder<> atEntry(&function_->getEntryBlock(), function_->getEntryBlock().begin());
    llvm::AllocaInst* memory = atEntry.CreateAlloca(
        llvm::ArrayType::get(builder_.getInt8Ty(), allocation.type.byteCount()), nullptr, allocation.name);
    memory->setAlignment(llvm::Align(kCacheLineBytes));
    values_.defineBuffer(allocation.name, allocation.type.dtype, memory);
    stackLengths_[allocation.name] = allocation.type.elementCount();
    builder_.CreateLifetimeStart(memory);
    emit(allocation.body[0]);
    stackLengths_.erase(allocation.name);
    builder_.CreateLifetimeEnd(memory);
  }

  void emitInScratch(const StmtNode& allocation) {
    const bool isShared = allocation.scope == MemoryScope::Shared;
    const auto part = isShared ? &KernelScratch::shared : &KernelScratch::perThread;
    const Expr offset = state_.inUse.*part;
    const Expr bytes = max(allocation.type.shape[0], 0) * byteSize(allocation.type.dtype);
    state_.inUse.*part =
        simplify(offset + floorDiv(bytes + (kCacheLineBytes - 1), kCacheLineBytes) * kCacheLineBytes);
    state_.peak.*part = simplify(max(state_.peak.*part, state_.inUse.*part));
    if (isShared) {
      state_.shared.push_back({allocation.name, allocation.type.dtype, offset});
    }
    Value* address = builder_.CreatePtrAdd(isShared ? sharedScratch_ : threadScratch_, values_.emit(offset),
                                           allocation.name);
    values_.defineBuffer(allocation.name, allocation.type.dtype, address);
    emit(allocation.body[0]);
    state_.inUse.*part = offset;
  }

  KernelState& state_;
  llvm::Function* function_;
  llvm::IRBuilder<> builder_;
  ValueEmitter values_;
  std::map<std::string, int64_t> stackLengths_;
  Value* threadScratch_ = nullptr;
  Value* sharedScratch_ = nullptr;
  Value* mayUseTiles_ = nullptr;
};

}  // namespace

KernelScratch emitKernel(Backend& backend, const std::string& name, const LoopProgram& program,
                         const Target& target, bool forListing) {
  const LoopProgram optimized = optimizeLoops(program, target);
  llvm::LLVMContext& context = backend.module().getContext();
  llvm::Type* pointer = llvm::PointerType::getUnqual(context);
  auto* type = llvm::FunctionType::get(llvm::Type::getVoidTy(context), {pointer, pointer}, false);
  KernelState state{backend, optimized};
  if (forListing) {
    state.lines.emplace(backend.module());
  }
  FunctionEmitter emitter(state, backend.addKernelFunction(name, type, false), false);
  emitter.emit(optimized.body);
  emitter.finish();
  if (forListing) {
    state.lines->finish();
  }
  return state.peak;
}

}  // namespace hone
