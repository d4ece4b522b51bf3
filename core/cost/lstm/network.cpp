#include "cost/lstm/network.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "cost/lstm/encoding.h"
#include "cost/lstm/tape.h"

namespace hone {
namespace {

constexpr int kHidden = 128;
constexpr int kEmbedding = 64;
constexpr int kState = 24;
constexpr float kLargestInput = 6;  // In spreads. Further out, the network has nothing to go by.
constexpr double kLeastSpread = 0.25;

enum LayerName : uint8_t {
  kFirst,
  kSecond,
  kThird,
  kStatementTime,
  kStatementLstm,
  kNestLstm,
  kMerge,
  kHead,
  kCorrection
};

Tape::Layer layer(LayerName name) {
  size_t offset = 0;
  for (const LayerShape& shape : networkLayers().first(name)) {
    offset += shape.parameterCount();
  }
  const LayerShape& shape = networkLayers()[name];
  return {offset, static_cast<Eigen::Index>(shape.inputs), static_cast<Eigen::Index>(shape.outputs)};
}

// Loops that nest perfectly are one node of the tree.
struct TreeNode {
  Tape::Columns statements;
  Tape::Columns children;
  size_t height = 0;
};

// One batch's way through the network. The trees go up together, a height at a time.
class Pass {
 public:
  Pass(const Network& network, std::span<const Features* const> programs) : tape_(network.parameters.data()) {
    for (const Features* program : programs) {
      addTree(*program);
    }
    Tape::Value& first = tape_.elu(tape_.dense(layer(kFirst), tape_.constant(scaledInputs(network)), true));
    Tape::Value& embedded =
        tape_.elu(tape_.dense(layer(kThird), tape_.elu(tape_.dense(layer(kSecond), first))));
    times_ = &tape_.dense(layer(kStatementTime), embedded);
    Tape::Value& roots = tape_.gather(climb(embedded), roots_);
    corrections_ = &tape_.dense(layer(kCorrection), tape_.elu(tape_.dense(layer(kHead), roots)));
  }

  std::vector<double> logSeconds() const {
    std::vector<double> logs;
    for (Eigen::Index program = 0; program < std::ssize(roots_); ++program) {
      logs.push_back(std::log(secondsOfAll(program)) + corrections_->value(0, program));
    }
    return logs;
  }

  void goBack(const std::vector<double>& slopes, float* gradient) {
    const auto seed = [&] {
      for (Eigen::Index program = 0; program < std::ssize(roots_); ++program) {
        corrections_->gradient(0, program) = static_cast<float>(slopes[program]);
        const double perSecond = slopes[program] / secondsOfAll(program);
        for (Eigen::Index row = starts_[program]; row < starts_[program + 1]; ++row) {
          times_->gradient(0, row) = static_cast<float>(perSecond * secondsOf(row));
        }
      }
    };
    tape_.goBack(seed, gradient);
  }

 private:
  double secondsOf(Eigen::Index row) const {
    return std::exp(double{rows_[row][kLogWorkColumn]} + times_->value(0, row));
  }

  double secondsOfAll(Eigen::Index program) const {
    double seconds = 0;
    for (Eigen::Index row = starts_[program]; row < starts_[program + 1]; ++row) {
      seconds += secondsOf(row);
    }
    return seconds;
  }

  void addTree(const Features& program) {
    const size_t first = rows_.size();
    for (size_t start = 0; start < program.values.size(); start += encodedWidth()) {
      rows_.push_back(&program.values[start]);
    }
    starts_.push_back(std::ssize(rows_));
    roots_.push_back(std::ssize(nodes_));
    nodes_.emplace_back();
    // From the last statement back, so that each finds its host's node; children end up after their parent.
    Tape::Columns nodeOf(rows_.size() - first);
    for (size_t row = nodeOf.size(); row-- > 0;) {
      const float* columns = rows_[first + row];
      nodeOf[row] =
          columns[kHostColumn] < 0 ? roots_.back() : nodeOf[static_cast<size_t>(columns[kHostColumn])];
      if (columns[kIsFusedColumn] == 0) {
        nodes_[nodeOf[row]].children.push_back(std::ssize(nodes_));
        nodeOf[row] = std::ssize(nodes_);
        nodes_.emplace_back();
      }
      nodes_[nodeOf[row]].statements.push_back(static_cast<Eigen::Index>(first + row));
    }
    for (Eigen::Index node = std::ssize(nodes_); node-- > roots_.back();) {
      for (const Eigen::Index child : nodes_[node].children) {
        nodes_[node].height = std::max(nodes_[node].height, nodes_[child].height + 1);
      }
    }
  }

  Tape::Matrix scaledInputs(const Network& network) const {
    using Column = Eigen::Map<const Eigen::ArrayXf>;
    const Eigen::Index width = std::ssize(network.means);
    Tape::Matrix inputs(width, std::ssize(rows_));
    for (Eigen::Index row = 0; row < inputs.cols(); ++row) {
      inputs.col(row) =
          ((Column(rows_[row] + kFirstInputColumn, width) - Column(network.means.data(), width)) *
           Column(network.scales.data(), width))
              .max(-kLargestInput)
              .min(kLargestInput);
    }
    return inputs;
  }

