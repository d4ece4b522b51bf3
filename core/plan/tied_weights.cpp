#include "plan/tied_weights.h"

#include <algorithm>
#include <bit>
#include <cstring>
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
      : matrix_(matrix),
        bytes_(byteSize(matrix.type().dtype)),
        rows_(fixedExtent(matrix.type().shape[isTransposed ? 1 : 0])),
        columns_(fixedExtent(matrix.type().shape[isTransposed ? 0 : 1])),
        isTransposed_(isTransposed) {}

  uint64_t hashOfSamples() const {
    uint64_t hash = hashCombine(rows_, columns_);
    for (int64_t i = 0; i < kSamples; ++i) {
      hash = hashCombine(hash, bitsAt(i * rows_ / kSamples, i % columns_));
    }
    return hash;
  }

  bool isCopyOf(const MatrixView& other) const {
    const auto widened = [](const Tensor& matrix) {
      return isHalfFloat(matrix.type().dtype) ? DType::Float32 : matrix.type().dtype;
    };
    if (matrix_.data() == other.matrix_.data() || rows_ != other.rows_ || columns_ != other.columns_ ||
        widened(matrix_) != widened(other.matrix_)) {
      return false;
    }
    for (int64_t first = 0; first < rows_; first += kRowsAtOnce) {
      for (int64_t column = 0; column < columns_; ++column) {
        for (int64_t row = first; row < std::min(first + kRowsAtOnce, rows_); ++row) {
          if (bitsAt(row, column) != other.bitsAt(row, column)) {
            return false;
          }
        }
      }
    }
    return true;
  }

 private:
  // A narrower float gives those of its float32.
  uint64_t bitsAt(int64_t row, int64_t column) const {
    const int64_t index = isTransposed_ ? column * rows_ + row : row * columns_ + column;
    if (isHalfFloat(matrix_.type().dtype)) {
      return std::bit_cast<uint32_t>(static_cast<float>(matrix_.at(index).real));
    }
    uint64_t bits = 0;
    std::memcpy(&bits, matrix_.data() + index * bytes_, bytes_);
    return bits;
  }

  const Tensor& matrix_;
  int64_t bytes_;
  int64_t rows_;
  int64_t columns_;
  bool isTransposed_;
};

Kernel copyOf(const TensorType& type) {
  const Parameter matrix{"matrix", type};
  return {{matrix},
          {{"copy", {{"i", type.shape[0]}, {"j", type.shape[1]}}, matrix({variable("i"), variable("j")})}}};
}

void replaceSource(WeightBlock& block, size_t position, const Tensor& original, bool isTransposed) {
  Kernel kernel = block.preparation ? *block.preparation : copyOf(block.sources[0].type());
  Parameter& matrix = kernel.parameters[position];
  matrix.type = original.type();
  for (Stage& stage : kernel.stages) {
    stage.body = replaceLoads(stage.body, matrix.name, [&](const Expr& read) {
      return cast(read->type, isTransposed ? matrix({read[1], read[0]}) : matrix(read->args));
    });
  }
  block.preparation = std::make_shared<const Kernel>(std::move(kernel));
  block.sources[position] = original;
}

using Originals = std::unordered_map<uint64_t, Tensor>;  // By the hash of their samples.

void tieSource(WeightBlock& block, size_t position, Originals& originals) {
  const Tensor source = block.sources[position];
  for (const bool isTransposed : {false, true}) {
    const MatrixView view(source, isTransposed);
    const auto original = originals.find(view.hashOfSamples());
    if (original != originals.end() && view.isCopyOf({original->second, false})) {
      return replaceSource(block, position, original->second, isTransposed);
    }
  }
  originals.try_emplace(MatrixView(source, false).hashOfSamples(), source);
}

}  // namespace

void tieWeights(std::vector<WeightBlock>& blocks) {
  Originals originals;
  for (WeightBlock& block : blocks) {
    for (size_t i = 0; i < block.sources.size(); ++i) {
      if (const TensorType& type = block.sources[i].type(); type.rank() == 2 && type.elementCount() != 0) {
        tieSource(block, i, originals);
      }
    }
  }
}

}  // namespace hone
