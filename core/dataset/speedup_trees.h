#pragma once

#include <functional>

#include "dataset/described.h"

namespace hone {

// Trains "xgb" or "lgb" on a dataset of extractFeatures' rows, and predicts each held-out group's speed-ups.
// The trees learn the log of a program's time, starting from its estimated cycles. Throws Cancelled.
std::vector<std::vector<double>> speedupsByTrees(const DescribedDataset& dataset, std::string_view library,
                                                 uint64_t seed, const std::stop_token& stop);

}  // namespace hone
