#include "driver/precision/precision_report.h"

#include <nlohmann/json.hpp>

#include "driver/precision/plan_file.h"
#include "support/require.h"

namespace hone {
namespace {

using Json = nlohmann::ordered_json;

PrecisionLayer layerOf(const Json& json) {
  PrecisionLayer layer{json.at("name"), json.at("op"), json.at("pinned")};
  for (const std::string_view name : kPrecisionNames) {
    if (const auto cost = json.find(name); cost != json.end()) {
      layer.costs[precisionNamed(name).value()] = {cost->at("seconds"), cost->at("effect")};
    }
  }
  require(layer.costs.contains(Precision::Float32), "the layer '{}' lacks its time in float32", layer.name);
  return layer;
}

}  // namespace

Json jsonOf(const PrecisionReport& report) {
  if (report.builds.empty()) {
    return Json::object();
  }
  const PrecisionBuild& chosen = report.builds[report.chosen];
  Json layers = Json::array();
  for (const PrecisionLayer& layer : report.layers) {
    Json& json = layers.emplace_back(Json{{"name", layer.name},
                                          {"op", layer.op},
                                          {"choice", nameOf(chosen.precisionOf(layer.name))},
                                          {"pinned", layer.isPinned}});
    for (const auto& [precision, cost] : layer.costs) {
      json[nameOf(precision)] = {{"seconds", cost.seconds}, {"effect", cost.effect}};
    }
  }
  Json builds = Json::array();
  for (const PrecisionBuild& build : report.builds) {
    builds.push_back({{"error", build.error},
                      {"spent", build.spent},
                      {"seconds", build.seconds},
                      {"top1_agreement", build.agreement ? Json(*build.agreement) : Json()},
                      {"precisions", jsonOf(build.precisions)}});
  }
  return {{"max_error", report.maxError},
          {"allowed_error", report.allowedError},
          {"error", chosen.error},
          {"speedup", report.speedOf(chosen)},
          {"samples", report.samples},
          {"held_out", report.heldOut},
          {"too_few_samples", report.samples < PrecisionReport::kSamplesToTrust},
          {"judges_inner_tensors", report.judgesInnerTensors},
          {"layers", layers},
          {"builds", builds},
          {"chosen", report.chosen},
          {"weight_hashes", report.weightHashes}};
}

PrecisionReport precisionReportOf(const Json& json) {
  if (json.empty()) {
    return {};
  }
  PrecisionReport report{.maxError = json.at("max_error"),
                         .allowedError = json.at("allowed_error"),
                         .samples = json.at("samples"),
                         .heldOut = json.at("held_out"),
                         .judgesInnerTensors = json.at("judges_inner_tensors"),
                         .chosen = json.at("chosen"),
                         .weightHashes = json.at("weight_hashes")};
  for (const Json& layer : json.at("layers")) {
    report.layers.push_back(layerOf(layer));
  }
  for (const Json& build : json.at("builds")) {
    const Json& agreement = build.at("top1_agreement");
    report.builds.push_back({precisionsOf(build.at("precisions")), build.at("error"), build.at("seconds"),
                             agreement.is_null() ? std::nullopt : std::optional(agreement.get<double>()),
                             build.value("spent", build.at("error").get<double>() / report.allowedError)});
    require(report.builds.back().seconds > 0 && report.builds.back().error >= 0,
            "a build must have a time over 0, and an error of 0 or more");
  }
  require(report.chosen < report.builds.size(), "there is no build {} to choose", report.chosen);
  return report;
}

}  // namespace hone
