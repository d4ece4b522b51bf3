#pragma once

#include <functional>

#include "codegen/gpu/writer.h"
#include "codegen/listing.h"

namespace hone {

// PTX that uses nothing of any one GPU, so that every driver can compile it for its own.
std::string writePtx(const std::function<void(GpuWriter&)>& emit);
NumberedCode listPtx(const std::function<void(GpuWriter&)>& emit);

}  // namespace hone
