#pragma once

#include <filesystem>
#include <string>

#include "plan/plan.h"
#include "support/progress.h"
#include "target/target.h"

// The stored weights pass through neither LLVM nor the linker, which would hold two more copies of them. The
// library is linked with room for them in its address space alone, and they are then added to its file.
namespace hone {

class KernelCache;

inline constexpr const char* kStoredSymbol = "hone_rt_stored";
inline constexpr const char* kPreparedSymbol = "hone_rt_prepared";

// An ELF object that defines both symbols, in sections with no contents.
std::string weightsPlaceholder(const Plan& plan, const Target& target);

// Puts both after all other sections, so that the code can reach its data at any size, and gives the stored
// weights a segment of their own.
inline constexpr std::string_view kWeightsLinkerScript =
    "SECTIONS { .prepared : { KEEP(*(.prepared)) } "
    ".weights ALIGN(CONSTANT(MAXPAGESIZE)) : { KEEP(*(.weights)) } } INSERT AFTER .bss;\n";

// Each stored block is packed, written and freed in turn.
void appendWeights(const Plan& plan, const std::filesystem::path& library, KernelCache& preparations,
                   const Progress& progress);

}  // namespace hone
