#include "measure/testbed.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "kernel/symbols.h"
#include "kernel/text.h"
#include "measure/output_check.h"
#include "schedule/algorithms/tensorize.h"
#include "support/arithmetic.h"
#include "support/bytes.h"
#include "support/error.h"
#include "support/progress.h"

namespace hone {
namespace {

constexpr int64_t kWorkloadBytes = int64_t{768} << 20;
constexpr int64_t kPreparedWeightBytes = int64_t{256} << 20;

const Stage* integerProductIn(const Kernel& kernel) {
  const auto found = std::ranges::find_if(
      kernel.stages, [&](const Stage& stage) { return matchIntegerProduct(kernel, stage).has_value(); });
  return found != kernel.stages.end() ? &*found : nullptr;
}

// Bytes take all their values. The factor of an integer product's sums is then made small, or every result
// would saturate, and the check would see only its sign.
void suitIntegerProducts(const Kernel& kernel, std::span<const Tensor> arguments) {
  constexpr double kTypicalTerm = 150 * 74;
  constexpr double kWantedResult = 200;
  const Stage* product = integerProductIn(kernel);
  for (size_t position = 0; position < arguments.size() && product != nullptr; ++position) {
    const Tensor& argument = arguments[position];
    if (byteSize(argument.type().dtype) == 1 && argument.type().dtype != DType::Bool) {
      std::mt19937 random(position);
      std::ranges::generate(argument.bytes(), [&] { return static_cast<std::byte>(random()); });
    }
    const bool scalesSums = std::ranges::any_of(kernel.stages, [&](const Stage& stage) {
      const Expr& body = stage.body;
      return body->type == DType::Float32 && body->op == Op::Mul && body[0]->op == Op::Cast &&
             body[0][0]->type == DType::Int32 && body[1]->name == kernel.parameters[position].name;
    });
    for (float& factor : scalesSums ? argument.values<float>() : std::span<float>()) {
      factor *= static_cast<float>(kWantedResult / kTypicalTerm / std::sqrt(pointCount(product->reduceAxes)));
    }
  }
}

// Seeded by position alone, so that kernels with equal parameters can share prepared weights.
std::vector<Tensor> randomArguments(const Kernel& kernel) {
  std::vector<Tensor> arguments;
  for (const Parameter& parameter : kernel.parameters) {
    arguments.push_back(Tensor::random(parameter.type, arguments.size() + 1));
  }
  suitIntegerProducts(kernel, arguments);
  return arguments;
}

// What follows the output among a kernel's buffers: a value for each symbol. Null if it has none.
Tensor sizesOf(const Kernel& kernel) {
  const std::vector<Expr> symbols = symbolsOf(kernel);
  if (symbols.empty()) {
    return {};
  }
  Tensor sizes({DType::Int64, {symbols.size()}});
  std::ranges::transform(symbols, sizes.values<int64_t>().begin(), typicalExtent);
  return sizes;
}

std::vector<void*> buffersOf(std::span<const Tensor> inputs, const Tensor& output, const Tensor& sizes = {}) {
  std::vector<void*> buffers;
  for (const Tensor& input : inputs) {
    buffers.push_back(input.data());
  }
  buffers.insert(buffers.end(), {output.data(), sizes.data()});
  return buffers;
}

}  // namespace

struct Testbed::Workload {
  Workload(Kernel parsed, const Kernel& atItsSizes)
      : kernel(std::move(parsed)),
        hasDot(integerProductIn(atItsSizes) != nullptr),
        sizes(sizesOf(kernel)),
        arguments(randomArguments(atItsSizes)),
        output(atItsSizes.output().type()),
        check(atItsSizes, arguments) {}

