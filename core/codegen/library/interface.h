#pragma once

#include <array>
#include <string>

#include "plan/plan.h"
#include "target/target.h"

namespace hone {

// Each is exported as PREFIX_NAME and defined by the runtime as hone_rt_NAME.
inline constexpr std::array kInterfaceFunctions{"abi_version", "describe", "create", "run",
                                                "last_error",  "destroy",  "seed",   "trim"};

std::string descriptionJson(const Plan& plan, const Target& target);
std::string headerText(const Plan& plan, const std::string& prefix);

}  // namespace hone
