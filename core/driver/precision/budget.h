#pragma once

#include <span>

#include "driver/precision/precision_report.h"

namespace hone {

// The precisions that save the most time for an estimated error of at most `error`. The layers' roundings are
// independent, so their effects add as squares. `fixed` layers keep their precision, whatever it costs.
LayerPrecisions shareOutError(std::span<const PrecisionLayer> layers, const LayerPrecisions& fixed,
                              double error);

double estimateError(std::span<const PrecisionLayer> layers, const LayerPrecisions& precisions);
double estimateSeconds(std::span<const PrecisionLayer> layers, const LayerPrecisions& precisions);

// An int8 step follows its row's largest value, so one outlier makes a whole row coarser, and an unusual
// input may have far more error than any sample. This is the factor for that: 1 with no such layers.
double marginForInt8(std::span<const PrecisionLayer> layers, const LayerPrecisions& precisions);

// What 99 of 100 inputs stay under, if the errors' logarithms scatter normally. Some models amplify the
// rounding of one input many times more than another's, and the worst of a few samples then says little.
double rareErrorOf(std::vector<double> errors);

}  // namespace hone
