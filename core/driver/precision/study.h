#pragma once

#include <span>

#include "driver/compile/compile.h"
#include "driver/options/precision_options.h"
#include "driver/precision/precision_report.h"
#include "driver/run/samples.h"

namespace hone {

// Whether to measure builds for other bounds too, from which a user may choose.
enum class Curve : bool { Off, On };

// Finds the fastest build that keeps within the options' bound. Any lowering of `model` itself is
// disregarded. Throws UserError, as it does if this machine cannot run the target, and Cancelled.
PrecisionReport studyPrecision(const Model& model, std::span<const Sample> samples,
                               const PrecisionOptions& options, const CompileOptions& compiling, Curve curve,
                               const Progress& progress = {});

}  // namespace hone
