#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace hone {

enum class Loss : uint8_t {
  Squared,  // Ansor's: the squared error of a program's throughput, weighted so that fast ones count most.
  Ranking,  // The order of pairs of one task's programs.
};

std::string_view nameOf(Loss loss);
Loss lossNamed(std::string_view name);  // Throws UserError, listing the names.

// Both libraries get the same.
struct TreeParameters {
  int trees = 40;
  int maxDepth = 6;
  int maxLeaves = 24;
  int bins = 32;
  double learningRate = 0.15;
  double l2Penalty = 60;
  double minLeafHessian = 2;
  double featureShare = 0.4;  // Of the features, those that a tree may use.
  double rowShare = 0.7;      // Of the rows, those that a tree learns from. LightGBM picks them by gradient.

  bool operator==(const TreeParameters& other) const = default;
};

struct CostModelOptions {
  std::string name = "xgb";  // One of costModelNames().
  uint64_t seed = 0;
  Loss loss = Loss::Squared;
  TreeParameters parameters;
  std::filesystem::path weights;  // For "lstm"; empty for those that come with Hone.
  int vectorBytes = 32;           // The target's, which chooses among those.
  bool usesPrior = false;         // For the trees; see cost/trees/prior.h.
  std::filesystem::path prior;    // Empty for the one that comes with Hone.

  bool operator==(const CostModelOptions& other) const = default;
};

// Throws UserError, naming the option and what it may be.
void checkOptions(const CostModelOptions& options);

// The JSON of a parameters file. Whatever the text leaves out keeps its default.
std::string toJsonText(const CostModelOptions& options);
CostModelOptions parseCostModelOptions(std::string_view text);  // Throws UserError.

// Both throw UserError, naming the file. A failed write leaves an earlier file whole.
CostModelOptions readCostModelOptions(const std::filesystem::path& file);
void writeCostModelOptions(const std::filesystem::path& file, const CostModelOptions& options);

}  // namespace hone
