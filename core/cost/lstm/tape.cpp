#include "cost/lstm/tape.h"

namespace hone {

Tape::Value& Tape::record(Matrix value, std::function<void(const Value&)> back) {
  Value& result = constant(std::move(value));
  backSteps_.emplace_back([&result, back = std::move(back)] { back(result); });
  return result;
}

Tape::Value& Tape::dense(const Layer& layer, Value& input, bool isFirst) {
  const Eigen::Map<const Matrix> weights(parameters_ + layer.offset, layer.outputs, layer.inputs + 1);
  Matrix output = weights.leftCols(layer.inputs) * input.value;
  output.colwise() += weights.col(layer.inputs);
  return record(std::move(output), [this, layer, weights, isFirst, &input](const Value& result) {
    Eigen::Map<Matrix> slopes(gradient_ + layer.offset, layer.outputs, layer.inputs + 1);
    slopes.leftCols(layer.inputs).noalias() += result.gradient * input.value.transpose();
    slopes.col(layer.inputs) += result.gradient.rowwise().sum();
    if (!isFirst) {
      input.gradient.noalias() += weights.leftCols(layer.inputs).transpose() * result.gradient;
    }
  });
}

Tape::Value& Tape::elu(Value& input) {
  const auto x = input.value.array();
  return record(x.max(0) + (x.min(0).exp() - 1), [&input](const Value& result) {
    input.gradient.array() += result.gradient.array() * (result.value.array().min(0) + 1);
  });
}

Tape::Value& Tape::stack(Value& upper, Value& lower) {
  Matrix both(upper.value.rows() + lower.value.rows(), upper.value.cols());
  both.topRows(upper.value.rows()) = upper.value;
  both.bottomRows(lower.value.rows()) = lower.value;
  return record(std::move(both), [&upper, &lower](const Value& result) {
    upper.gradient += result.gradient.topRows(upper.value.rows());
    lower.gradient += result.gradient.bottomRows(lower.value.rows());
  });
}

Tape::Value& Tape::rows(Value& input, Eigen::Index first, Eigen::Index count) {
  return record(input.value.middleRows(first, count), [&input, first, count](const Value& result) {
    input.gradient.middleRows(first, count) += result.gradient;
  });
}

Tape::Value& Tape::gather(Value& input, const Columns& columns) {
  Matrix picked(input.value.rows(), std::ssize(columns));
  for (Eigen::Index i = 0; i < picked.cols(); ++i) {
    picked.col(i) = input.value.col(columns[i]);
  }
  return record(std::move(picked), [&input, columns](const Value& result) {
    for (Eigen::Index i = 0; i < result.value.cols(); ++i) {
      input.gradient.col(columns[i]) += result.gradient.col(i);
    }
  });
}

Tape::Value& Tape::replace(Value& input, const Columns& columns, Value& replacements) {
  Matrix changed = input.value;
  for (Eigen::Index i = 0; i < std::ssize(columns); ++i) {
    changed.col(columns[i]) = replacements.value.col(i);
  }
  return record(std::move(changed), [&input, &replacements, columns](const Value& result) {
    Matrix kept = result.gradient;
    for (Eigen::Index i = 0; i < std::ssize(columns); ++i) {
      replacements.gradient.col(i) += kept.col(columns[i]);
      kept.col(columns[i]).setZero();
    }
    input.gradient += kept;
  });
}

Tape::Value& Tape::lstmStep(Value& gates, Value& state) {
  const Eigen::Index width = state.value.rows() / 2;
  const auto sigmoid = [&](int gate) -> Eigen::ArrayXXf {
    return 0.5F + 0.5F * (0.5F * gates.value.middleRows(gate * width, width).array()).tanh();
  };
  const Eigen::ArrayXXf admit = sigmoid(0);
  const Eigen::ArrayXXf keep = sigmoid(1);
  const Eigen::ArrayXXf show = sigmoid(2);
  const Eigen::ArrayXXf news = gates.value.bottomRows(width).array().tanh();
  Matrix next(2 * width, state.value.cols());
  next.bottomRows(width) = keep * state.value.bottomRows(width).array() + admit * news;
  const Eigen::ArrayXXf squashed = next.bottomRows(width).array().tanh();
  next.topRows(width) = show * squashed;
  return record(std::move(next), [=, &gates, &state](const Value& result) {
    const Eigen::ArrayXXf ofOutput = result.gradient.topRows(width);
    const Eigen::ArrayXXf ofCell =
        result.gradient.bottomRows(width).array() + ofOutput * show * (1 - squashed.square());
    const auto ofGate = [&](int gate) { return gates.gradient.middleRows(gate * width, width).array(); };
    ofGate(0) += ofCell * news * admit * (1 - admit);
    ofGate(1) += ofCell * state.value.bottomRows(width).array() * keep * (1 - keep);
    ofGate(2) += ofOutput * squashed * show * (1 - show);
    ofGate(3) += ofCell * admit * (1 - news.square());
    state.gradient.bottomRows(width).array() += ofCell * keep;
  });
}

void Tape::goBack(const std::function<void()>& seed, float* gradient) {
  gradient_ = gradient;
  for (Value& each : values_) {
    each.gradient.setZero(each.value.rows(), each.value.cols());
  }
  seed();
  for (auto step = backSteps_.rbegin(); step != backSteps_.rend(); ++step) {
    (*step)();
  }
}

}  // namespace hone
