#include "codegen/gpu/device.h"

#include <llvm/ADT/StringRef.h>

#include "runtime/error.h"

namespace hone {
namespace {

const hone_gpu_api* functionsOf(GpuApi api) { return api == GpuApi::Cuda ? &hone_rt_cuda : &hone_rt_opencl; }

void check(bool hasFailed) {
  if (hasFailed) {
    throw GpuFault(hone_rt_last_error());
  }
}

GpuPresence probe(GpuApi api) {
  GpuPresence presence;
  if (void* gpu = functionsOf(api)->open(&presence.facts)) {
    functionsOf(api)->close(gpu);
  } else {
    presence.whyAbsent = hone_rt_last_error();
  }
  return presence;
}

}  // namespace

std::string GpuPresence::model() const { return llvm::StringRef(facts.name).trim().str(); }

const GpuPresence& presenceOf(GpuApi api) {
  if (api == GpuApi::Cuda) {
    static const GpuPresence kOfCuda = probe(api);
    return kOfCuda;
  }
  static const GpuPresence kOfOpenCl = probe(api);
  return kOfOpenCl;
}

GpuDevice::GpuDevice(GpuApi api) : api_(functionsOf(api)) {
  hone_gpu_facts facts{};
  void* gpu = api_->open(&facts);
  check(gpu == nullptr);
  gpu_.reset(gpu, api_->close);
}

GpuDevice::Handle GpuDevice::owned(void* object, void (*giveBack)(void*, void*)) const {
  check(object == nullptr);
  return {object, [gpu = gpu_, giveBack](void* unused) { giveBack(gpu.get(), unused); }};
}

GpuDevice::Handle GpuDevice::allocate(int64_t bytes) const {
  return owned(api_->allocate(gpu_.get(), std::max<int64_t>(bytes, 1)), api_->release);
}

void GpuDevice::upload(hone_gpu_address to, std::span<const std::byte> bytes) const {
  check(api_->upload(gpu_.get(), to, bytes.data(), std::ssize(bytes)) != 0);
}

GpuDevice::Handle GpuDevice::copyOf(const Tensor& tensor) const {
  Handle memory = allocate(tensor.type().byteCount());
  upload({memory.get(), 0}, tensor.bytes());
  return memory;
}

void GpuDevice::download(const Tensor& to, const Handle& from) const {
  check(api_->download(gpu_.get(), to.data(), {from.get(), 0}, to.type().byteCount()) != 0);
}

GpuDevice::Handle GpuDevice::load(const std::string& source) const {
  return owned(api_->load(gpu_.get(), source.c_str()), api_->unload);
}

GpuDevice::Handle GpuDevice::record(std::span<const hone_gpu_launch> launches) const {
  return owned(api_->record(gpu_.get(), launches.data(), std::ssize(launches)), api_->forget);
}

void GpuDevice::replayAndWait(const Handle& recording) const {
  check(api_->replay(gpu_.get(), recording.get()) != 0 || api_->wait(gpu_.get()) != 0);
}

GpuKernel::GpuKernel(const LoopProgram& program, const Target& target, const GpuDevice& device)
    : code_(generateGpuCode(program, target)), program_(device.load(code_.source)) {}

void GpuKernel::appendLaunches(std::span<const hone_gpu_address> buffers, void* scratch,
                               std::vector<hone_gpu_launch>& launches) const {
  for (int64_t entry = 0; const GpuCode::Step& step : code_.steps) {
    hone_gpu_launch launch{program_.get(), entry++, step.blocks, step.threads};
    for (const GpuCode::Argument& argument : step.arguments) {
      launch.arguments[launch.argumentCount++] = argument.buffer == GpuCode::Argument::kScratch
                                                     ? hone_gpu_address{scratch, argument.offset}
                                                     : buffers[argument.buffer];
    }
    launches.push_back(launch);
  }
}

Tensor runOnGpu(const LoopProgram& program, const Target& target, std::span<const Tensor> inputs) {
  const GpuDevice device(target.gpu.api);
  const GpuKernel kernel(program, target, device);
  const GpuDevice::Handle scratch = device.allocate(kernel.scratchBytes());
  Tensor output(program.buffers.back().type);
  std::vector<GpuDevice::Handle> memories;
  std::vector<hone_gpu_address> buffers;
  for (size_t i = 0; i <= inputs.size(); ++i) {
    memories.push_back(i < inputs.size() ? device.copyOf(inputs[i])
                                         : device.allocate(output.type().byteCount()));
    buffers.push_back({memories.back().get(), 0});
  }
  std::vector<hone_gpu_launch> launches;
  kernel.appendLaunches(buffers, scratch.get(), launches);
  device.replayAndWait(device.record(launches));
  device.download(output, memories.back());
  return output;
}

}  // namespace hone
