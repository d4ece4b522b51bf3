#pragma once

#include <span>

#include "driver/model/model.h"
#include "driver/run/samples.h"

// Samples come an item at a time. A batch may run other variants of the kernels, which round more.
namespace hone {

// Up to `most` of the model's files of samples, each as it is, leaving out those that hold a single item.
std::vector<Sample> givenBatches(const Model& model, size_t most);

// Of the samples that have the first one's shapes, in turn. An input with no open batch is the first's.
Sample batchOf(std::span<const Sample> samples, const std::vector<NamedType>& inputs, int64_t items);

}  // namespace hone
