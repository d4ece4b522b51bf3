#pragma once

#include <map>
#include <memory>
#include <vector>

#include "kernel/kernel.h"

namespace hone {

// A weight in the form that some kernels read: `sources[0]` itself, or what `preparation` makes of `sources`.
struct WeightBlock {
  std::vector<Tensor> sources;
  std::shared_ptr<const Kernel> preparation;
  // The blocks that hold `sources`, if the library prepares it at its first hone_create. Otherwise it is
  // stored in the file.
  std::vector<size_t> preparedFrom;
  int64_t offset = 0;  // Among the prepared blocks, or among the stored ones.

  bool isPrepared() const { return !preparedFrom.empty(); }
  int64_t bytes() const;
};

struct WeightLayout {
  std::vector<WeightBlock> blocks;
  int64_t storedBytes = 0;
  int64_t preparedBytes = 0;
};

// Gathers the forms that kernels need, and decides which the file holds: each weight once, at about its size
// in the model. A weight that is needed in one packing is stored so, because processes share what they map.
class WeightPool {
 public:
  // Returns the block's position. Equal preparations must be one object.
  size_t add(std::vector<Tensor> sources, std::shared_ptr<const Kernel> preparation = {});
  WeightLayout finish();

 private:
  using Identity = std::pair<const std::byte*, int64_t>;

  static Identity identityOf(const Tensor& tensor) { return {tensor.data(), tensor.type().byteCount()}; }
  Tensor firstEqualTo(const Tensor& tensor);
  void prepareWhatIsTooLarge(int64_t weightBytes, std::vector<size_t> forms);

  std::vector<WeightBlock> blocks_;
  std::map<std::pair<std::vector<Identity>, const Kernel*>, size_t> positions_;
  std::multimap<uint64_t, Tensor> distinct_;  // By a hash of some of their bytes.
};

}  // namespace hone
