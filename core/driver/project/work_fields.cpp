// The fields of a project that hold its UserWork.

#include "driver/precision/plan_file.h"
#include "driver/project/project_json.h"
#include "driver/project/work.h"

namespace hone {
namespace {

using namespace project_json;

Fields layerFields(LayerReport& layer) {
  return {
      {.name = "name", .member = &layer.name},
      {.name = "op", .member = &layer.op},
      {.name = "input_range",
       .nested = {{.name = "low", .member = &layer.inputRange.low},
                  {.name = "high", .member = &layer.inputRange.high}}},
      {.name = "snr_db", .member = &layer.signalToNoise},
      {.name = "float_seconds", .member = &layer.floatSeconds},
      {.name = "int8_seconds", .member = &layer.int8Seconds},
      {.name = "choice",
       .member = &layer.choice,
       .choices = {LayerReport::kChoiceKeys.begin(), LayerReport::kChoiceKeys.end()}},
  };
}

FieldMember layersMember(std::vector<LayerReport>& layers) {
  const auto write = [&] {
    Json list = Json::array();
    LayerReport defaults;
    for (LayerReport& layer : layers) {
      list.push_back(writeFields(differingFields(layerFields(layer), layerFields(defaults)), {}));
    }
    return list;
  };
  const auto read = [&](const Json& list) {
    for (const Json& item : list.get<std::vector<Json>>()) {
      LayerReport& layer = layers.emplace_back();
      readFields(layerFields(layer), item, {});
      checkRange(layer.inputRange, layer.name);  // It becomes part of a plan, when the user applies it.
    }
  };
  return {write, read};
}

Fields reportFields(QuantizationReport& report) {
  return {
      {.name = "samples", .member = &report.samples},
      weightBitsField(report.weightBits),
      {.name = "snr_db", .member = &report.signalToNoise},
      {.name = "float_seconds", .member = &report.floatSeconds},
      {.name = "chosen_seconds", .member = &report.chosenSeconds},
      {.name = "layers", .member = layersMember(report.layers)},
      {.name = "weight_hashes", .member = &report.weightHashes},
  };
}

Fields calibrationFields(CalibrationWork& calibration) {
  return {
      {.name = "options", .nested = fieldsOf(calibration.options)},
      {.name = "results", .nested = reportFields(calibration.report)},
      {.name = "measured_layers", .member = &calibration.measuredLayers},
      {.name = "measured_with", .member = &calibration.measuredWith},
  };
}

Fields precisionFields(PrecisionWork& work) {
  return {
      {.name = "options", .nested = fieldsOf(work.options)},
      {.name = "results",
       .member = {[&] { return jsonOf(work.report); },
                  [&](const Json& json) { work.report = precisionReportOf(json); }}},
      {.name = "measured_with", .member = &work.measuredWith},
  };
}

FieldMember draftsMember(std::map<std::string, std::string>& drafts) {
  const auto write = [&] {
    Json object = Json::object();
    for (const auto& [task, text] : drafts) {
      object[task] = linesOf(text);
    }
    return object;
  };
  const auto read = [&](const Json& object) {
    readEachKey(object,
                [&](const std::string& task, const Json& lines) { drafts[task] = textOfLines(lines); });
  };
  return {write, read};
}

FieldMember setAsideMember(std::vector<ScheduleDraft>& drafts) {
  const auto write = [&] {
    Json list = Json::array();
    for (const ScheduleDraft& draft : drafts) {
      list.push_back({{"kernel", draft.task}, {"text", linesOf(draft.text)}});
    }
    return list;
  };
  const auto read = [&](const Json& list) {
    for (const Json& item : list.get<std::vector<Json>>()) {
      drafts.push_back({item.at("kernel").get<std::string>(), textOfLines(item.at("text"))});
    }
  };
  return {write, read};
}

}  // namespace

Fields fieldsOf(UserWork& work) {
  return {
      {.name = "tuning_budget", .nested = fieldsOf(work.tuningBudget)},
      {.name = "run_input", .nested = fieldsOf(work.runRequest)},
      {.name = "drafts", .member = draftsMember(work.drafts)},
      {.name = "set_aside", .member = setAsideMember(work.setAside)},
      {.name = "calibration", .nested = calibrationFields(work.calibration)},
      {.name = "precision_study", .nested = precisionFields(work.precision)},
  };
}

}  // namespace hone
