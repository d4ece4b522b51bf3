#include "codegen/gpu/ptx.h"

#include <llvm/IR/IntrinsicsNVPTX.h>

#include <map>

#include "codegen/backend.h"
#include "codegen/numbering.h"
#include "codegen/operations.h"
#include "codegen/statement_lines.h"

namespace hone {
namespace {

using llvm::Value;

constexpr unsigned kGlobalSpace = 1;
constexpr unsigned kSharedSpace = 3;

class PtxWriter : public GpuWriter {
 public:
  PtxWriter(llvm::Module& module, bool forListing) : module_(module), builder_(module.getContext()) {
    if (forListing) {
      lines_.emplace(module, llvm::DICompileUnit::DebugDirectivesOnly);
    }
  }

  void finish() {
    if (lines_) {
      lines_->finish();
    }
  }

  void beginLaunch(const std::string& name, const Launch& launch,
                   std::span<const GpuParameter> parameters) override {
    const std::vector<llvm::Type*> types(parameters.size(), builder_.getPtrTy(kGlobalSpace));
    function_ = llvm::Function::Create(llvm::FunctionType::get(builder_.getVoidTy(), types, false),
                                       llvm::Function::ExternalLinkage, name, module_);
    function_->setCallingConv(llvm::CallingConv::PTX_Kernel);
    function_->setConvergent();
    function_->setDoesNotThrow();
    // The driver may then give a thread all the registers that leave room for one block.
    annotate("maxntidx", launch.threads);
    annotate("minctasm", 1);
    for (llvm::Argument& argument : function_->args()) {
      const GpuParameter& parameter = parameters[argument.getArgNo()];
      argument.setName(parameter.name);
      argument.addAttr(llvm::Attribute::NoAlias);
      if (!parameter.isWritten) {
        argument.addAttr(llvm::Attribute::ReadOnly);
      }
      buffers_[parameter.name] = {parameter.type, &argument};
    }
    if (launch.sharedBytes > 0) {
      auto* bytes = llvm::ArrayType::get(builder_.getInt8Ty(), launch.sharedBytes);
      shared_ = new llvm::GlobalVariable(module_, bytes, false, llvm::GlobalValue::InternalLinkage,
                                         llvm::UndefValue::get(bytes), name + "_shared", nullptr,
                                         llvm::GlobalValue::NotThreadLocal, kSharedSpace);
      shared_->setAlignment(llvm::Align(kGpuVectorBytes));
    }
    builder_.SetInsertPoint(newBlock("entry"));
    locate();
  }
  void endLaunch() override {
    builder_.CreateRetVoid();
    function_ = nullptr;
  }
  void beginStatement() override {
    open_.push_back(++statements_);
    locate();
  }
  void endStatement() override {
    open_.pop_back();
    locate();
  }

  GpuValue constant(DType type, Scalar value) override {
    return kept(isFloat(type) ? llvm::ConstantFP::get(typeOf(type), value.real)
                              : llvm::ConstantInt::get(typeOf(type), value.integer, isSigned(type)),
                type);
  }
  GpuValue blockNumber() override { return special(llvm::Intrinsic::nvvm_read_ptx_sreg_ctaid_x); }
  GpuValue threadNumber() override { return special(llvm::Intrinsic::nvvm_read_ptx_sreg_tid_x); }

  GpuValue operation(Op op, GpuValue a, GpuValue b) override {
    const llvm::IRBuilderBase::FastMathFlagGuard before(builder_);
    llvm::FastMathFlags flags;
    flags.setAllowContract(isTranscendental(op));  // Within its polynomial.
    builder_.setFastMathFlags(flags);
    return kept(emitOperation(builder_, op, a.type, of(a), of(b)), resultTypeOf(op, a.type));
  }
  GpuValue indexOperation(Op op, GpuValue a, GpuValue b) override {
    // clang-format off
    switch (op) {
      case Op::Add: return kept(builder_.CreateNSWAdd(of(a), of(b)), a.type);
      case Op::Sub: return kept(builder_.CreateNSWSub(of(a), of(b)), a.type);
      case Op::Mul: return kept(builder_.CreateNSWMul(of(a), of(b)), a.type);
      case Op::Div: return kept(builder_.CreateUDiv(of(a), of(b)), a.type);
      default: return kept(builder_.CreateURem(of(a), of(b)), a.type);
    }
    // clang-format on
  }
  GpuValue multiplyAdd(GpuValue a, GpuValue b, GpuValue addend) override {
    return kept(builder_.CreateIntrinsic(typeOf(a.type), llvm::Intrinsic::fma, {of(a), of(b), of(addend)}),
                a.type);
  }
  GpuValue convert(GpuValue value, DType type) override {
    return kept(emitConversion(builder_, of(value), value.type, type, 1), type);
  }
  GpuValue select(GpuValue condition, GpuValue then, GpuValue otherwise) override {
    return kept(builder_.CreateSelect(of(condition), of(then), of(otherwise)), then.type);
  }

