#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hone {

enum class Architecture : uint8_t { X86_64, AArch64 };

// What schedules and generated code may assume of a machine. codegen/targets.h fills it in.
struct Target {
  Architecture architecture = Architecture::X86_64;
  std::string cpu = "x86-64";         // LLVM's name.
  std::vector<std::string> features;  // Extensions that the code may use; a library checks each when loaded.
  int vectorBytes = 16;
  int vectorRegisters = 16;
  bool fusedMultiplyAdd = false;
  int64_t level1Bytes = int64_t{32} << 10;  // Per core.
  int64_t level2Bytes = int64_t{512} << 10;
  int64_t level3Bytes = int64_t{8} << 20;  // Shared.

  bool has(std::string_view feature) const;
  // Identifies the target in tuning records and in a library's description, e.g. "znver3 (avx2)".
  std::string name() const;
};

}  // namespace hone
