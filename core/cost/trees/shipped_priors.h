#pragma once

#include <string_view>

namespace hone {

// The bytes of resources/priors/*.json.
std::string_view shippedXgboostPrior();
std::string_view shippedLightGbmPrior();

}  // namespace hone
