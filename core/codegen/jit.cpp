#include "codegen/jit.h"

#include <llvm/ExecutionEngine/Orc/LLJIT.h>

#include <algorithm>

#include "codegen/backend.h"
#include "codegen/kernel_function.h"
#include "codegen/targets.h"
#include "runtime/pool.h"
#include "schedule/sketch.h"
#include "support/bytes.h"
#include "support/error.h"

namespace hone {
namespace {

void check(llvm::Error error) {
  if (error) {
    throw InternalError("cannot load generated code: {}", llvm::toString(std::move(error)));
  }
}

template <typename T>
T checked(llvm::Expected<T> result) {
  check(result.takeError());
  return std::move(*result);
}

Tensor runOnce(const LoopProgram& program, const Target& target, std::span<const Tensor> inputs,
               const ThreadPool& pool) {
  Tensor output(program.buffers.back().type);
  std::vector<void*> buffers;
  for (const Tensor& input : inputs) {
    buffers.push_back(input.data());
  }
  buffers.push_back(output.data());
  JitKernel(program, target).run(buffers, pool);
  return output;
}

}  // namespace

ThreadPool::ThreadPool(int threads)
    : threads_(threads), pool_(hone_rt_pool_create(threads), hone_rt_pool_destroy) {
  if (!pool_) {
    throw UserError("cannot start {} threads", threads);
  }
}

struct JitKernel::Loaded {
  std::unique_ptr<llvm::orc::LLJIT> jit;
  void (*function)(void* const*, const hone_context*) = nullptr;
  ScratchBytes scratchBytes;
  std::shared_ptr<std::byte> scratch;
  int scratchThreads = 0;
};

JitKernel::JitKernel(const LoopProgram& program, const Target& target) : loaded_(std::make_unique<Loaded>()) {
  expect(hostCanRun(target), "this machine can run the target's code");
  Backend backend(target);
  loaded_->scratchBytes = emitKernel(backend, "kernel", program, target);
  backend.optimize();
  loaded_->jit =
      checked(llvm::orc::LLJITBuilder().setPlatformSetUp(llvm::orc::setUpInactivePlatform).create());
  llvm::orc::LLJIT& jit = *loaded_->jit;
  const llvm::orc::ExecutorSymbolDef parallel(llvm::orc::ExecutorAddr::fromPtr(&hone_rt_parallel),
                                              llvm::JITSymbolFlags::Exported);
  check(jit.getMainJITDylib().define(
      llvm::orc::absoluteSymbols({{jit.mangleAndIntern("hone_rt_parallel"), parallel}})));
  check(jit.addObjectFile(llvm::MemoryBuffer::getMemBufferCopy(backend.objectCode())));
  loaded_->function = checked(jit.lookup("kernel")).toPtr<decltype(loaded_->function)>();
}

JitKernel::~JitKernel() = default;

void JitKernel::run(std::span<void* const> buffers, const ThreadPool& pool) {
  const ScratchBytes bytes = loaded_->scratchBytes;
  if (loaded_->scratchThreads < pool.threads()) {
    loaded_->scratch = allocateBytes(bytes.shared + pool.threads() * bytes.perThread);
    loaded_->scratchThreads = pool.threads();
  }
  std::byte* scratch = loaded_->scratch.get();
  const hone_context context{scratch + bytes.shared, scratch, bytes.perThread, pool.get()};
  loaded_->function(buffers.data(), &context);
}

Tensor prepareArgument(const ArgumentSource& source, std::span<const Tensor> arguments,
                       const ThreadPool& pool) {
  std::vector<Tensor> sources(source.parameters.size());
  std::ranges::transform(source.parameters, sources.begin(),
                         [&](int parameter) { return arguments[parameter]; });
  return source.preparation ? prepareWeight(*source.preparation, sources, pool) : sources[0];
}

std::vector<Tensor> prepareArguments(const LoweredKernel& lowered, std::span<const Tensor> arguments,
                                     const ThreadPool& pool) {
  std::vector<Tensor> prepared(lowered.arguments.size());
  std::ranges::transform(lowered.arguments, prepared.begin(), [&](const ArgumentSource& source) {
    return prepareArgument(source, arguments, pool);
  });
  return prepared;
}

Tensor prepareWeight(const Kernel& preparation, std::span<const Tensor> sources, const ThreadPool& pool) {
  static const Target kHost = resolveTarget("host");
  return runKernel(preparation, defaultSchedule(preparation, kHost), kHost, sources, pool);
}

Tensor runKernel(const Kernel& kernel, const Schedule& schedule, const Target& target,
                 std::span<const Tensor> arguments, const ThreadPool& pool) {
  const LoweredKernel lowered = lower(kernel, schedule);
  return runOnce(lowered.program, target, prepareArguments(lowered, arguments, pool), pool);
}

}  // namespace hone