  Kernel kernel;  // With its symbols, so that its code is what a library would hold.
  bool hasDot;
  Tensor sizes;
  std::vector<Tensor> arguments;
  Tensor output;
  OutputCheck check;
};

Testbed::Testbed(const MeasureSetup& setup)
    : setup_(setup),
      pool_(setup.runner.empty() ? setup.threads : 1),
      weightRing_(setup.cache == CacheState::Model ? setup.modelWeightBytes : 0,
                  std::max(setup.target.level2Bytes, setup.target.level3Bytes)),
      workloads_(kWorkloadBytes),
      preparedWeights_(kPreparedWeightBytes),
      builds_(setup.target, !setup.runner.empty()) {}

Measurement Testbed::serve(const Request& request) {
  try {
    if (!setup_.runner.empty() && !remote_) {
      remote_.emplace(setup_, weightRing_.period());
    }
    if (setup_.target.hasGpu() && !gpu_) {
      const GpuDevice device(setup_.target.gpu.api);
      builds_.useDevice(device);
      gpu_.emplace(device, setup_);
    }
    if (request.action == Action::Connect) {
      return {};
    }
    expect(!request.schedules.empty(), "a request has a schedule");
    const std::shared_ptr<Workload> workload = workloadFor(request.kernel);
    if (request.action == Action::BuildAhead) {
      builds_.buildAhead(workload->kernel, request.schedules);
      return {};
    }
    if (request.action == Action::Build) {
      return build(*workload, request.schedules.front());
    }
    if (request.action == Action::Check) {
      return check(*workload, request.schedules.front());
    }
    std::vector<Sampler> samplers;
    for (const std::string& schedule : request.schedules) {
      const bool isRival = !samplers.empty();
      samplers.push_back(samplerFor(*workload, isRival ? builds_.rival(workload->kernel, schedule)
                                                       : builds_.candidate(workload->kernel, schedule)));
    }
    const DisturbanceMeter meter;
    return {.seconds = timeInterleaved(samplers, request.effort),
            .wasDisturbed = !remote_ && !gpu_ && meter.wasDisturbed()};
  } catch (const RunnerFault& fault) {
    return {std::string(fault.failure), fault.what()};
  } catch (const GpuFault& fault) {
    return {std::string(kCrashFailure), fault.what()};
  } catch (const std::exception& error) {
    return {std::string(kErrorFailure), error.what()};
  }
}

std::shared_ptr<Testbed::Workload> Testbed::workloadFor(const std::string& kernelText) {
  const Kernel kernel = parseKernel(kernelText);
  const Kernel atItsSizes = bindSymbols(kernel);
  int64_t bytes = 2 * atItsSizes.output().type().byteCount();  // The check keeps a copy.
  for (const Parameter& parameter : atItsSizes.parameters) {
    bytes += parameter.type.byteCount();
  }
  return workloads_.get(kernelText, bytes, [&] { return std::make_shared<Workload>(kernel, atItsSizes); });
}

Tensor Testbed::argumentFor(const Workload& workload, const LoweredKernel& lowered, size_t position) {
  const ArgumentSource& source = lowered.arguments[position];
  if (!source.preparation) {
    return workload.arguments[source.parameters.front()];
  }
  const Buffer& buffer = lowered.program.buffers[position];
  const std::string key = fmt::format("{}{}", source.parameters, toText(*source.preparation));
  return *preparedWeights_.get(key, buffer.type.byteCount(), [&] {
    std::vector<Tensor> sources;
    for (int parameter : source.parameters) {
      sources.push_back(workload.arguments[parameter]);
    }
    const std::shared_ptr<Build> built = builds_.preparation(*source.preparation);
    const std::vector<Tensor> inputs = prepareArguments(built->lowered, sources, pool_);
    auto prepared = std::make_shared<Tensor>(source.preparation->output().type());
    built->code->run(buffersOf(inputs, *prepared), pool_);
    return prepared;
  });
}

Measurement Testbed::build(const Workload& workload, const std::string& scheduleText) {
  const std::shared_ptr<Build> built = builds_.candidate(workload.kernel, scheduleText);
  // Prepared now, and held until the next build, so that none of it counts against the check's time limit.
  latestBuild_.reset();
  latestArguments_.clear();
  for (size_t i = 0; i < built->lowered.arguments.size(); ++i) {
    latestArguments_.push_back(argumentFor(workload, built->lowered, i));
  }
  if (remote_) {
    remote_->send(built, latestArguments_);
  } else if (built->gpu) {
    gpu_->warmUp(*built, latestArguments_, workload.output);
  }
  latestBuild_ = built;
  return {};
}

Measurement Testbed::check(Workload& workload, const std::string& scheduleText) {
  const std::shared_ptr<Build> built = builds_.candidate(workload.kernel, scheduleText);
  if (built != latestBuild_) {
    build(workload, scheduleText);
  }
  const std::vector<void*> buffers = buffersOf(latestArguments_, workload.output, workload.sizes);

  OutputCheck::poison(workload.output);
  if (remote_) {
    built->roughSeconds = remote_->runOnce(workload.output, workload.sizes);
  } else if (built->gpu) {
    built->roughSeconds = gpu_->runOnce(*built, latestArguments_, workload.output);
  } else {
    const Stopwatch clock;
    built->code->run(buffers, pool_);
    built->roughSeconds = clock.seconds();
  }
  if (std::optional<std::string> fault = workload.check.findFault(workload.output)) {
    return {std::string(kWrongFailure), std::move(*fault)};
  }
  return {.seconds = {*built->roughSeconds}};
}

Sampler Testbed::samplerFor(const Workload& workload, const std::shared_ptr<Build>& built) {
  const LoweredKernel& lowered = built->lowered;

  std::vector<Tensor> held;
  std::vector<void*> buffers(lowered.arguments.size());
  RingOffsets ringOffsets;
  int64_t ringBytes = 0;
  for (size_t i = 0; i < buffers.size(); ++i) {
    const TensorType& type = lowered.program.buffers[i].type;
    const ArgumentSource& source = lowered.arguments[i];
    const bool isWeight =
        source.preparation || workload.kernel.parameters[source.parameters.front()].isWeight;
    // The ring's values are arbitrary, which would not do for indices.
    const bool holdsWords =
        source.preparation && (type.dtype == DType::UInt32 || type.dtype == DType::UInt16) && workload.hasDot;
    if (isWeight && (type.dtype == DType::Float32 || holdsWords)) {
      ringOffsets.emplace_back(i, ringBytes);
      ringBytes += roundUp(type.byteCount(), kCacheLineBytes);
    } else {
      buffers[i] = held.emplace_back(argumentFor(workload, lowered, i)).data();
    }
  }
  if (remote_) {
    return remote_->samplerFor(built, held, ringOffsets, ringBytes, workload.output, workload.sizes);
  }
  if (built->gpu) {
    return gpu_->samplerFor(built, held, ringOffsets, ringBytes, workload.output);
  }
  buffers.insert(buffers.end(), {workload.output.data(), workload.sizes.data()});
  weightRing_.reserve(ringBytes);

  auto run = [this, built, held, buffers, ringOffsets, ringBytes]() mutable {
    std::byte* weights = weightRing_.take(ringBytes);
    for (const auto& [position, offset] : ringOffsets) {
      buffers[position] = weights + offset;
    }
    built->code->run(buffers, pool_);
  };
  if (!built->roughSeconds) {
    const Stopwatch clock;
    run();  // A first run is slow: it faults the scratch memory in.
    built->roughSeconds = clock.seconds();
  }
  if (setup_.cache != CacheState::Cold) {
    return makeSampler(run, *built->roughSeconds, setup_.runsPerSample);
  }
  // The ring has no length in this state, so it gives the same stretch each time.
  std::vector<std::span<std::byte>> memory = {workload.output.bytes(),
                                              {weightRing_.take(ringBytes), static_cast<size_t>(ringBytes)}};
  for (const Tensor& input : held) {
    memory.push_back(input.bytes());
  }
  return makeColdSampler(run, std::move(memory), setup_.runsPerSample);
}

}  // namespace hone
