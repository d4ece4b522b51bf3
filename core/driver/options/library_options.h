#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace hone {

struct Field;

// What a library is called, and how large it may be.
struct LibraryOptions {
  std::string prefix = "hone";
  // The name by which programs that link the library will look for it. Without one, they keep its path.
  std::string soname;
  // Faster schedules with larger weights are passed over to stay within it; 0 for no limit.
  int64_t maxLibraryBytes = 0;

  bool operator==(const LibraryOptions& other) const = default;
};

std::vector<Field> fieldsOf(LibraryOptions& options);

}  // namespace hone
