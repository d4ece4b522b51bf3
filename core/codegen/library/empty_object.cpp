#include "codegen/library/empty_object.h"

#include "support/bytes.h"

namespace hone {
namespace {

template <typename Entry>
std::string bytesOf(const std::vector<Entry>& entries) {
  return {reinterpret_cast<const char*>(entries.data()), entries.size() * sizeof(Entry)};
}

}  // namespace

// The file has its header, the symbols, the table of sections and then the names.
std::string emptyObject(const std::vector<EmptySection>& sections, Architecture architecture) {
  std::string names(1, '\0');
  const auto named = [&](const std::string& name) {
    names += name + '\0';
    return static_cast<Elf64_Word>(names.size() - name.size() - 1);
  };
  std::vector<Elf64_Shdr> table(1);
  std::vector<Elf64_Sym> symbols(1);
  for (const EmptySection& section : sections) {
    for (const ElfSymbol& symbol : section.symbols) {
      symbols.push_back({.st_name = named(symbol.name),
                         .st_info = static_cast<uint8_t>(ELF64_ST_INFO(STB_GLOBAL, symbol.type)),
                         .st_shndx = static_cast<Elf64_Section>(table.size())});
    }
    table.push_back({.sh_name = named(section.name),
                     .sh_type = SHT_NOBITS,
                     .sh_flags = section.flags,
                     .sh_size = static_cast<Elf64_Xword>(section.bytes),
                     .sh_addralign = kCacheLineBytes});
  }
  const auto namesSection = static_cast<Elf64_Half>(table.size() + 1);
  const size_t tableOffset = sizeof(Elf64_Ehdr) + symbols.size() * sizeof(Elf64_Sym);
  table.push_back({.sh_name = named(".symtab"),
                   .sh_type = SHT_SYMTAB,
                   .sh_offset = sizeof(Elf64_Ehdr),
                   .sh_size = symbols.size() * sizeof(Elf64_Sym),
                   .sh_link = namesSection,
                   .sh_info = 1,
                   .sh_addralign = alignof(Elf64_Sym),
                   .sh_entsize = sizeof(Elf64_Sym)});
  table.push_back({.sh_name = named(".strtab"),
                   .sh_type = SHT_STRTAB,
                   .sh_offset = tableOffset + (table.size() + 1) * sizeof(Elf64_Shdr),
                   .sh_size = names.size(),
                   .sh_addralign = 1});
  const Elf64_Ehdr header{
      .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
      .e_type = ET_REL,
      .e_machine = static_cast<Elf64_Half>(architecture == Architecture::X86_64 ? EM_X86_64 : EM_AARCH64),
      .e_version = EV_CURRENT,
      .e_shoff = tableOffset,
      .e_ehsize = sizeof(Elf64_Ehdr),
      .e_shentsize = sizeof(Elf64_Shdr),
      .e_shnum = static_cast<Elf64_Half>(table.size()),
      .e_shstrndx = namesSection};
  return bytesOf(std::vector{header}) + bytesOf(symbols) + bytesOf(table) + names;
}

}  // namespace hone
