#pragma once

#include "kernel/kernel.h"

namespace hone {

// Throws UserError unless every access can be shown to stay inside its tensor, from the axes' ranges and the
// selects around it. Generated code does not check, so a kernel that a user wrote must pass this. With
// symbols, that is for every value of them, and each must be a whole dimension of an input.
void checkInBounds(const Kernel& kernel);

}  // namespace hone
