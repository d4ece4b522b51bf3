#include "driver/precision/plan_file.h"

#include <fmt/format.h>

#include <array>

#include "driver/options/json_file.h"
#include "support/error.h"
#include "support/replace_file.h"

namespace hone {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kKind = "quantisation plan";
constexpr const char* kVersionKey = "hone_quantization";
constexpr int kVersion = 2;  // It adds the precisions, and a plan without any is still written as 1.

}  // namespace

Json jsonOf(const LayerPrecisions& precisions) {
  Json json = Json::object();
  for (const auto& [layer, precision] : precisions) {
    json[layer] = nameOf(precision);
  }
  return json;
}

LayerPrecisions precisionsOf(const Json& json) {
  LayerPrecisions precisions;
  for (const auto& [layer, name] : json.get<std::map<std::string, std::string>>()) {
    const std::optional<Precision> precision = precisionNamed(name);
    if (!precision) {
      throw UserError("the precision of '{}' is '{}', and must be one of {}", layer, name,
                      fmt::join(kPrecisionNames, ", "));
    }
    precisions[layer] = *precision;
  }
  return precisions;
}

Json jsonOf(const QuantizationPlan& plan) {
  Json json = {{kVersionKey, plan.precisions.empty() ? 1 : kVersion},
               {"weight_bits", plan.weightBits},
               {"input_ranges", Json::object()}};
  for (const auto& [layer, range] : plan.inputRanges) {
    json["input_ranges"][layer] = {range.low, range.high};
  }
  if (!plan.precisions.empty()) {
    json["precisions"] = jsonOf(plan.precisions);
  }
  json["weight_hashes"] = plan.weightHashes;
  return json;
}

QuantizationPlan planOf(const Json& json) {
  if (json.at(kVersionKey) != 1 && json.at(kVersionKey) != kVersion) {
    throw UserError("this is quantisation format {}, and this Hone reads formats 1 to {}",
                    json[kVersionKey].dump(), kVersion);
  }
  if (json.at("weight_bits") != 7 && json.at("weight_bits") != 8) {
    throw UserError("\"weight_bits\" must be 7 or 8");
  }
  QuantizationPlan plan{.weightBits = json.at("weight_bits"),
                        .weightHashes = json.value("weight_hashes", std::set<uint64_t>()),
                        .precisions = precisionsOf(json.value("precisions", Json::object()))};
  for (const auto& [layer, range] :
       json.at("input_ranges").get<std::map<std::string, std::array<double, 2>>>()) {
    checkRange(plan.inputRanges[layer] = {range[0], range[1]}, layer);
  }
  return plan;
}

QuantizationPlan readQuantizationPlan(const std::filesystem::path& file) {
  QuantizationPlan plan;
  readSmallFile(file, kKind, [&](std::string_view text) { plan = planOf(parseJson(text, kKind)); });
  return plan;
}

void writeQuantizationPlan(const QuantizationPlan& plan, const std::filesystem::path& file) {
  replaceFile(file, jsonText(jsonOf(plan)));
}

void checkRange(const ValueRange& range, const std::string& layer) {
  if (range.low > range.high) {
    throw UserError("the range of '{}' must have its lower end first", layer);
  }
}

}  // namespace hone
