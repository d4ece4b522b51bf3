#include "codegen/cpu/portable_kernel.h"

#include "codegen/backend.h"
#include "codegen/library/link.h"
#include "expr/symbol.h"

namespace hone {

PortableKernel::PortableKernel(const LoopProgram& program, const Target& target) {
  Backend backend(target);
  const KernelScratch bytes = emitKernel(backend, "kernel", program, target);
  scratch = {typicalExtent(bytes.shared), typicalExtent(bytes.perThread)};
  backend.optimize();
  if (llvm::Function* parallel = backend.module().getFunction("hone_rt_parallel")) {
    parallel->setName("hone_runner_parallel");
  }
  for (llvm::Function& function : backend.module()) {
    if (!function.hasLocalLinkage() && !function.isIntrinsic()) {
      function.setVisibility(llvm::Function::DefaultVisibility);
      function.setDSOLocal(false);
    }
  }
  library = linkForRunner(backend.objectCode(), target);
}

}  // namespace hone
