#pragma once

#include <Eigen/Core>
#include <deque>
#include <functional>
#include <vector>

// Private to cost/lstm/, which alone includes Eigen.
namespace hone {

// Computes with matrices, a column for each item of a batch, and remembers how to find their gradients.
class Tape {
 public:
  using Matrix = Eigen::MatrixXf;
  struct Value {
    Matrix value;
    Matrix gradient;  // Only on the way back.
  };
  // Weights and then biases, at `offset` among all the parameters.
  struct Layer {
    size_t offset = 0;
    Eigen::Index inputs = 0;
    Eigen::Index outputs = 0;
  };
  using Columns = std::vector<Eigen::Index>;

  explicit Tape(const float* parameters) : parameters_(parameters) {}

  Value& constant(Matrix value) { return values_.emplace_back(std::move(value), Matrix()); }
  Value& zeros(Eigen::Index rows, Eigen::Index columns) { return constant(Matrix::Zero(rows, columns)); }

  // `isFirst` says that the input needs no gradient.
  Value& dense(const Layer& layer, Value& input, bool isFirst = false);
  Value& elu(Value& input);
  Value& stack(Value& upper, Value& lower);
  Value& rows(Value& input, Eigen::Index first, Eigen::Index count);
  Value& gather(Value& input, const Columns& columns);
  // `input` with those columns replaced.
  Value& replace(Value& input, const Columns& columns, Value& replacements);
  // From the four gates, and from the output above the cell, to the next output above the next cell.
  Value& lstmStep(Value& gates, Value& state);

  // `seed` sets the results' gradients, which start at zero. This adds the parameters' to `gradient`.
  void goBack(const std::function<void()>& seed, float* gradient);

 private:
  Value& record(Matrix value, std::function<void(const Value& result)> back);

  const float* parameters_;
  float* gradient_ = nullptr;
  std::deque<Value> values_;
  std::vector<std::function<void()>> backSteps_;
};

}  // namespace hone