  // The last output of an LSTM over each node's sequence of `items`; zeros if that is empty.
  Tape::Value& runLstm(LayerName name, Tape::Value& items, const Tape::Columns& nodes,
                       Tape::Columns TreeNode::* sequence) {
    Tape::Value* states = &tape_.zeros(Eigen::Index{2} * kState, std::ssize(nodes));
    for (size_t step = 0;; ++step) {
      Tape::Columns running;
      Tape::Columns inputs;
      for (Eigen::Index i = 0; i < std::ssize(nodes); ++i) {
        if (const Tape::Columns& all = nodes_[nodes[i]].*sequence; step < all.size()) {
          running.push_back(i);
          inputs.push_back(all[all.size() - 1 - step]);
        }
      }
      if (running.empty()) {
        return tape_.rows(*states, 0, kState);
      }
      Tape::Value& before = tape_.gather(*states, running);
      Tape::Value& gates =
          tape_.dense(layer(name), tape_.stack(tape_.gather(items, inputs), tape_.rows(before, 0, kState)));
      states = &tape_.replace(*states, running, tape_.lstmStep(gates, before));
    }
  }

  Tape::Value& climb(Tape::Value& embedded) {
    Tape::Value* merged = &tape_.zeros(kState, std::ssize(nodes_));
    for (size_t height = 0;; ++height) {
      Tape::Columns nodes;
      for (Eigen::Index node = 0; node < std::ssize(nodes_); ++node) {
        if (nodes_[node].height == height) {
          nodes.push_back(node);
        }
      }
      if (nodes.empty()) {
        return *merged;
      }
      Tape::Value& both = tape_.stack(runLstm(kStatementLstm, embedded, nodes, &TreeNode::statements),
                                      runLstm(kNestLstm, *merged, nodes, &TreeNode::children));
      merged = &tape_.replace(*merged, nodes, tape_.elu(tape_.dense(layer(kMerge), both)));
    }
  }

  Tape tape_;
  std::vector<const float*> rows_;
  Tape::Columns starts_ = {0};  // Each program's first row, and then the end.
  std::vector<TreeNode> nodes_;
  Tape::Columns roots_;
  Tape::Value* times_ = nullptr;
  Tape::Value* corrections_ = nullptr;
};

}  // namespace

std::span<const LayerShape> networkLayers() {
  constexpr size_t kWidth = kState;
  static const auto kLayers = std::to_array<LayerShape>({
      {"embedding 1", encodedInputs(), kHidden},
      {"embedding 2", kHidden, kEmbedding},
      {"embedding 3", kEmbedding, kEmbedding},
      {"statement time", kEmbedding, 1},
      {"statement LSTM", kEmbedding + kWidth, 4 * kWidth},
      {"nest LSTM", 2 * kWidth, 4 * kWidth},
      {"merge", 2 * kWidth, kWidth},
      {"head 1", kWidth, kWidth},
      {"head 2", kWidth, 1},
  });
  return kLayers;
}

size_t networkParameterCount() { return layer(kCorrection).offset + networkLayers().back().parameterCount(); }

Network Network::untrained(std::span<const Features* const> programs, uint64_t seed) {
  Network network;
  std::vector<double> sums(encodedInputs());
  std::vector<double> squares(encodedInputs());
  double rows = 0;
  for (const Features* program : programs) {
    for (size_t start = 0; start < program->values.size(); start += encodedWidth(), ++rows) {
      for (size_t input = 0; input < sums.size(); ++input) {
        const double value = program->values[start + kFirstInputColumn + input];
        sums[input] += value;
        squares[input] += value * value;
      }
    }
  }
  for (size_t input = 0; input < sums.size(); ++input) {
    const double mean = sums[input] / rows;
    network.means.push_back(static_cast<float>(mean));
    network.scales.push_back(
        static_cast<float>(1 / std::sqrt(std::max(squares[input] / rows - mean * mean, kLeastSpread))));
  }

  std::mt19937_64 random(seed);
  for (const LayerShape& shape : networkLayers()) {
    // The outputs start small, so that training starts from the first guess.
    const float range = (shape.outputs == 1 ? 0.1F : 1.0F) * std::sqrt(2 / static_cast<float>(shape.inputs));
    std::generate_n(std::back_inserter(network.parameters), shape.inputs * shape.outputs,
                    [&] { return std::uniform_real_distribution(-range, range)(random); });
    network.parameters.resize(network.parameters.size() + shape.outputs);
  }
  return network;
}

std::vector<double> Network::logSeconds(std::span<const Features* const> programs) const {
  constexpr size_t kBatch = 64;
  std::vector<double> logs;
  for (size_t first = 0; first < programs.size(); first += kBatch) {
    std::ranges::copy(
        Pass(*this, programs.subspan(first, std::min(kBatch, programs.size() - first))).logSeconds(),
        std::back_inserter(logs));
  }
  return logs;
}

std::vector<float> Network::gradient(std::span<const Features* const> programs,
                                     const LossSlopes& slopes) const {
  Pass pass(*this, programs);
  std::vector<float> gradient(parameters.size());
  pass.goBack(slopes(pass.logSeconds()), gradient.data());
  return gradient;
}

}  // namespace hone
