#pragma once

#include <vector>

#include "kernel/kernel.h"

namespace hone {

// Every Load in the stage's body, and then in its update.
std::vector<Expr> loadsOf(const Stage& stage);

}  // namespace hone
