#include "codegen/listing.h"

#include "codegen/emitter.h"

namespace hone {

CodeListing listCode(const LoopProgram& program, const Target& target) {
  return emitterOf(program).list(program, target);
}

NumberedCode listNumberedCode(const LoopProgram& program, const Target& target) {
  return emitterOf(program).listNumbered(program, target);
}

}  // namespace hone
