#include "measure/testbed.h"

#include <fmt/ranges.h>

#include "kernel/text.h"
#include "measure/output_check.h"
#include "support/arithmetic.h"
#include "support/bytes.h"
#include "support/error.h"
#include "support/progress.h"

namespace hone {
namespace {

constexpr int64_t kWorkloadBytes = int64_t{768} << 20;
constexpr int64_t kPreparedWeightBytes = int64_t{256} << 20;
constexpr int64_t kBuildsKept = 64;

// Seeded by position alone, so that kernels with equal parameters can share prepared weights.
std::vector<Tensor> randomArguments(const Kernel& kernel) {
  std::vector<Tensor> arguments;
  for (const Parameter& parameter : kernel.parameters) {
    arguments.push_back(Tensor::random(parameter.type, arguments.size() + 1));
  }
  return arguments;
}

}  // namespace

struct Testbed::Workload {
  Workload(std::string kernelText, Kernel parsed)
      : text(std::move(kernelText)),
        kernel(std::move(parsed)),
        arguments(randomArguments(kernel)),
        output(kernel.output().type()),
        check(kernel, arguments) {}

  std::string text;
  Kernel kernel;
  std::vector<Tensor> arguments;
  Tensor output;
  OutputCheck check;
};

struct Testbed::Build {
  Build(LoweredKernel source, const Target& target)
      : lowered(std::move(source)), code(lowered.program, target) {}

  LoweredKernel lowered;
  JitKernel code;
  std::optional<double> roughSeconds;
};

Testbed::Testbed(const MeasureSetup& setup)
    : target_(setup.target),
      pool_(setup.threads),
      weightRing_(setup.modelWeightBytes, std::max(setup.target.level2Bytes, setup.target.level3Bytes)),
      workloads_(kWorkloadBytes),
      preparedWeights_(kPreparedWeightBytes),
      builds_(kBuildsKept) {}

Measurement Testbed::serve(const Request& request) {
  try {
    expect(!request.schedules.empty(), "a request has a schedule");
    const std::shared_ptr<Workload> workload = workloadFor(request.kernel);
    if (request.action == Action::Build) {
      return build(*workload, request.schedules.front());
    }
    if (request.action == Action::Check) {
      return check(*workload, request.schedules.front());
    }
    std::vector<Sampler> samplers;
    for (const std::string& schedule : request.schedules) {
      samplers.push_back(samplerFor(*workload, schedule));
    }
    return {.seconds = timeInterleaved(samplers, request.effort)};
  } catch (const std::exception& error) {
    return {std::string(kErrorFailure), error.what()};
  }
}

std::shared_ptr<Testbed::Workload> Testbed::workloadFor(const std::string& kernelText) {
  const Kernel kernel = parseKernel(kernelText);
  int64_t bytes = 2 * kernel.output().type().byteCount();  // The check keeps a copy.
  for (const Parameter& parameter : kernel.parameters) {
    bytes += parameter.type.byteCount();
  }
  return workloads_.get(kernelText, bytes, [&] { return std::make_shared<Workload>(kernelText, kernel); });
}

std::shared_ptr<Testbed::Build> Testbed::buildFor(const Workload& workload, const std::string& scheduleText) {
  return builds_.get(workload.text + scheduleText, 1, [&] {
    return std::make_shared<Build>(lower(workload.kernel, parseSchedule(scheduleText)), target_);
  });
}

Tensor Testbed::argumentFor(const Workload& workload, const LoweredKernel& lowered, size_t position) {
  const ArgumentSource& source = lowered.arguments[position];
  if (!source.preparation) {
    return workload.arguments[source.parameters.front()];
  }
  const Buffer& buffer = lowered.program.buffers[position];
  const std::string key = fmt::format("{}{}", source.parameters, toText(*source.preparation));
  return *preparedWeights_.get(key, buffer.type.byteCount(), [&] {
    return std::make_shared<Tensor>(prepareArgument(source, workload.arguments, pool_));
  });
}

Measurement Testbed::build(const Workload& workload, const std::string& scheduleText) {
  const std::shared_ptr<Build> built = buildFor(workload, scheduleText);
  // Prepared now, and held until the next build, so that none of it counts against the check's time limit.
  latestBuild_.reset();
  latestArguments_.clear();
  for (size_t i = 0; i < built->lowered.arguments.size(); ++i) {
    latestArguments_.push_back(argumentFor(workload, built->lowered, i));
  }
  latestBuild_ = built;
  return {};
}

Measurement Testbed::check(Workload& workload, const std::string& scheduleText) {
  const std::shared_ptr<Build> built = buildFor(workload, scheduleText);
  if (built != latestBuild_) {
    build(workload, scheduleText);
  }
  std::vector<void*> buffers;
  for (const Tensor& argument : latestArguments_) {
    buffers.push_back(argument.data());
  }
  buffers.push_back(workload.output.data());

  OutputCheck::poison(workload.output);
  const Stopwatch clock;
  built->code.run(buffers, pool_);
  built->roughSeconds = clock.seconds();
  if (std::optional<std::string> fault = workload.check.findFault(workload.output)) {
    return {std::string(kWrongFailure), std::move(*fault)};
  }
  return {.seconds = {*built->roughSeconds}};
}

Sampler Testbed::samplerFor(const Workload& workload, const std::string& scheduleText) {
  const std::shared_ptr<Build> built = buildFor(workload, scheduleText);
  const LoweredKernel& lowered = built->lowered;

  std::vector<Tensor> held;
  std::vector<void*> buffers(lowered.arguments.size());
  std::vector<std::pair<size_t, int64_t>> ringOffsets;  // By position among the buffers.
  int64_t ringBytes = 0;
  for (size_t i = 0; i < buffers.size(); ++i) {
    const TensorType& type = lowered.program.buffers[i].type;
    const ArgumentSource& source = lowered.arguments[i];
    const bool isWeight =
        source.preparation || workload.kernel.parameters[source.parameters.front()].isWeight;
    if (isWeight && type.dtype == DType::Float32) {
      ringOffsets.emplace_back(i, ringBytes);
      ringBytes += roundUp(type.byteCount(), kCacheLineBytes);
    } else {
      buffers[i] = held.emplace_back(argumentFor(workload, lowered, i)).data();
    }
  }
  buffers.push_back(workload.output.data());
  weightRing_.reserve(ringBytes);

  auto run = [this, built, held, buffers, ringOffsets, ringBytes]() mutable {
    std::byte* weights = weightRing_.take(ringBytes);
    for (const auto& [position, offset] : ringOffsets) {
      buffers[position] = weights + offset;
    }
    built->code.run(buffers, pool_);
  };
  if (!built->roughSeconds) {
    const Stopwatch clock;
    run();  // A first run is slow: it faults the scratch memory in.
    built->roughSeconds = clock.seconds();
  }
  return makeSampler(run, *built->roughSeconds);
}

}  // namespace hone
