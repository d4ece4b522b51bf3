#pragma once

#include <nlohmann/json_fwd.hpp>

#include <filesystem>
#include <string>

#include "passes/pipeline.h"

// A quantisation plan as JSON: a project's "quantization", or a file of its own.
namespace hone {

nlohmann::ordered_json jsonOf(const QuantizationPlan& plan);
QuantizationPlan planOf(
    const nlohmann::ordered_json& json);  // Throws UserError, or the JSON library's error.

// The same for a plan's precisions alone.
nlohmann::ordered_json jsonOf(const LayerPrecisions& precisions);
LayerPrecisions precisionsOf(const nlohmann::ordered_json& json);

// Both throw UserError, naming the file.
QuantizationPlan readQuantizationPlan(const std::filesystem::path& file);
void writeQuantizationPlan(const QuantizationPlan& plan, const std::filesystem::path& file);

void checkRange(const ValueRange& range, const std::string& layer);  // Throws UserError if it is reversed.

}  // namespace hone
