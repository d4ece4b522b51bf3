#pragma once

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include <memory>
#include <string>

#include "target/target.h"

namespace llvm {
class Target;
class TargetMachine;
}  // namespace llvm

// Private to codegen/, like every header here that includes LLVM.
namespace hone {

// Sets LLVM up the first time.
const llvm::Target& llvmTargetOf(Architecture architecture);
const char* tripleOf(Architecture architecture);

// One LLVM module for a target, and the way from it to machine code.
class Backend {
 public:
  struct ForPtx {};

  explicit Backend(const Target& target);
  explicit Backend(ForPtx);
  ~Backend();

  const Target& target() const { return target_; }
  llvm::Module& module() { return module_; }
  // A function that may use the target's extensions; other functions run on any CPU of the architecture.
  llvm::Function* addKernelFunction(const std::string& name, llvm::FunctionType* type, bool isLocal);

  // A short pipeline: the loop passes have already unrolled and vectorised.
  void optimize();
  std::string irText() const;
  std::string objectCode() { return emit(false); }
  std::string assembly() { return emit(true); }

 private:
  void useMachine(const char* triple, const char* cpu, const char* features);
  std::string emit(bool asAssembly);

  Target target_;
  llvm::LLVMContext context_;
  llvm::Module module_;
  std::unique_ptr<llvm::TargetMachine> machine_;
};

}  // namespace hone
