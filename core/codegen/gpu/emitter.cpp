#include "codegen/emitter.h"

#include "codegen/gpu/device.h"

namespace hone {
namespace {

class GpuEmitter : public DeviceEmitter {
 public:
  FunctionCode generate(const std::string& /*symbol*/, const LoopProgram& program,
                        const Target& target) const override {
    return {.gpu = generateGpuCode(program, target)};
  }

  CodeListing list(const LoopProgram& program, const Target& target) const override {
    return {listGpuCode(program, target).llvmIr.text, generateGpuCode(program, target).source};
  }

  NumberedCode listNumbered(const LoopProgram& program, const Target& target) const override {
    return listGpuCode(program, target);
  }

  Tensor runOnce(const LoopProgram& program, const Target& target, std::span<const Tensor> inputs,
                 const ThreadPool& /*pool*/, const SymbolValues& /*sizes*/) const override {
    return runOnGpu(program, target, inputs);
  }
};

}  // namespace

const DeviceEmitter& gpuEmitter() {
  static const GpuEmitter kEmitter;
  return kEmitter;
}

}  // namespace hone
