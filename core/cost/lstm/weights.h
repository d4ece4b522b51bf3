#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "cost/lstm/network.h"

namespace hone {

struct EpochErrors {
  double training = 0;  // Both are MAPE.
  double heldOut = 0;
};

struct LstmWeights {
  std::vector<Network> networks;  // Trained apart; their predictions are averaged.
  std::string command;            // That made the dataset, and then these.
  std::string cpu;                // That the dataset was measured on.
  int64_t samples = 0;            // That they learned from.
  std::vector<EpochErrors> curve;
};

// docs/lstm.md gives the format. Reading throws UserError, naming the place of the fault.
std::string toBytes(const LstmWeights& weights);
LstmWeights parseLstmWeights(std::string_view bytes);

// An empty path gives the weights that come with Hone for a CPU with such vectors.
LstmWeights readLstmWeights(const std::filesystem::path& file, int vectorBytes);

}  // namespace hone
