#include "plan/tied_weights.h"

#include <algorithm>
#include <unordered_map>

#include "expr/traverse.h"
#include "support/hash.h"

namespace hone {
namespace {

constexpr int64_t kSamples = 64;
// Rows that are compared together, so that both matrices are read by whole cache lines.
constexpr int64_t kRowsAtOnce = 16;

// A matrix, as it lies or transposed.
class MatrixView {
 public:
  MatrixView(const Tensor& matrix, bool isTransposed)
      : data_(reinterpret_cast<const char*>(matrix.data())),
        bytes_(byteSize(matrix.type().dtype)),
        rows_(fixedExtent(matrix.type().shape[isTransposed ? 1 : 0])),
        columns_(fixedExtent(matrix.type().shape[isTransposed ? 0 : 1])),
        isTransposed_(isTransposed) {}

  uint64_t hashOfSamples() const {
    uint64_t hash = hashCombine(rows_, columns_);
    for (int64_t i = 0; i < kSamples; ++i) {
      hash = hashCombine(hash, hashText(at(i * rows_ / kSamples, i % columns_)));
    }
    return hash;
  }

  // Of a view of the same type.
  bool operator==(const MatrixView& other) const {
    for (int64_t first = 0; first < rows_; first += kRowsAtOnce) {
      for (int64_t column = 0; column < columns_; ++column) {
        for (int64_t row = first; row < std::min(first + kRowsAtOnce, rows_); ++row) {
          if (at(row, column) != other.at(row, column)) {
            return false;
          }
        }
      }
    }
    return true;
  }

 private:
  std::string_view at(int64_t row, int64_t column) const {
    return {data_ + (isTransposed_ ? column * rows_ + row : row * columns_ + column) * bytes_, bytes_};
  }

  const char* data_;
  size_t bytes_;
  int64_t rows_;
  int64_t columns_;
  bool isTransposed_;
};

TensorType transposed(const TensorType& type) { return {type.dtype, {type.shape[1], type.shape[0]}}; }

Kernel copyOf(const TensorType& type) {
  const Parameter matrix{"matrix", type};
  return {{matrix},
          {{"copy", {{"i", type.shape[0]}, {"j", type.shape[1]}}, matrix({variable("i"), variable("j")})}}};
}

Kernel withTransposedParameter(Kernel kernel, size_t position) {
  Parameter& matrix = kernel.parameters[position];
  matrix.type = transposed(matrix.type);
  for (Stage& stage : kernel.stages) {
    stage.body =
        replaceLoads(stage.body, matrix.name, [&](const Expr& read) { return matrix({read[1], read[0]}); });
  }
  return kernel;
}

}  // namespace

void tieTransposedWeights(std::vector<WeightBlock>& blocks) {
  std::unordered_map<uint64_t, Tensor> earlier;  // By the hash of their samples.
  for (WeightBlock& block : blocks) {
    for (size_t i = 0; i < block.sources.size(); ++i) {
      Tensor& source = block.sources[i];
      if (source.type().rank() != 2 || source.type().elementCount() == 0) {
        continue;
      }
      const MatrixView turned(source, true);
      const auto twin = earlier.find(turned.hashOfSamples());
      if (twin == earlier.end() || twin->second.data() == source.data() ||
          twin->second.type() != transposed(source.type()) || MatrixView(twin->second, false) != turned) {
        earlier.try_emplace(MatrixView(source, false).hashOfSamples(), source);
        continue;
      }
      block.preparation = std::make_shared<const Kernel>(
          withTransposedParameter(block.preparation ? *block.preparation : copyOf(source.type()), i));
      source = twin->second;
    }
  }
}

}  // namespace hone
