#pragma once

#include <elf.h>

#include <string>
#include <vector>

#include "target/target.h"

namespace hone {

struct ElfSymbol {
  std::string name;
  uint8_t type = STT_OBJECT;
};

struct EmptySection {
  std::string name;
  Elf64_Xword flags = 0;
  int64_t bytes = 0;
  std::vector<ElfSymbol> symbols;  // Each is global, and at the section's start.
};

// An ELF object whose sections take room in the address space alone. LLVM would spend longer on setting up to
// write one than it does on a small model.
std::string emptyObject(const std::vector<EmptySection>& sections, Architecture architecture);

}  // namespace hone
