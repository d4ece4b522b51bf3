#pragma once

#include <string>
#include <string_view>

#include "kernel/tensor.h"

namespace hone {

// Reads NumPy's array format, versions 1 to 3, in either byte order and either of C and Fortran order.
// Throws UserError with the reason.
Tensor parseNpy(std::string_view bytes);

// These need only the start of the file, up to the end of its header.
bool isNpy(std::string_view start);
TensorType typeOfNpy(std::string_view start);

std::string toNpy(const Tensor& tensor);

}  // namespace hone
