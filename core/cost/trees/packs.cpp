#include "cost/trees/packs.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "support/progress.h"

namespace hone {

Packs::Packs(std::span<const Features* const> programs, const std::vector<size_t>& columns)
    : matrix{.columns = columns.size()} {
  const size_t width = featureNames().size();
  for (const Features* program : programs) {
    for (size_t row = 0; row < program->values.size(); row += width) {
      for (size_t column : columns) {
        matrix.values.push_back(program->values[row + column]);
      }
    }
    starts.push_back(starts.back() + static_cast<int64_t>(program->rows()));
  }
}

std::vector<double> Packs::addRows(std::vector<double> scores, const std::vector<double>& rowScores) const {
  for (size_t i = 0; i < scores.size(); ++i) {
    scores[i] += std::accumulate(rowScores.begin() + starts[i], rowScores.begin() + starts[i + 1], 0.0);
  }
  return scores;
}

std::vector<size_t> usefulColumns(std::span<const Features* const> programs) {
  const size_t width = featureNames().size();
  std::vector<std::string> moves(width);
  const float* previous = nullptr;
  for (const Features* program : programs) {
    for (size_t start = 0; start < program->values.size(); start += width) {
      const float* row = &program->values[start];
      for (size_t column = 0; previous != nullptr && column < width; ++column) {
        moves[column] +=
            static_cast<char>((row[column] > previous[column]) + 2 * (row[column] < previous[column]));
      }
      previous = row;
    }
  }
  std::set<std::string> seen = {std::string(moves[0].size(), 0)};
  std::vector<size_t> columns;
  for (size_t column = 0; column < width; ++column) {
    if (seen.insert(std::move(moves[column])).second) {
      columns.push_back(column);
    }
  }
  return columns;
}

std::unique_ptr<Booster> boost(const TreeLibrary& library, const CostModelOptions& options,
                               const Packs& packs, Objective& objective, std::vector<double>& scores,
                               const std::function<bool()>& shouldStop) {
  std::unique_ptr<Booster> booster =
      library.grow(packs.matrix, options.parameters, static_cast<int32_t>(options.seed % INT32_MAX));
  const std::vector<double> first = scores;
  std::vector<float> gradients(packs.matrix.rows());
  std::vector<float> hessians(packs.matrix.rows());
  for (int tree = 0; tree < options.parameters.trees; ++tree) {
    if (shouldStop && shouldStop()) {
      throw Cancelled();
    }
    const std::vector<Derivatives> derivatives = objective.derivativesAt(scores);
    for (size_t i = 0; i < derivatives.size(); ++i) {
      const int64_t count = packs.starts[i + 1] - packs.starts[i];
      std::fill_n(gradients.begin() + packs.starts[i], count, derivatives[i].gradient);
      // All of a program's rows step at once. Without `count`, each would correct the whole error.
      std::fill_n(hessians.begin() + packs.starts[i], count,
                  derivatives[i].hessian * static_cast<double>(count));
    }
    scores = packs.addRows(first, booster->addTree(gradients, hessians));
  }
  return booster;
}

}  // namespace hone
