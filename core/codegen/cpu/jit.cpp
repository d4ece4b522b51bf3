#include "codegen/cpu/jit.h"

#include <llvm/ExecutionEngine/Orc/LLJIT.h>

#include <algorithm>
#include <optional>

#include "codegen/backend.h"
#include "codegen/cpu/kernel_function.h"
#include "codegen/emitter.h"
#include "codegen/targets.h"
#include "runtime/pool.h"
#include "sketch/cpu/preparation.h"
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

Tensor runLowered(const LoweredKernel& lowered, const Target& target, std::span<const Tensor> arguments,
                  const ThreadPool& pool, const SymbolValues& sizes) {
  const std::vector<Tensor> prepared = prepareArguments(lowered, arguments, pool);
  return emitterOf(lowered.program).runOnce(lowered.program, target, prepared, pool, sizes);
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
  std::vector<Expr> symbols;
  size_t bufferCount = 0;
  KernelScratch scratchBytes;
  std::shared_ptr<std::byte> scratch;
  int64_t allocatedBytes = -1;
  std::vector<int64_t> latestSizes;
  std::optional<ScratchBytes> actualScratch;  // At those.

  // The tuner times runs of under a microsecond, so this is worked out only when the sizes change.
  void sizeScratchFor(std::span<const int64_t> sizes) {
    if (actualScratch && std::ranges::equal(sizes, latestSizes)) {
      return;
    }
    latestSizes.assign(sizes.begin(), sizes.end());
    SymbolValues values;
    for (size_t i = 0; i < sizes.size(); ++i) {
      values[symbols[i]->name] = sizes[i];
    }
    actualScratch = {fixedExtent(bindSymbols(scratchBytes.shared, values)),
                     fixedExtent(bindSymbols(scratchBytes.perThread, values))};
  }
};

JitKernel::JitKernel(const LoopProgram& program, const Target& target) : loaded_(std::make_unique<Loaded>()) {
  expect(hostCanRun(target.withoutGpu()), "this machine can run the target's code");
  loaded_->symbols = program.symbols;
  loaded_->bufferCount = program.buffers.size();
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
  const size_t count = loaded_->symbols.size();
  loaded_->sizeScratchFor(
      {count == 0 ? nullptr : static_cast<const int64_t*>(buffers[loaded_->bufferCount]), count});
  const auto [shared, perThread] = loaded_->actualScratch.value();
  if (const int64_t bytes = shared + pool.threads() * perThread; loaded_->allocatedBytes < bytes) {
    loaded_->scratch = allocateBytes(bytes);
    loaded_->allocatedBytes = bytes;
  }
  std::byte* scratch = loaded_->scratch.get();
  const hone_context context{scratch + shared, scratch, perThread, pool.get()};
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
  return runLowered(lowerPreparation(preparation, kHost), kHost, sources, pool, {});
}

Tensor runKernel(const Kernel& kernel, const Schedule& schedule, const Target& target,
                 std::span<const Tensor> arguments, const ThreadPool& pool, const SymbolValues& sizes) {
  return runLowered(lower(kernel, schedule), target, arguments, pool, sizes);
}

}  // namespace hone
