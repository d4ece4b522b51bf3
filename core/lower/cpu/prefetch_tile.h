#pragma once

#include <string>

#include "loops/loops.h"

namespace hone {

// Where an unrolled tile of the stage comes after a loop, fetches during that loop what the tile will read of
// the tensor. The loop is usually the reduction that the tile finishes, and memory would be idle during it.
Stmt insertTilePrefetches(const Stmt& statement, const std::string& stage, const Buffer& tensor);

}  // namespace hone
