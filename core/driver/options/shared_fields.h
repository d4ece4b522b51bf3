#pragma once

#include <cstdint>
#include <string>

#include "driver/options/field.h"

// Rows that several tables have.
namespace hone {

Field targetField(std::string& target);  // As for resolveTarget.
Field threadsField(int& threads, const char* help);
Field librarySizeField(int64_t& bytes);

}  // namespace hone
