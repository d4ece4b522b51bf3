#pragma once

#include <memory>
#include <span>

#include "codegen/gpu/code.h"
#include "kernel/tensor.h"
#include "runtime/gpu/api.h"

namespace hone {

// The driver failed, and may be of no more use to this process.
struct GpuFault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// What this machine has for a driver. It is asked once.
struct GpuPresence {
  hone_gpu_facts facts{};
  std::string whyAbsent;  // Empty if there is a device.

  std::string model() const;
};

const GpuPresence& presenceOf(GpuApi api);

// A GPU in this process, through the code that exported libraries use. Any call may throw GpuFault.
class GpuDevice {
 public:
  using Handle = std::shared_ptr<void>;  // It keeps the device open.

  explicit GpuDevice(GpuApi api);

  Handle allocate(int64_t bytes) const;
  void upload(hone_gpu_address to, std::span<const std::byte> bytes) const;
  Handle copyOf(const Tensor& tensor) const;
  void download(const Tensor& to, const Handle& from) const;
  Handle load(const std::string& source) const;
  Handle record(std::span<const hone_gpu_launch> launches) const;
  void replayAndWait(const Handle& recording) const;

 private:
  Handle owned(void* object, void (*giveBack)(void*, void*)) const;

  const hone_gpu_api* api_;
  Handle gpu_;
};

// A GPU program, compiled by the device's driver.
class GpuKernel {
 public:
  GpuKernel(const LoopProgram& program, const Target& target, const GpuDevice& device);

  int64_t scratchBytes() const { return code_.scratchBytes; }
  // `buffers` follow the program's.
  void appendLaunches(std::span<const hone_gpu_address> buffers, void* scratch,
                      std::vector<hone_gpu_launch>& launches) const;

 private:
  GpuCode code_;
  GpuDevice::Handle program_;
};

Tensor runOnGpu(const LoopProgram& program, const Target& target, std::span<const Tensor> inputs);

}  // namespace hone
