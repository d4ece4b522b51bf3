#include "driver/options/quantize_options.h"

#include "driver/options/field.h"

namespace hone {

Field weightBitsField(int& bits) {
  return {.name = "weight_bits",
          .member = &bits,
          .flag = "--weight-bits",
          .help = Field::tr("7 bits are faster on a CPU with no VNNI"),
          .label = Field::tr("Weights"),
          .choices = {{"8", Field::tr("8 bits")}, {"7", Field::tr("7 bits: faster with no VNNI")}}};
}

Fields fieldsOf(QuantizeOptions& options) {
  return {
      {.name = "max_samples",
       .member = &options.mostSamples,
       .flag = "--max-samples",
       .valueName = "N",
       .help = Field::tr("Calibrate on only the first so many samples, which is quicker"),
       .label = Field::tr("Samples to use"),
       .unset = Field::tr("All"),
       .range = {.least = 1}},
      {.name = "method",
       .member = &options.method,
       .flag = "--calibration-method",
       .help = Field::tr("How the range of each layer's input is chosen"),
       .label = Field::tr("Ranges"),
       .choices = {{"minmax", Field::tr("Smallest to largest")},
                   {"percentile", Field::tr("Percentile")},
                   {"kl", Field::tr("Least KL divergence")}}},
      {.name = "percentile",
       .member = &options.percentile,
       .flag = "--percentile",
       .valueName = "P",
       .help = Field::tr("The percentage of the values that a range holds"),
       .label = Field::tr("Percentile"),
       .range = {.least = 50, .most = 100, .excludesLeast = true},
       .decimals = 4},
      weightBitsField(options.weightBits),
      {.name = "min_snr",
       .member = &options.leastSignalToNoise,
       .flag = "--min-snr",
       .valueName = "DB",
       .help = Field::tr("A noisier layer stays in float"),
       .label = Field::tr("Least SNR"),
       .unit = Field::Unit::Decibels,
       .decimals = 1},
      {.name = "float_layers",
       .member = &options.floatLayers,
       .flag = "--float-layer",
       .valueName = "NAME",
       .help = "Leave this layer in float"},
      {.name = "layer_timing",
       .member = &options.timesLayers,
       .flag = "--no-layer-timing",
       .help = Field::tr("Time each layer and leave in float those that int8 slows down"),
       .label = Field::tr("Leave a layer in float where that is faster")},
  };
}

}  // namespace hone
