#pragma once

#include "target/target.h"

namespace hone {

// Sets the sizes that the target's kind of CPU usually has. Where a chip's maker chooses, the smaller are
// taken.
void assumeTypicalCaches(Target& target);

}  // namespace hone
