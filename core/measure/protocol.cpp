#include "measure/protocol.h"

#include <nlohmann/json.hpp>

#include "support/error.h"

namespace hone {

NLOHMANN_JSON_SERIALIZE_ENUM(Action, {{Action::Connect, "connect"},
                                      {Action::BuildAhead, "build-ahead"},
                                      {Action::Build, "build"},
                                      {Action::Check, "check"},
                                      {Action::Time, "time"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Gpu, api, model, multiprocessors, threadsPerBlock, sharedBytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Target, architecture, cpu, features, vectorBytes, vectorRegisters,
                                   fusedMultiplyAdd, level1Bytes, level2Bytes, level3Bytes, gpu)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MeasureSetup, target, threads, modelWeightBytes, cache, runsPerSample,
                                   runner, runnerCpu)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TimingEffort, minPasses, maxPasses, seconds, giveUp)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Request, action, setup, kernel, schedules, effort)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Measurement, failure, detail, seconds, wasDisturbed)

namespace {

constexpr int kProtocolVersion = 2;

std::string toLine(nlohmann::json message) {
  message["version"] = kProtocolVersion;
  return message.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

template <typename Message>
Message fromLine(std::string_view line) {
  try {
    const nlohmann::json message = nlohmann::json::parse(line);
    if (message.at("version") != kProtocolVersion) {
      throw InternalError("the tuner and hone-worker come from different versions of Hone");
    }
    return message.get<Message>();
  } catch (const nlohmann::json::exception& error) {
    throw InternalError("a malformed message passed between the tuner and hone-worker: {}", error.what());
  }
}

}  // namespace

std::string encode(const Request& request) { return toLine(request); }
std::string encode(const Measurement& measurement) { return toLine(measurement); }
Request decodeRequest(std::string_view line) { return fromLine<Request>(line); }
Measurement decodeMeasurement(std::string_view line) { return fromLine<Measurement>(line); }

}  // namespace hone