  void allocatePrivate(const std::string& name, DType type, int64_t elements) override {
    llvm::IRBuilder<> atEntry(&function_->getEntryBlock(), function_->getEntryBlock().begin());
    buffers_[name] = {type,
                      atEntry.CreateAlloca(llvm::ArrayType::get(typeOf(type), elements), nullptr, name)};
  }
  void allocateShared(const std::string& name, DType type, int64_t byteOffset) override {
    buffers_[name] = {type, builder_.CreateConstGEP1_64(builder_.getInt8Ty(), shared_, byteOffset)};
  }
  std::vector<GpuValue> load(const GpuAccess& access) override {
    const DType type = buffers_.at(access.buffer).first;
    Value* whole = builder_.CreateAlignedLoad(typeOf(type, access.lanes), addressOf(access),
                                              llvm::Align(access.alignment));
    std::vector<GpuValue> lanes(access.lanes);
    for (int lane = 0; lane < access.lanes; ++lane) {
      lanes[lane] = kept(access.lanes > 1 ? builder_.CreateExtractElement(whole, lane) : whole, type);
    }
    return lanes;
  }
  void store(const GpuAccess& access, std::span<const GpuValue> values) override {
    Value* whole =
        access.lanes > 1 ? llvm::PoisonValue::get(typeOf(values[0].type, access.lanes)) : of(values[0]);
    for (int lane = 0; lane < access.lanes && access.lanes > 1; ++lane) {
      whole = builder_.CreateInsertElement(whole, of(values[lane]), lane);
    }
    builder_.CreateAlignedStore(whole, addressOf(access), llvm::Align(access.alignment));
  }

  GpuValue beginLoop(const LoopRange& range, DType counter) override {
    llvm::BasicBlock* before = builder_.GetInsertBlock();
    continueIn(newBlock(range.variable + ".body"));
    llvm::PHINode* value = builder_.CreatePHI(typeOf(counter), 2, range.variable);
    value->addIncoming(llvm::ConstantInt::get(typeOf(counter), range.begin), before);
    loops_.emplace_back(value, range.end);
    return kept(value, counter);
  }
  void endLoop() override {
    const auto [counter, end] = loops_.back();
    loops_.pop_back();
    Value* next = builder_.CreateNSWAdd(counter, llvm::ConstantInt::get(counter->getType(), 1));
    counter->addIncoming(next, builder_.GetInsertBlock());
    llvm::BasicBlock* after = newBlock(counter->getName() + ".done");
    builder_.CreateCondBr(builder_.CreateICmpNE(next, llvm::ConstantInt::get(counter->getType(), end)),
                          counter->getParent(), after);
    builder_.SetInsertPoint(after);
  }
  void beginBranch(GpuValue condition) override {
    llvm::BasicBlock* then = newBlock("then");
    builder_.CreateCondBr(of(condition), then, joins_.emplace_back(newBlock("joined")));
    builder_.SetInsertPoint(then);
  }
  void beginOtherwise() override {
    llvm::BasicBlock* otherwise = std::exchange(joins_.back(), newBlock("joined"));
    builder_.CreateBr(joins_.back());
    builder_.SetInsertPoint(otherwise);
  }
  void endBranch() override {
    continueIn(joins_.back());
    joins_.pop_back();
  }
  void barrier() override {
    builder_.CreateIntrinsic(builder_.getVoidTy(), llvm::Intrinsic::nvvm_barrier0, {});
  }

 private:
  llvm::Type* typeOf(DType type, int lanes = 1) { return llvmType(builder_.getContext(), type, lanes); }
  Value* of(GpuValue value) const { return values_[value.id]; }

  GpuValue kept(Value* value, DType type) {
    values_.push_back(value);
    return {static_cast<int>(values_.size()) - 1, type};
  }

  GpuValue special(llvm::Intrinsic::ID which) {
    return kept(builder_.CreateIntrinsic(builder_.getInt32Ty(), which, {}), DType::Int32);
  }

  void annotate(const char* key, int64_t value) {
    llvm::LLVMContext& context = builder_.getContext();
    module_.getOrInsertNamedMetadata("nvvm.annotations")
        ->addOperand(llvm::MDNode::get(
            context, {llvm::ValueAsMetadata::get(function_), llvm::MDString::get(context, key),
                      llvm::ValueAsMetadata::get(builder_.getInt32(value))}));
  }

  void locate() {
    if (lines_ && function_ != nullptr) {
      builder_.SetCurrentDebugLocation(lines_->at(function_, open_.back()));
    }
  }

  llvm::BasicBlock* newBlock(const llvm::Twine& name) {
    return llvm::BasicBlock::Create(builder_.getContext(), name, function_);
  }

  void continueIn(llvm::BasicBlock* block) {
    builder_.CreateBr(block);
    builder_.SetInsertPoint(block);
  }

  Value* addressOf(const GpuAccess& access) {
    auto [type, address] = buffers_.at(access.buffer);
    if (access.index) {
      address = builder_.CreateGEP(typeOf(type), address, of(*access.index));
    }
    return builder_.CreateConstGEP1_64(typeOf(type), address, access.offset);
  }

  llvm::Module& module_;
  llvm::IRBuilder<> builder_;
  std::optional<StatementLines> lines_;
  std::vector<unsigned> open_;
  unsigned statements_ = 0;
  llvm::Function* function_ = nullptr;
  llvm::GlobalVariable* shared_ = nullptr;
  std::vector<Value*> values_;
  std::map<std::string, std::pair<DType, Value*>> buffers_;
  std::vector<std::pair<llvm::PHINode*, int64_t>> loops_;
  std::vector<llvm::BasicBlock*> joins_;
};

void fill(Backend& backend, const std::function<void(GpuWriter&)>& emit, bool forListing) {
  PtxWriter writer(backend.module(), forListing);
  emit(writer);
  writer.finish();
  backend.optimize();
}

}  // namespace

std::string writePtx(const std::function<void(GpuWriter&)>& emit) {
  Backend backend(Backend::ForPtx{});
  fill(backend, emit, false);
  return backend.assembly();
}

NumberedCode listPtx(const std::function<void(GpuWriter&)>& emit) {
  Backend forIr(Backend::ForPtx{});
  Backend forAssembly(Backend::ForPtx{});
  fill(forIr, emit, true);
  fill(forAssembly, emit, true);
  return {numberedIr(forIr.module()), numberedAssembly(forAssembly.assembly())};
}

}  // namespace hone
