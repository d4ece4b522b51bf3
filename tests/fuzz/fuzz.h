#pragma once

#include <string_view>

namespace hone::fuzz {

// Each *_fuzzer.cpp defines this. A UserError is a fair answer to any input; every other exception is a
// fault.
void read(std::string_view bytes);

}  // namespace hone::fuzz
