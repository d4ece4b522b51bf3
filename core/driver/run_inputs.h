#pragma once

#include <filesystem>
#include <vector>

#include "driver/library.h"

namespace hone {

// The same values on every call.
std::vector<Tensor> randomInputs(const std::vector<NamedType>& inputs);

// From an `.npz` file, by name. Throws UserError unless names, types and shapes are exactly the model's.
std::vector<Tensor> readInputs(const std::filesystem::path& file, const std::vector<NamedType>& inputs);

// From an `.npz` file whose arrays go by the outputs' names, as output_N or as arr_N. An output that it lacks
// is a null tensor. Throws UserError on an unknown name, another shape, or no array at all.
std::vector<Tensor> readExpected(const std::filesystem::path& file, const std::vector<NamedType>& outputs);

std::string outputKey(size_t position);  // "output_0"
void writeOutputs(const std::filesystem::path& file, std::span<const Tensor> outputs);

}  // namespace hone
