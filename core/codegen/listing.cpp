#include "codegen/listing.h"

#include "codegen/backend.h"
#include "codegen/kernel_function.h"

namespace hone {

CodeListing listCode(const LoopProgram& program, const Target& target) {
  Backend backend(target);
  emitKernel(backend, "kernel", program, target);
  backend.optimize();
  return {backend.irText(), backend.assembly()};
}

}  // namespace hone
