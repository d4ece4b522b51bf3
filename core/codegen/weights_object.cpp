#include "codegen/weights_object.h"

#include <elf.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "codegen/kernel_cache.h"
#include "support/bytes.h"
#include "support/error.h"

namespace hone {
namespace {

using namespace std::string_view_literals;

constexpr auto kNames = "\0.lrodata\0.symtab\0.strtab\0hone_rt_weights\0"sv;
// SHF_X86_64_LARGE: the linker keeps such a section from coming between code and its nearby data.
constexpr Elf64_Xword kLargeSection = 0x10000000;

// Everything in the file before the weights.
struct alignas(kCacheLineBytes) Preamble {
  Elf64_Ehdr header;
  std::array<Elf64_Shdr, 4> sections;
  std::array<Elf64_Sym, 2> symbols;
  std::array<char, kNames.size()> names;
};

Elf64_Word nameAt(std::string_view name) { return static_cast<Elf64_Word>(kNames.find(name)); }

Preamble preambleFor(uint64_t weightBytes, Architecture architecture) {
  const bool isX86 = architecture == Architecture::X86_64;
  Preamble file{};
  file.header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                 .e_type = ET_REL,
                 .e_machine = static_cast<Elf64_Half>(isX86 ? EM_X86_64 : EM_AARCH64),
                 .e_version = EV_CURRENT,
                 .e_shoff = offsetof(Preamble, sections),
                 .e_ehsize = sizeof(Elf64_Ehdr),
                 .e_shentsize = sizeof(Elf64_Shdr),
                 .e_shnum = 4,
                 .e_shstrndx = 3};
  file.sections[1] = {.sh_name = nameAt(".lrodata"),
                      .sh_type = SHT_PROGBITS,
                      .sh_flags = SHF_ALLOC | (isX86 ? kLargeSection : 0),
                      .sh_offset = sizeof(Preamble),
                      .sh_size = weightBytes,
                      .sh_addralign = kCacheLineBytes};
  file.sections[2] = {.sh_name = nameAt(".symtab"),
                      .sh_type = SHT_SYMTAB,
                      .sh_offset = offsetof(Preamble, symbols),
                      .sh_size = sizeof file.symbols,
                      .sh_link = 3,
                      .sh_info = 1,
                      .sh_addralign = 8,
                      .sh_entsize = sizeof(Elf64_Sym)};
  file.sections[3] = {.sh_name = nameAt(".strtab"),
                      .sh_type = SHT_STRTAB,
                      .sh_offset = offsetof(Preamble, names),
                      .sh_size = kNames.size(),
                      .sh_addralign = 1};
  file.symbols[1] = {.st_name = nameAt("hone_rt_weights"),
                     .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT),
                     .st_other = STV_HIDDEN,
                     .st_shndx = 1,
                     .st_size = weightBytes};
  kNames.copy(file.names.data(), kNames.size());
  return file;
}

}  // namespace

void writeWeightsObject(const Plan& plan, const Target& target, const std::filesystem::path& file,
                        const Progress& progress) {
  std::ofstream stream(file, std::ios::binary);
  int64_t written = 0;
  const auto write = [&](const void* data, int64_t size) {
    if (!stream.write(static_cast<const char*>(data), size).flush()) {
      throw UserError("the weights cannot be written: {}", std::strerror(errno));
    }
    written += size;
  };
  const auto padTo = [&](int64_t offset) {
    write(std::array<char, kCacheLineBytes>().data(), offset - written);
  };
  const Preamble preamble = preambleFor(plan.weightBytes, target.architecture);
  write(&preamble, offsetof(Preamble, names) + kNames.size());
  padTo(sizeof preamble);
  written = 0;
  KernelCache preparations;
  for (const WeightBlock& block : plan.weights) {
    progress.update("Packing weights",
                    0.6 + 0.3 * static_cast<double>(written) / static_cast<double>(plan.weightBytes + 1));
    const Tensor values =
        block.preparation ? preparations.run(*block.preparation, block.sources) : block.sources[0];
    padTo(block.offset);
    write(values.data(), values.type().byteCount());
  }
  padTo(plan.weightBytes);
}

}  // namespace hone
