#include "codegen/emitter.h"

#include "codegen/backend.h"
#include "codegen/cpu/kernel_function.h"
#include "codegen/numbering.h"

namespace hone {
namespace {

class CpuEmitter : public DeviceEmitter {
 public:
  FunctionCode generate(const std::string& symbol, const LoopProgram& program,
                        const Target& target) const override {
    return {.cpu = kernelObjectOf(symbol, program, target)};
  }

  CodeListing list(const LoopProgram& program, const Target& target) const override {
    Backend backend(target);
    emitKernel(backend, "kernel", program, target);
    backend.optimize();
    return {backend.irText(), backend.assembly()};
  }

  NumberedCode listNumbered(const LoopProgram& program, const Target& target) const override {
    // Printing the IR strips the lines that the assembly needs, so each has a module of its own.
    Backend forIr(target);
    Backend forAssembly(target);
    for (Backend* backend : {&forIr, &forAssembly}) {
      emitKernel(*backend, "kernel", program, target, /*forListing=*/true);
      backend->optimize();
    }
    return {numberedIr(forIr.module()), numberedAssembly(forAssembly.assembly())};
  }

  Tensor runOnce(const LoopProgram& program, const Target& target, std::span<const Tensor> inputs,
                 const ThreadPool& pool, const SymbolValues& sizes) const override {
    const TensorType& type = program.buffers.back().type;
    Tensor output({type.dtype, bindSymbols(type.shape, sizes)});
    std::vector<int64_t> values = fixedExtents(bindSymbols(program.symbols, sizes));
    std::vector<void*> buffers;
    for (const Tensor& input : inputs) {
      buffers.push_back(input.data());
    }
    buffers.push_back(output.data());
    buffers.push_back(values.data());
    JitKernel(program, target).run(buffers, pool);
    return output;
  }
};

}  // namespace

const DeviceEmitter& cpuEmitter() {
  static const CpuEmitter kEmitter;
  return kEmitter;
}

}  // namespace hone
