#include "codegen/library/interface.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "codegen/targets.h"
#include "expr/symbol.h"
#include "plan/type_text.h"
#include "runtime/observer.h"
#include "support/file_kind.h"

namespace hone {
namespace {

using nlohmann::json;

json portsJson(const std::vector<Port>& ports) {
  json list = json::array();
  for (const Port& port : ports) {
    json shape = json::array();
    json typical = json::array();
    for (size_t axis = 0; axis < port.type.shape.size(); ++axis) {
      const std::optional<int64_t> fixed = port.type.shape[axis].asInteger();
      const std::string& name = port.dimensionNames[axis];
      shape.push_back(fixed ? json(*fixed) : name.empty() ? json() : json(name));
      typical.push_back(std::max<int64_t>(typicalExtent(port.type.shape[axis]), 0));
    }
    list.push_back({{"name", port.name}, {"dtype", onnxCodeOf(port.type.dtype)}, {"shape", shape}});
    if (!port.extents.empty()) {
      list.back()["typical_shape"] = typical;
    }
  }
  return list;
}

std::string asciiText(const json& value) { return value.dump(-1, ' ', true, json::error_handler_t::replace); }

// Quoted. It is escaped and loses its slashes, so it cannot end a comment or form a trigraph.
std::string commentText(const std::string& name) {
  std::string text;
  for (char c : asciiText(name)) {
    text += c == '/' || c == '?' ? fmt::format("\\u{:04x}", static_cast<int>(c)) : std::string(1, c);
  }
  return text;
}

std::string portsComment(const char* kind, const std::vector<Port>& ports) {
  std::string text;
  for (int position = 0; const Port& port : ports) {
    std::vector<std::string> dimensions;
    for (const std::string& name : port.dimensionNames) {
      dimensions.push_back(name.empty() ? "" : commentText(name));
    }
    text += fmt::format(" * {} {}: {} {}\n", kind, position++, commentText(port.name),
                        typeText(port.type, dimensions));
  }
  return text;
}

}  // namespace

std::string descriptionJson(const Plan& plan, const Target& target) {
  json kernels = json::array();
  for (const KernelLabel& label : plan.labels) {
    kernels.push_back({{"name", label.name},
                       {"fingerprint", label.fingerprint},
                       {"flops", label.flops},
                       {"flops_formula", label.flopsFormula},
                       {"tuned", label.tuned}});
    if (label.isFallback) {
      kernels.back()["fallback"] = true;
    }
  }
  const ModelMetadata& file = plan.metadata;
  return asciiText({{"metadata", file.properties},
                    {"model",
                     {{"producer_name", file.producerName},
                      {"producer_version", file.producerVersion},
                      {"domain", file.domain},
                      {"description", file.description},
                      {"version", file.version ? json(*file.version) : json()},
                      {"graph_name", file.graphName},
                      {"graph_description", file.graphDescription}}},
                    {"inputs", portsJson(plan.inputs)},
                    {"outputs", portsJson(plan.outputs)},
                    {"target", fullNameOf(target)},
                    {"features", target.features},
                    {"kernels", kernels},
                    {"calls", plan.calls},
                    {"choices", plan.choices},
                    {"prepared_bytes", plan.weights.preparedBytes},
                    {"observer", int{kHoneObserverVersion}}});
}

std::string headerText(const Plan& plan, const std::string& prefix) {
  const std::string text =
      fmt::format(R"( * A model compiled by Hone.
 *
{1}{2} */
#ifndef HONE_MODEL_{0}_H
#define HONE_MODEL_{0}_H

#include <stdint.h>

#ifndef HONE_TYPES_DEFINED
#define HONE_TYPES_DEFINED
typedef struct hone_session hone_session;
/* Dense and row-major, with any natural alignment. dtype is ONNX's TensorProto.DataType: 1 is float. */
typedef struct {{ void *data; int32_t dtype; int32_t rank; const int64_t *shape; }} hone_tensor;
#endif

#ifdef __cplusplus
extern "C" {{
#endif

int {0}_abi_version(void);
/* JSON: "inputs" and "outputs" (name, dtype, shape), "target", and the CPU "features" that it needs.
 * A dimension that is a name or null is open. Equal names need not have equal sizes. */
const char *{0}_describe(void);
/* 0 threads is every usable core. NULL on failure. Sessions are independent; each does one run at a time. */
hone_session *{0}_create(int threads);
/* 0 on success. Fills `outputs`, which point into the session until its next run and may be that run's inputs. */
int {0}_run(hone_session *session, const hone_tensor *inputs, int n_inputs, hone_tensor *outputs, int n_outputs);
/* The same seed gives the same random numbers in the runs that follow. A new session has a seed of its own. */
void {0}_seed(hone_session *session, uint64_t seed);
/* Gives the system back the memory that runs have added. The last outputs are then no longer valid. */
void {0}_trim(hone_session *session);
/* Why this thread's last failing call failed. */
const char *{0}_last_error(void);
void {0}_destroy(hone_session *session);

#ifdef __cplusplus
}}
#endif

#endif
)",
                  prefix, portsComment("input", plan.inputs), portsComment("output", plan.outputs));
  return withChecksum("/*", text);
}

}  // namespace hone
