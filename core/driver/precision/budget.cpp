#include "driver/precision/budget.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace hone {
namespace {

// Of a layer's own time and of all the layers'. Less is noise.
constexpr double kLeastSaving = 0.03;
constexpr double kLeastSavingOfAll = 1e-4;

const PrecisionLayer::Cost& costIn(const PrecisionLayer& layer, const LayerPrecisions& precisions) {
  const auto own = precisions.find(layer.name);
  const auto cost = own != precisions.end() ? layer.costs.find(own->second) : layer.costs.end();
  return cost != layer.costs.end() ? cost->second : layer.costs.at(Precision::Float32);
}

}  // namespace

double estimateError(std::span<const PrecisionLayer> layers, const LayerPrecisions& precisions) {
  double squares = 0;
  for (const PrecisionLayer& layer : layers) {
    squares += std::pow(costIn(layer, precisions).effect, 2);
  }
  return std::sqrt(squares);
}

double estimateSeconds(std::span<const PrecisionLayer> layers, const LayerPrecisions& precisions) {
  double seconds = 0;
  for (const PrecisionLayer& layer : layers) {
    seconds += costIn(layer, precisions).seconds;
  }
  return seconds;
}

double marginForInt8(std::span<const PrecisionLayer> layers, const LayerPrecisions& precisions) {
  constexpr double kMarginOfInt8Alone = 1.5;
  LayerPrecisions bytes = precisions;
  std::erase_if(bytes, [](const auto& entry) { return entry.second != Precision::Int8; });
  const double all = estimateError(layers, precisions);
  return all > 0 ? std::lerp(1, kMarginOfInt8Alone, std::pow(estimateError(layers, bytes) / all, 2)) : 1;
}

double rareErrorOf(std::vector<double> errors) {
  constexpr double kDeviations = 2.33;
  std::erase(errors, 0);
  if (errors.size() < 2) {
    return 0;
  }
  const auto count = static_cast<double>(errors.size());
  double mean = 0;
  double variance = 0;
  std::ranges::for_each(errors, [&](double error) { mean += std::log(error) / count; });
  std::ranges::for_each(errors,
                        [&](double error) { variance += std::pow(std::log(error) - mean, 2) / (count - 1); });
  // Student's t, to first order, since the variance is itself an estimate.
  const double deviations = kDeviations * (1 + (kDeviations * kDeviations + 1) / (4 * (count - 1)));
  return std::exp(mean + deviations * std::sqrt(variance * (1 + 1 / count)));
}

// One move at a time: of those that still fit, the one that saves the most for what it adds.
LayerPrecisions shareOutError(std::span<const PrecisionLayer> layers, const LayerPrecisions& fixed,
                              double error) {
  LayerPrecisions chosen = fixed;
  const double allSeconds = estimateSeconds(layers, {});
  struct Move {
    const PrecisionLayer* layer;
    Precision to;
    double added;
    double worth;
  };
  for (double left = error * error - std::pow(estimateError(layers, fixed), 2);;) {
    std::optional<Move> best;
    for (const PrecisionLayer& layer : layers) {
      const PrecisionLayer::Cost& now = costIn(layer, chosen);
      for (const auto& [precision, cost] : layer.costs) {
        const double saved = now.seconds - cost.seconds;
        const double added = cost.effect * cost.effect - now.effect * now.effect;
        const double worth = added > 0 ? saved / added : INFINITY;
        if (!layer.isPinned && !fixed.contains(layer.name) && added <= left &&
            saved > std::max(kLeastSaving * now.seconds, kLeastSavingOfAll * allSeconds) &&
            (!best || worth > best->worth)) {
          best = {&layer, precision, added, worth};
        }
      }
    }
    if (!best) {
      break;
    }
    chosen[best->layer->name] = best->to;
    left -= best->added;
  }
  std::erase_if(chosen, [](const auto& entry) { return entry.second == Precision::Float32; });
  return chosen;
}

}  // namespace hone
