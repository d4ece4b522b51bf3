#pragma once

#include <map>
#include <memory>
#include <string>

#include "codegen/cpu/jit.h"

namespace hone {

// Runs kernels on this machine with their default schedules, and compiles each distinct one once.
class KernelCache {
 public:
  KernelCache();

  Tensor run(const Kernel& kernel, std::span<const Tensor> arguments);
  Tensor prepare(const Kernel& preparation, std::span<const Tensor> sources);  // As prepareWeight does.
  // Compiles these side by side, for `prepare` to find.
  void compilePreparations(std::span<const Kernel* const> preparations);
  size_t size() const { return entries_.size(); }
  const Target& target() const { return host_; }
  const ThreadPool& pool() const { return pool_; }

 private:
  struct Entry {
    Entry(LoweredKernel lowered, const Target& target)
        : code(lowered.program, target), arguments(std::move(lowered.arguments)) {}

    JitKernel code;
    std::vector<ArgumentSource> arguments;
  };

  Tensor run(Entry& entry, const Kernel& kernel, std::span<const Tensor> arguments);

  Target host_;
  ThreadPool pool_;
  std::map<std::string, std::unique_ptr<Entry>> entries_;  // By the kernel's text.
};

}  // namespace hone
