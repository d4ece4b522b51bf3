#include "dataset/described.h"

#include <cmath>

#include "codegen/targets.h"
#include "kernel/text.h"
#include "support/error.h"
#include "support/parallel.h"

namespace hone {
namespace {

constexpr size_t kProgramsPerHeldOut = 5;
constexpr size_t kProgramsPerUpdate = 32;

}  // namespace

DescribedDataset::DescribedDataset(const DatasetFile& file, const Describer& describe, bool holdsAllOut,
                                   const Progress& progress) {
  const Target target = file.settings().target;
  std::vector<DatasetProgram> programs = file.programs();
  std::erase_if(programs, [](const DatasetProgram& program) { return program.samples.empty(); });
  if (programs.size() < (holdsAllOut ? 1 : kProgramsPerHeldOut)) {
    throw UserError("the dataset has {} programs, which are too few; add more with `hone dataset`",
                    programs.size());
  }
  features_.resize(programs.size());
  const auto describeOne = [&](size_t position) {
    const DatasetProgram& program = programs[position];
    try {
      const Kernel kernel = parseKernel(program.kernel);
      const FeatureContext context{target, program.threads, countFlops(kernel)};
      features_[position].push_back(describe(kernel, parseSchedule(program.baseline), context));
      for (const DatasetSample& sample : program.samples) {
        features_[position].push_back(describe(kernel, parseSchedule(sample.schedule), context));
      }
    } catch (const UserError& error) {
      throw UserError("in program {} of the dataset: {}", program.number, error.what());
    }
  };
  for (size_t first = 0; first < programs.size(); first += kProgramsPerUpdate) {
    progress.update("Reading the dataset", static_cast<double>(first) / static_cast<double>(programs.size()));
    forEachInParallel(std::min(kProgramsPerUpdate, programs.size() - first), usableCores(),
                      [&](size_t i) { describeOne(first + i); });
  }

  for (size_t position = 0; position < programs.size(); ++position) {
    SpeedupGroup group{features_[position].data()};
    double logSeconds = 0;
    for (const DatasetSample& sample : programs[position].samples) {
      group.samples.push_back({&features_[position][group.samples.size() + 1], sample.speedup()});
      logSeconds += std::log(sample.baselineSeconds);
    }
    group.baselineSeconds = std::exp(logSeconds / static_cast<double>(group.samples.size()));
    (holdsAllOut || (position + 1) % kProgramsPerHeldOut == 0 ? heldOut : training)
        .push_back(std::move(group));
  }
}

int64_t DescribedDataset::trainingSamples() const {
  int64_t count = 0;
  for (const SpeedupGroup& group : training) {
    count += std::ssize(group.samples);
  }
  return count;
}

}  // namespace hone
