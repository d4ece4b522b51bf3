#pragma once

#include <functional>

#include "codegen/gpu/writer.h"
#include "loops/text.h"

namespace hone {

// OpenCL C 1.2. Each parameter is a buffer and an offset in bytes.
NumberedText writeOpenCl(const std::function<void(GpuWriter&)>& emit);

}  // namespace hone
