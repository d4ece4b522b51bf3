#include "codegen/backend.h"

#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <mutex>

#include "support/error.h"

namespace hone {
namespace {

const llvm::Target& llvmTargetOf(const char* triple) {
  static std::once_flag once;
  std::call_once(once, [] {
    for (const auto initialize :
         {LLVMInitializeX86TargetInfo, LLVMInitializeX86Target, LLVMInitializeX86TargetMC,
          LLVMInitializeX86AsmPrinter, LLVMInitializeX86AsmParser, LLVMInitializeAArch64TargetInfo,
          LLVMInitializeAArch64Target, LLVMInitializeAArch64TargetMC, LLVMInitializeAArch64AsmPrinter,
          LLVMInitializeNVPTXTargetInfo, LLVMInitializeNVPTXTarget, LLVMInitializeNVPTXTargetMC,
          LLVMInitializeNVPTXAsmPrinter}) {
      initialize();
    }
  });
  std::string error;
  const llvm::Target* found = llvm::TargetRegistry::lookupTarget(triple, error);
  expect(found != nullptr, "LLVM supports the architecture");
  return *found;
}

// On AArch64, LLVM's scheduler moves loads so far ahead that a register tile spills. A core that reorders
// instructions itself gains nothing from that, whereas one that does not gains more than the spills cost.
bool keepsSourceOrder(const Target& target) {
  if (target.architecture != Architecture::AArch64) {
    return false;
  }
  const char* triple = tripleOf(target.architecture);
  const std::unique_ptr<llvm::MCSubtargetInfo> cpu(
      llvmTargetOf(triple).createMCSubtargetInfo(triple, target.cpu, ""));
  return cpu->getSchedModel().isOutOfOrder();
}

}  // namespace

const char* tripleOf(Architecture architecture) {
  return architecture == Architecture::X86_64 ? "x86_64-pc-linux-gnu" : "aarch64-unknown-linux-gnu";
}

const llvm::Target& llvmTargetOf(Architecture architecture) { return llvmTargetOf(tripleOf(architecture)); }

Backend::Backend(const Target& target) : target_(target), module_("hone", context_) {
  useMachine(tripleOf(target.architecture),
             target.architecture == Architecture::X86_64 ? "x86-64" : "generic", "");
}

// A driver takes PTX for any earlier GPU than its own, and kernels need nothing that later ones have added.
Backend::Backend(ForPtx /*unused*/) : module_("hone", context_) {
  useMachine("nvptx64-nvidia-cuda", "sm_50", "+ptx60");
}

void Backend::useMachine(const char* triple, const char* cpu, const char* features) {
  machine_.reset(llvmTargetOf(triple).createTargetMachine(triple, cpu, features, {}, llvm::Reloc::PIC_));
  module_.setTargetTriple(triple);
  module_.setDataLayout(machine_->createDataLayout());
}

Backend::~Backend() = default;

llvm::Function* Backend::addKernelFunction(const std::string& name, llvm::FunctionType* type, bool isLocal) {
  auto* function = llvm::Function::Create(
      type, isLocal ? llvm::Function::InternalLinkage : llvm::Function::ExternalLinkage, name, module_);
  // The CPU's name only tunes: as a target it would enable extensions that the runtime does not check.
  std::string features;
  for (const std::string& feature : target_.features) {
    features += (features.empty() ? "+" : ",+") + feature;
  }
  const std::string vectorBits = std::to_string(target_.vectorBytes * 8);
  function->addFnAttr("target-features", features + (target_.vectorBytes == 64 ? ",+evex512" : ""));
  function->addFnAttr("tune-cpu", target_.cpu);
  function->addFnAttr("prefer-vector-width", vectorBits);
  function->addFnAttr("min-legal-vector-width", vectorBits);
  function->addFnAttr("no-builtins");
  function->setDoesNotThrow();
  return function;
}

void Backend::optimize() {
  std::string problems;
  llvm::raw_string_ostream stream(problems);
  if (llvm::verifyModule(module_, &stream)) {
    throw InternalError("the generated LLVM IR is invalid: {}", problems);
  }
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager callGraph;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(machine_.get());
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);
  llvm::ModulePassManager passes;
  llvm::cantFail(builder.parsePassPipeline(passes, "function(sroa,early-cse,instsimplify,simplifycfg,adce)"));
  passes.run(module_, modules);
}

std::string Backend::irText() const {
  std::string text;
  llvm::raw_string_ostream stream(text);
  module_.print(stream, nullptr);
  return text;
}

std::string Backend::emit(bool asAssembly) {
  llvm::SmallString<0> bytes;
  {
    llvm::raw_svector_ostream stream(bytes);
    llvm::legacy::PassManager passes;
    const auto kind = asAssembly ? llvm::CodeGenFileType::AssemblyFile : llvm::CodeGenFileType::ObjectFile;
    auto& machine = static_cast<llvm::LLVMTargetMachine&>(*machine_);
    llvm::TargetPassConfig* config = machine.createPassConfig(passes);
    auto* machineCode = new llvm::MachineModuleInfoWrapperPass(&machine);
    config->setDisableVerify(true);
    if (keepsSourceOrder(target_)) {
      config->disablePass(&llvm::MachineSchedulerID);
    }
    passes.add(config);
    passes.add(machineCode);
    expect(!config->addISelPasses(), "LLVM can select instructions");
    config->addMachinePasses();
    config->setInitialized();
    expect(!machine.addAsmPrinter(passes, stream, nullptr, kind, machineCode->getMMI().getContext()),
           "LLVM can write this kind of file");
    passes.add(llvm::createFreeMachineFunctionPass());
    passes.run(module_);
  }
  return std::string(bytes);
}

}  // namespace hone
