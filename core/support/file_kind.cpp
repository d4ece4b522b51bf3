#include "support/file_kind.h"

#include <elf.h>
#include <fmt/core.h>
#include <zip.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <memory>

#include "support/extension.h"
#include "support/hash.h"
#include "support/text.h"

namespace hone {
namespace {

namespace fs = std::filesystem;

constexpr size_t kHeadBytes = 4 << 20;  // As large as a project may be.
constexpr std::string_view kAuthorship = "Hone wrote this file";

class Sample {
 public:
  explicit Sample(const fs::path& path) : file(path), head(bytesAt(0, kHeadBytes)) {}

  bool startsWith(std::string_view text) const { return head.starts_with(text); }
  bool has(std::string_view text) const { return head.find(text) != std::string::npos; }
  bool isText() const { return head.find('\0') == std::string::npos; }

  // It is not parsed, since a file with a mistake in it is still of its kind. A comment may come first.
  bool isJsonWith(std::string_view word) const {
    const size_t first = head.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
    return first != std::string::npos && (head[first] == '{' || head[first] == '/') && isText() &&
           has(fmt::format("\"{}\"", word));
  }

  // By its checksum's line, or the `heading` that it had before there were checksums, wherever they now are.
  bool isSource(std::string_view commentMark, std::string_view heading) const {
    return isText() && (has(fmt::format("{} {}", commentMark, kAuthorship)) || has(heading));
  }

  // Whether `name` is in one of an ELF file's string tables, which name its sections and symbols.
  bool isElfNaming(std::string_view name) const {
    const auto header = valueAt<Elf64_Ehdr>(0);
    for (size_t i = 0; startsWith(ELFMAG) && i < header.e_shnum; ++i) {
      const auto section = valueAt<Elf64_Shdr>(header.e_shoff + i * sizeof(Elf64_Shdr));
      if (section.sh_type == SHT_STRTAB &&
          bytesAt(section.sh_offset, std::min<size_t>(section.sh_size, kHeadBytes))
                  .find('\0' + std::string(name) + '\0') != std::string::npos) {
        return true;
      }
    }
    return false;
  }

  const fs::path file;
  const std::string head;

 private:
  std::string bytesAt(uint64_t offset, size_t count) const {
    std::error_code unknownSize;
    std::string bytes(std::min<uintmax_t>(count, fs::file_size(file, unknownSize)), '\0');
    std::ifstream stream(file, std::ios::binary);
    bytes.resize(
        stream.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes)).gcount());
    return bytes;
  }

  template <typename Value>
  Value valueAt(uint64_t offset) const {
    Value value{};
    const std::string bytes = bytesAt(offset, sizeof(Value));
    std::memcpy(&value, bytes.data(), bytes.size());
    return value;
  }
};

bool holdsOnlyOutputs(const Sample& sample) {
  const std::unique_ptr<zip_t, decltype(&zip_discard)> archive(
      sample.startsWith("PK\3\4") ? zip_open(sample.file.c_str(), ZIP_RDONLY, nullptr) : nullptr,
      zip_discard);
  const int64_t entries = archive ? zip_get_num_entries(archive.get(), 0) : 0;
  for (int64_t i = 0; i < entries; ++i) {
    if (zip_name_locate(archive.get(), fmt::format("output_{}.npy", i).c_str(), 0) < 0) {
      return false;
    }
  }
  return entries > 0;
}

// CSV has no signature. Under another name, it is known by a row of headings such as Hone writes.
bool isCsv(const Sample& sample) {
  std::string headings = sample.head.substr(0, sample.head.find('\n'));
  return sample.isText() &&
         (hasExtension(sample.file, ".csv") || (std::erase(headings, ',') > 2 && isIdentifier(headings)));
}

struct KnownKind {
  FileKind kind;
  std::string_view description;
  bool (*matches)(const Sample&);
};

// The first match counts: a project may hold a quantisation plan, and a .csv any text.
constexpr std::array<KnownKind, 14> kKinds{{
    {FileKind::Library, "a library that Hone compiled",
     [](const Sample& sample) { return sample.isElfNaming(".hone.description"); }},
    {FileKind::Runner, "a hone-runner",
     [](const Sample& sample) { return sample.isElfNaming("hone_runner_parallel"); }},
    {FileKind::Project, "a Hone project",
     [](const Sample& sample) { return sample.isJsonWith("hone_project"); }},
    {FileKind::QuantizationPlan, "a quantisation plan",
     [](const Sample& sample) { return sample.isJsonWith("hone_quantization"); }},
    {FileKind::CostModelParameters, "a cost model's parameters",
     [](const Sample& sample) { return sample.isJsonWith("hone-cost-model"); }},
    {FileKind::CostModelPrior, "a cost model's prior",
     [](const Sample& sample) { return sample.isJsonWith("hone-prior"); }},
    {FileKind::LstmWeights, "the weights of Hone's LSTM",
     [](const Sample& sample) { return sample.startsWith("hone-lstm "); }},
    {FileKind::Outputs, "an .npz file of a run's outputs", holdsOnlyOutputs},
    {FileKind::Png, "a PNG picture", [](const Sample& sample) { return sample.startsWith("\x89PNG\r\n"); }},
    {FileKind::Svg, "an SVG picture",
     [](const Sample& sample) {
       return sample.startsWith("<svg") || (sample.startsWith("<?xml") && sample.has("<svg"));
     }},
    {FileKind::CExample, "an example that Hone wrote",
     [](const Sample& sample) { return sample.isSource("//", "// Runs a model compiled by Hone once"); }},
    {FileKind::PythonLoader, "a loader that Hone wrote",
     [](const Sample& sample) { return sample.isSource("#", R"("""Runs a model compiled by Hone on)"); }},
    {FileKind::Header, "a header that Hone wrote",
     [](const Sample& sample) { return sample.isSource(" *", " * A model compiled by Hone."); }},
    {FileKind::Csv, "a CSV table", isCsv},
}};

// Closing any descriptor of a database would drop the locks that SQLite holds on it in this process.
bool isDatabaseInUse(const fs::path& file) {
  std::error_code absent;
  const std::string name = fs::canonical(file, absent);
  return fs::exists(name + "-shm", absent) || fs::exists(name + "-journal", absent);
}

}  // namespace

std::optional<FileKind> kindOf(const fs::path& file) {
  if (std::error_code absent; !fs::is_regular_file(file, absent) || isDatabaseInUse(file)) {
    return std::nullopt;
  }
  const Sample sample(file);
  const auto found =
      std::ranges::find_if(kKinds, [&](const KnownKind& known) { return known.matches(sample); });
  return found == kKinds.end() || sample.head.empty() ? std::nullopt : std::optional(found->kind);
}

std::string_view descriptionOf(FileKind kind) {
  return std::ranges::find(kKinds, kind, &KnownKind::kind)->description;
}

std::string withChecksum(std::string_view commentMark, std::string_view source) {
  return fmt::format(
      "{} SPDX-License-Identifier: MIT\n{} {}, and keeps a copy before it replaces an edit ({:016x}).\n{}",
      commentMark, commentMark == "/*" ? " *" : commentMark, kAuthorship, hashText(source), source);
}

}  // namespace hone
