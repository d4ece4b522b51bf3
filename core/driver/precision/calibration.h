#pragma once

#include "driver/precision/quantize.h"
#include "driver/run/samples.h"

// The parts of studyQuantization that concern accuracy. They run on this machine, whatever the target.
namespace hone {

const Graph& graphBefore(const Model& model, std::string_view pass);  // Throws UserError for a kernel file.
inline const Graph& graphBeforeQuantizing(const Model& model) { return graphBefore(model, kCalibratePass); }

// Those of the options' file if they name one, or else the model's. Throws UserError if there are none.
std::vector<Sample> calibrationSamples(const Model& model, const QuantizeOptions& options);

// Sets each layer's input range, and then its signal-to-noise ratio.
void calibrateLayers(const Model& model, std::span<const Sample> samples, const QuantizeOptions& options,
                     std::span<LayerReport> layers, const Progress& progress);

// In decibels, of the worst float output.
std::optional<double> signalToNoiseOf(const Model& quantized, const Model& exact,
                                      std::span<const Sample> samples, const Progress& progress);

}  // namespace hone
