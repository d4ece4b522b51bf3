#include "import/onnx/model_inputs.h"

#include <fmt/format.h>

#include <algorithm>

#include "ops/operator.h"

namespace hone::onnx_import {
namespace {

std::string declaredShape(const FileInput& input) {
  if (!input.shape) {
    return "no declared shape";
  }
  std::vector<std::string> dimensions;
  for (const auto& dimension : *input.shape) {
    dimensions.push_back(std::visit([](const auto& value) { return fmt::to_string(value); }, dimension));
  }
  return fmt::format("the shape [{}]", fmt::join(dimensions, ", "));
}

bool isOpen(const FileInput& input) {
  return !input.shape || std::ranges::any_of(*input.shape, [](const auto& size) {
    return std::holds_alternative<std::string>(size);
  });
}

// The declared sizes, and for open ones a guess that suits an image.
Integers exampleExtents(const FileInput& input) {
  if (!input.shape) {
    return {1, 3, 224, 224};
  }
  Integers extents;
  for (const auto& dimension : *input.shape) {
    const bool isImageSide = input.shape->size() == 4 && !extents.empty();
    extents.push_back(std::holds_alternative<int64_t>(dimension) ? std::get<int64_t>(dimension)
                      : isImageSide                              ? 224
                                                                 : 1);
  }
  return extents;
}

void checkGiven(const std::vector<FileInput>& inputs, const InputShapes& given) {
  for (const auto& [name, extents] : given) {
    const auto input = std::ranges::find(inputs, name, &FileInput::name);
    if (input == inputs.end()) {
      std::vector<std::string> names;
      for (const FileInput& known : inputs) {
        names.push_back(fmt::format("'{}'", known.name));
      }
      throw UserError("--input-shapes names '{}', but the model's inputs are: {}", name,
                      fmt::join(names, ", "));
    }
    require(!input->shape || input->shape->size() == extents.size(),
            "--input-shapes gives '{}' {} dimensions, but it has {}", name, extents.size(),
            declaredShape(*input));
  }
}

void refuseOpenInputs(const std::vector<FileInput>& inputs, const InputShapes& given) {
  std::vector<std::string> complaints;
  std::vector<std::string> example;
  for (const FileInput& input : inputs) {
    if (given.contains(input.name)) {
      example.push_back(fmt::format("{}:[{}]", input.name, fmt::join(given.at(input.name), ",")));
    } else if (isOpen(input)) {
      complaints.push_back(fmt::format("input '{}' has {}", input.name, declaredShape(input)));
      example.push_back(fmt::format("{}:[{}]", input.name, fmt::join(exampleExtents(input), ",")));
    }
  }
  require(complaints.empty(),
          "a dimension has no value: {}. Give every size, for example with --input-shapes \"{}\"",
          fmt::join(complaints, "; "), fmt::join(example, " "));
}

}  // namespace

std::vector<TensorType> inputTypes(const std::vector<FileInput>& inputs, const InputShapes& given) {
  checkGiven(inputs, given);
  refuseOpenInputs(inputs, given);
  std::vector<TensorType> types;
  for (const FileInput& input : inputs) {
    const Integers extents = given.contains(input.name) ? given.at(input.name) : exampleExtents(input);
    try {
      checkExtents(extents);
    } catch (const UserError& error) {
      throw UserError("input '{}': {}", input.name, error.what());
    }
    types.push_back({input.dtype, shapeOf(extents)});
  }
  return types;
}

}  // namespace hone::onnx_import
