#include "driver/run_inputs.h"

#include <fmt/format.h>

#include <algorithm>

#include "driver/npz.h"
#include "support/error.h"

namespace hone {
namespace {

std::string describe(const NamedType& port) { return fmt::format("'{}' {}", port.name, toText(port.type)); }

std::string describe(const std::vector<NamedType>& ports) {
  std::string text;
  for (const NamedType& port : ports) {
    text += (text.empty() ? "" : ", ") + describe(port);
  }
  return text;
}

// Positions come first, as `hone run --outputs` writes them, since a model's own names may look like them. A
// file that does not go by position throughout goes by name.
std::vector<std::string> keysOfOutputs(const NamedTensors& arrays, const std::vector<NamedType>& outputs) {
  std::vector<std::string> keys(outputs.size());
  for (const char* stem : {"output_", "arr_"}) {
    for (size_t i = 0; i < keys.size(); ++i) {
      keys[i] = stem + std::to_string(i);
    }
    if (std::ranges::count_if(keys, [&](const auto& key) { return arrays.contains(key); }) ==
        std::ssize(arrays)) {
      return keys;
    }
  }
  std::ranges::transform(outputs, keys.begin(), &NamedType::name);
  return keys;
}

}  // namespace

std::vector<Tensor> randomInputs(const std::vector<NamedType>& inputs) {
  std::vector<Tensor> values;
  for (const NamedType& input : inputs) {
    values.push_back(Tensor::random(input.type, values.size()));
  }
  return values;
}

std::vector<Tensor> readInputs(const std::filesystem::path& file, const std::vector<NamedType>& inputs) {
  const NamedTensors arrays = readNpz(file);
  for (const auto& [name, array] : arrays) {
    if (std::ranges::find(inputs, name, &NamedType::name) == inputs.end()) {
      throw UserError("{}: the model has no input named '{}'. Its inputs are: {}", file.string(), name,
                      describe(inputs));
    }
  }
  std::vector<Tensor> values;
  for (const NamedType& input : inputs) {
    const auto array = arrays.find(input.name);
    if (array == arrays.end()) {
      throw UserError("{}: there is no array for the input {}", file.string(), describe(input));
    }
    // The library would refuse these too, but it cannot name the file.
    if (const TensorType& given = array->second.type(); given != input.type) {
      throw UserError("{}: the input '{}' has the wrong {}: it is {}, and the model takes {}", file.string(),
                      input.name, given.dtype != input.type.dtype ? "type" : "shape", toText(given),
                      toText(input.type));
    }
    values.push_back(array->second);
  }
  return values;
}

std::vector<Tensor> readExpected(const std::filesystem::path& file, const std::vector<NamedType>& outputs) {
  const NamedTensors arrays = readNpz(file);
  if (arrays.empty()) {
    throw UserError("{} holds no arrays, so there is nothing to compare with", file.string());
  }
  const std::vector<std::string> keys = keysOfOutputs(arrays, outputs);
  std::vector<Tensor> values(outputs.size());
  for (const auto& [name, array] : arrays) {
    const auto position = static_cast<size_t>(std::ranges::find(keys, name) - keys.begin());
    if (position == keys.size()) {
      throw UserError(
          "{}: the model has no output named '{}'. Name all the arrays output_0, output_1, ... or all after "
          "its outputs: {}",
          file.string(), name, describe(outputs));
    }
    if (array.type().shape != outputs[position].type.shape) {
      throw UserError("{}: '{}' has the wrong shape: it is {}, and the model gives {}", file.string(), name,
                      toText(array.type()), describe(outputs[position]));
    }
    values[position] = array;
  }
  return values;
}

std::string outputKey(size_t position) { return fmt::format("output_{}", position); }

void writeOutputs(const std::filesystem::path& file, std::span<const Tensor> outputs) {
  NamedTensors arrays;
  for (const Tensor& output : outputs) {
    arrays.emplace(outputKey(arrays.size()), output);
  }
  writeNpz(file, arrays);
}

}  // namespace hone
