#include "cost/analysis/first_estimate.h"

#include <algorithm>
#include <cmath>

namespace hone {
namespace {

constexpr int kSteps = 6;
// Pulls each weight's logarithm towards 0, and the trust towards 1.
constexpr double kWeightPenalty = 0.4;
constexpr double kTrustPenalty = 0.01;
// A larger error, in the logarithm, counts in proportion and not as its square.
constexpr double kOutlierError = 0.15;

using Vector = std::array<double, kCycleParts>;

size_t columnOf(const std::string& name) {
  return static_cast<size_t>(std::ranges::find(featureNames(), name) - featureNames().begin());
}

// The program's totals are in each of its rows.
Cycles weighedCycles(const Features& program, const Cycles& weights) {
  static const size_t kFirst = columnOf("cycles." + std::string(kCyclePartNames[0]));
  Cycles cycles;
  for (size_t part = 0; part < kCycleParts; ++part) {
    cycles.parts[part] = weights.parts[part] * (program.values[kFirst + part] + 1e-12);
  }
  return cycles;
}

// Only differences within a task mean anything, so each of these is centred on its task's mean.
struct Residual {
  double error = 0;  // Measured less estimated, in the logarithm of the time.
  double logCycles = 0;
  Vector slopes{};  // Of logCycles, by the logarithm of each weight.
  double weight = 1;

  void add(const Residual& other, double times) {
    error += times * other.error;
    logCycles += times * other.logCycles;
    for (size_t part = 0; part < kCycleParts; ++part) {
      slopes[part] += times * other.slopes[part];
    }
  }
};

using Tasks = std::map<int, std::vector<TrainingSample>>;

std::vector<Residual> residualsOf(const Tasks& tasks, const Cycles& weights) {
  std::vector<Residual> residuals;
  for (const auto& [task, samples] : tasks) {
    Residual mean;
    for (const TrainingSample& sample : samples) {
      const Cycles cycles = weighedCycles(*sample.features, weights);
      const double total = cycles.total();
      Residual& residual =
          residuals.emplace_back(Residual{-std::log(sample.throughput * total), std::log(total)});
      std::ranges::transform(cycles.parts, residual.slopes.begin(),
                             [&](double part) { return part / total; });
      mean.add(residual, 1 / static_cast<double>(samples.size()));
    }
    for (Residual& residual : std::span(residuals).last(samples.size())) {
      residual.add(mean, -1);
      residual.weight = kOutlierError / std::max(std::abs(residual.error), kOutlierError);
    }
  }
  return residuals;
}

// One step of Gauss-Newton. Its equations are few and their matrix is positive definite, so Gauss-Seidel
// does.
void improve(Cycles& weights, const std::vector<Residual>& residuals) {
  std::array<Vector, kCycleParts> matrix{};
  Vector wanted{};
  for (size_t i = 0; i < kCycleParts; ++i) {
    matrix[i][i] = kWeightPenalty;
    wanted[i] = -kWeightPenalty * std::log(weights.parts[i]);
    for (const Residual& residual : residuals) {
      wanted[i] += residual.weight * residual.slopes[i] * residual.error;
      for (size_t j = 0; j < kCycleParts; ++j) {
        matrix[i][j] += residual.weight * residual.slopes[i] * residual.slopes[j];
      }
    }
  }
  Vector step{};
  for (size_t update = 0; update < 200 * kCycleParts; ++update) {
    const size_t i = update % kCycleParts;
    step[i] +=
        (wanted[i] - std::inner_product(step.begin(), step.end(), matrix[i].begin(), 0.0)) / matrix[i][i];
  }
  for (size_t i = 0; i < kCycleParts; ++i) {
    weights.parts[i] *= std::exp(std::clamp(step[i], -1.0, 1.0));
  }
}

double trustOf(const std::vector<Residual>& residuals) {
  double agreement = kTrustPenalty;
  double spread = kTrustPenalty;
  for (const Residual& residual : residuals) {
    agreement += residual.logCycles * (residual.logCycles + residual.error);
    spread += residual.logCycles * residual.logCycles;
  }
  return std::clamp(agreement / spread, 0.0, 1.0);
}

}  // namespace

double estimatedCyclesOf(const Features& program) {
  static const size_t kCycles = columnOf("per_flop.cycles");
  static const size_t kFlops = columnOf("program.flops");
  return double{program.values.at(kCycles)} * program.values.at(kFlops);
}

void scaleEstimatedCycles(Features& program, double factor) {
  static const size_t kTotal = columnOf("per_flop.cycles");
  static const size_t kFirst = columnOf("cycles." + std::string(kCyclePartNames[0]));
  for (size_t row = 0; row < program.values.size(); row += featureNames().size()) {
    program.values[row + kTotal] *= static_cast<float>(factor);
    for (float& part : std::span(program.values).subspan(row + kFirst, kCycleParts)) {
      part *= static_cast<float>(factor);
    }
  }
}

FirstEstimate::FirstEstimate(std::span<const TrainingSample> samples) {
  Tasks tasks;
  for (const TrainingSample& sample : samples) {
    if (sample.throughput > 0 && sample.features->rows() > 0) {
      tasks[sample.task].push_back(sample);
    }
  }
  isFitted_ = !tasks.empty();
  weights_.parts.fill(1);
  for (int step = 0; step < kSteps; ++step) {
    improve(weights_, residualsOf(tasks, weights_));
  }
  trust_ = trustOf(residualsOf(tasks, weights_));

  std::map<KernelKey, double> counts;
  for (const auto& [task, timed] : tasks) {
    for (const TrainingSample& sample : timed) {
      offsets_[keyOf(*sample.features)] += std::log(sample.throughput) - logSpeedOf(*sample.features);
      ++counts[keyOf(*sample.features)];
    }
  }
  for (auto& [key, offset] : offsets_) {
    offset /= counts[key];
    usualOffset_ += offset / static_cast<double>(offsets_.size());
  }
}

double FirstEstimate::throughputOf(const Features& program) const {
  if (!isFitted_ || program.rows() == 0) {
    return 0;
  }
  const auto known = offsets_.find(keyOf(program));
  const double logarithm = logSpeedOf(program) + (known == offsets_.end() ? usualOffset_ : known->second);
  // A claim to beat the best by far is seldom true, but its order is worth keeping.
  return logarithm < 0 ? std::exp(logarithm) : 1 + std::log1p(logarithm);
}

FirstEstimate::KernelKey FirstEstimate::keyOf(const Features& program) {
  static const size_t kFlops = columnOf("program.flops");
  static const size_t kOutputBytes = columnOf("program.output_bytes");
  return {program.values[kFlops], program.values[kOutputBytes]};
}

double FirstEstimate::logSpeedOf(const Features& program) const {
  return -trust_ * std::log(weighedCycles(program, weights_).total());
}

}  // namespace hone
