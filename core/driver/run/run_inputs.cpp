#include "driver/run/run_inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "driver/model/given_sizes.h"
#include "expr/bounds.h"
#include "import/model/input_shapes.h"
#include "kernel/conversion.h"
#include "support/error.h"
#include "support/replace_file.h"

namespace hone {
namespace {

constexpr double kMaxRandomBytes = 16e9;
constexpr std::array<Interval, 4> kIntegerRanges{{{0, 7}, {0, 1}, {1, 1}, {0, 0}}};

std::string describe(const NamedType& port) { return fmt::format("'{}' {}", port.name, typeText(port)); }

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

bool holdsIntegers(const NamedType& port) {
  return !isFloat(port.type.dtype) && port.type.dtype != DType::Bool;
}

bool isAllFinite(const Tensor& tensor) {
  const int64_t count = isFloat(tensor.type().dtype) ? tensor.type().elementCount() : 0;
  for (int64_t i = 0; i < count; ++i) {
    if (!std::isfinite(tensor.realAt(i))) {
      return false;
    }
  }
  return true;
}

std::vector<onnx_import::FileInput> declarationsOf(const std::vector<NamedType>& ports) {
  std::vector<onnx_import::FileInput> inputs;
  for (const NamedType& port : ports) {
    auto& shape = inputs.emplace_back(onnx_import::FileInput{port.name}).shape.emplace(port.type.rank());
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (const std::optional<int64_t> size = port.type.shape[axis].asInteger()) {
        shape[axis] = *size;
      } else {
        shape[axis] = port.dimensionNames.at(axis);
      }
    }
  }
  return inputs;
}

std::vector<NamedType> withShapes(std::vector<NamedType> inputs, const InputShapes& shapes) {
  for (auto [name, extents] : onnx_import::shapesByInput(shapes, declarationsOf(inputs), "--input-shapes")) {
    const auto input = std::ranges::find(inputs, name, &NamedType::name);
    if (input == inputs.end()) {
      throw UserError("the model has no input named '{}'. Its inputs are: {}", name, describe(inputs));
    }
    for (size_t axis = 0; axis < std::min(extents.size(), input->type.shape.size()); ++axis) {
      if (extents[axis] == onnx_import::kOpenDimension) {
        extents[axis] = typicalExtent(input->type.shape[axis]);
      }
    }
    double bytes = byteSize(input->type.dtype);
    for (int64_t extent : extents) {
      bytes *= static_cast<double>(std::max<int64_t>(extent, 1));
    }
    if (!mayBeEqual(shapeOf(extents), input->type.shape) || bytes > kMaxRandomBytes) {
      throw UserError("[{}] is no shape for random values of the input {}, which may take up to {} GB",
                      fmt::join(extents, ", "), describe(*input), kMaxRandomBytes / 1e9);
    }
    input->type.shape = shapeOf(extents);
  }
  return inputs;
}

std::vector<Tensor> randomInputsWithin(const std::vector<NamedType>& ports, Interval integers) {
  std::vector<Tensor> inputs = randomInputs(ports);
  for (size_t i = 0; i < ports.size(); ++i) {
    const int64_t count = holdsIntegers(ports[i]) ? inputs[i].type().elementCount() : 0;
    for (int64_t index = 0; index < count; ++index) {
      writeScalar(inputs[i].data(), ports[i].type.dtype, index,
                  {.integer = integers.low + inputs[i].at(index).integer % integers.extent()});
    }
  }
  return inputs;
}

}  // namespace

std::vector<Tensor> runnableInputs(Library& library,
                                   const std::map<std::string, std::vector<int64_t>>& shapes) {
  const std::vector<NamedType> ports = withShapes(library.inputs(), shapes);
  if (std::ranges::none_of(ports, holdsIntegers)) {
    return randomInputs(ports);
  }
  std::optional<std::vector<Tensor>> firstTaken;
  std::string refusal;
  for (const Interval integers : kIntegerRanges) {
    std::vector<Tensor> inputs = randomInputsWithin(ports, integers);
    try {
      if (std::ranges::all_of(library.run(inputs), isAllFinite)) {
        return inputs;
      }
      firstTaken = firstTaken.value_or(inputs);
    } catch (const UserError& error) {
      refusal = error.what();
    }
  }
  if (!firstTaken) {
    throw UserError("the model does not run on random inputs: {}", refusal);
  }
  return *firstTaken;
}

std::vector<Tensor> randomInputs(const std::vector<NamedType>& inputs) {
  std::vector<Tensor> values;
  for (const NamedType& input : inputs) {
    values.push_back(Tensor::random(typicalType(input), values.size()));
  }
  return values;
}

Sample readInputs(const std::filesystem::path& file, const std::vector<NamedType>& inputs,
                  Stacking stacking) {
  const SampleFile samples(file, inputs, stacking);
  samples.warnOfUnusedArrays();
  return samples.read(1)[0];
}

Sample typicalInputs(const Model& model, Library& library) {
  if (model.samples.empty()) {
    return runnableInputs(library);
  }
  for (const std::filesystem::path& file : model.samples) {
    if (const SampleFile samples = openSamples(model, file);
        std::ranges::equal(samples.types(), library.inputs(), {}, {}, typicalType)) {
      return samples.read(1)[0];
    }
  }
  return openSamples(model, model.samples[0]).read(1)[0];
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
    if (!mayBeEqual(array.type().shape, outputs[position].type.shape)) {
      throw UserError("{}: '{}' has the wrong shape: it is {}, and the model gives {}", file.string(), name,
                      toText(array.type()), describe(outputs[position]));
    }
    values[position] = array;
  }
  return values;
}

std::string outputKey(size_t position) { return fmt::format("output_{}", position); }

void writeOutputs(const std::filesystem::path& file, std::span<const Tensor> outputs) {
  requireReplaceable(file, FileKind::Outputs);
  NamedTensors arrays;
  for (const Tensor& output : outputs) {
    // NumPy would load bfloat16 as plain bytes.
    arrays.emplace(outputKey(arrays.size()),
                   output.type().dtype == DType::BFloat16 ? widened(output) : output);
  }
  writeNpz(file, arrays);
}

}  // namespace hone
