#pragma once

#include "cost/cost_model.h"

namespace hone {

// Starts from the options' weights. Training fine-tunes a copy of them.
std::unique_ptr<CostModel> makeLstmModel(const CostModelOptions& options);

}  // namespace hone
