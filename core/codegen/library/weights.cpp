#include "codegen/library/weights.h"

#include <elf.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "codegen/cpu/kernel_cache.h"
#include "codegen/library/empty_object.h"
#include "support/arithmetic.h"
#include "support/error.h"

namespace hone {
namespace {

// The linker drops an empty section.
int64_t sectionBytes(const Plan& plan) { return std::max<int64_t>(plan.weights.storedBytes, 1); }

class LibraryFile {
 public:
  explicit LibraryFile(const std::filesystem::path& file)
      : stream_(file, std::ios::binary | std::ios::in | std::ios::out) {}

  template <typename Entry>
  std::vector<Entry> read(uint64_t offset, size_t count) {
    std::vector<Entry> entries(count);
    stream_.seekg(static_cast<std::streamoff>(offset))
        .read(reinterpret_cast<char*>(entries.data()), std::ssize(std::as_bytes(std::span(entries))));
    expect(stream_.good(), "the linker's output can be read");
    return entries;
  }

  void write(uint64_t offset, std::span<const std::byte> bytes) {
    stream_.seekp(static_cast<std::streamoff>(offset));
    if (!stream_.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes)).flush()) {
      throw UserError("the weights cannot be written: {}", std::strerror(errno));
    }
  }

 private:
  std::fstream stream_;
};

// Points the weights' segment and section at the first page from `fileBytes` on, and returns its offset. The
// table of sections moves behind them, so that a file which is cut short is still seen to be.
uint64_t mapWeights(LibraryFile& file, int64_t fileBytes, uint64_t weightBytes) {
  Elf64_Ehdr header = file.read<Elf64_Ehdr>(0, 1)[0];
  auto segments = file.read<Elf64_Phdr>(header.e_phoff, header.e_phnum);
  auto sections = file.read<Elf64_Shdr>(header.e_shoff, header.e_shnum);
  Elf64_Shdr& section = *std::ranges::max_element(sections, {}, &Elf64_Shdr::sh_addr);
  const auto segment = std::ranges::find(segments, section.sh_addr, &Elf64_Phdr::p_vaddr);
  expect(segment != segments.end() && segment->p_flags == PF_R && segment->p_memsz == weightBytes,
         "the weights have the last segment to themselves");
  section.sh_type = SHT_PROGBITS;
  section.sh_offset = segment->p_offset = roundUp(fileBytes, static_cast<int64_t>(segment->p_align));
  segment->p_filesz = weightBytes;
  header.e_shoff = roundUp(static_cast<int64_t>(section.sh_offset + weightBytes), alignof(Elf64_Shdr));
  file.write(0, std::as_bytes(std::span(&header, 1)));
  file.write(header.e_phoff, std::as_bytes(std::span(segments)));
  file.write(header.e_shoff, std::as_bytes(std::span(sections)));
  return section.sh_offset;
}

}  // namespace

std::string weightsPlaceholder(const Plan& plan, const Target& target) {
  return emptyObject({{".weights", SHF_ALLOC, sectionBytes(plan), {{kStoredSymbol}}},
                      {".prepared", SHF_ALLOC | SHF_WRITE, plan.weights.preparedBytes, {{kPreparedSymbol}}}},
                     target.architecture);
}

void appendWeights(const Plan& plan, const std::filesystem::path& library, KernelCache& preparations,
                   const Progress& progress) {
  LibraryFile file(library);
  const uint64_t start =
      mapWeights(file, static_cast<int64_t>(std::filesystem::file_size(library)), sectionBytes(plan));
  std::vector<const Kernel*> packings;
  for (const WeightBlock& block : plan.weights.blocks) {
    if (block.preparation && !block.isPrepared()) {
      packings.push_back(block.preparation.get());
    }
  }
  preparations.compilePreparations(packings);
  for (const WeightBlock& block : plan.weights.blocks) {
    if (block.isPrepared()) {
      continue;
    }
    progress.update("Packing weights", 0.65 + 0.35 * static_cast<double>(block.offset) /
                                                  static_cast<double>(sectionBytes(plan)));
    const Tensor values =
        block.preparation ? preparations.prepare(*block.preparation, block.sources) : block.sources[0];
    file.write(start + block.offset, values.bytes());
  }
}

}  // namespace hone
