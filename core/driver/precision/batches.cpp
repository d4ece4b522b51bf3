#include "driver/precision/batches.h"

#include <algorithm>

#include "driver/model/given_sizes.h"

namespace hone {

std::vector<Sample> givenBatches(const Model& model, size_t most) {
  std::vector<Sample> batches;
  for (size_t i = 0; i < model.samples.size() && batches.size() < most; ++i) {
    const SampleFile file = openSamples(model, model.samples[i]);
    if (file.types() != SampleFile(model.samples[i], inputsOf(model), Stacking::ByBatch).types()) {
      batches.push_back(file.read(1)[0]);
    }
  }
  return batches;
}

Sample batchOf(std::span<const Sample> samples, const std::vector<NamedType>& inputs, int64_t items) {
  std::vector<Sample> alike;
  std::ranges::copy_if(samples, std::back_inserter(alike), [&](const Sample& each) {
    return std::ranges::equal(each, samples[0], {}, &Tensor::type, &Tensor::type);
  });
  Sample batch = samples[0];
  for (size_t input = 0; input < batch.size(); ++input) {
    if (inputs[input].type.rank() > 0 && inputs[input].type.shape[0]->op != Op::Const) {
      TensorType type = batch[input].type();
      type.shape[0] = fixedExtent(type.shape[0]) * items;
      batch[input] = Tensor(type);
      auto next = batch[input].bytes().begin();
      for (int64_t item = 0; item < items; ++item) {
        next = std::ranges::copy(alike[item % alike.size()][input].bytes(), next).out;
      }
    }
  }
  return batch;
}

}  // namespace hone
