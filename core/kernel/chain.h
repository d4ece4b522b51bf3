#pragma once

#include <vector>

#include "kernel/kernel.h"

namespace hone {

// Cuts a kernel of several convolutions and pools, each of which reads a few rows of the one before, into one
// kernel for each, with its padding and its element-wise tail. A link has the result of the one before as a
// parameter, and all names stay, so a step on a link is a step on the whole. Empty for any other kernel, and
// where the images' size is open. Fusion makes a chain only if this accepts it, and the scheduler works on
// its links.
std::vector<Kernel> linksOf(const Kernel& kernel);

}  // namespace hone
