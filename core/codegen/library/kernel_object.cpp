#include "codegen/library/kernel_object.h"

#include "codegen/backend.h"

namespace hone {

KernelObject kernelObjectOf(const std::string& symbol, const LoopProgram& program, const Target& target) {
  Backend backend(target);
  backend.module().getContext().setDiscardValueNames(true);  // Only listings show them.
  const KernelScratch scratch = emitKernel(backend, symbol, program, target);
  backend.optimize();
  return {backend.objectCode(), scratch};
}

}  // namespace hone
