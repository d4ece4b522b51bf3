#include "arrays/npz.h"

#include <zip.h>

#include <array>
#include <deque>
#include <fstream>
#include <memory>
#include <tuple>

#include "arrays/npy.h"
#include "support/files.h"
#include "support/require.h"

namespace hone {
namespace {

constexpr std::string_view kSuffix = ".npy";
constexpr size_t kBlockBytes = 1 << 16;  // It holds any header.

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

Archive openArchive(const std::filesystem::path& file, int flags) {
  int code = 0;
  Archive archive(zip_open(file.c_str(), flags, &code), zip_discard);
  if (!archive) {
    zip_error_t error;
    zip_error_init_with_code(&error, code);
    const std::string reason = zip_error_strerror(&error);
    zip_error_fini(&error);
    throw UserError("cannot open {} as an .npz file: {}{}", file.string(), reason,
                    code == ZIP_ER_NOZIP ? ". Write it with numpy.savez(file, NAME=array)" : "");
  }
  return archive;
}

// Empty if it cannot be read, or can be read only once.
std::string startOf(const std::filesystem::path& file) {
  std::error_code absent;
  std::string start(std::filesystem::is_regular_file(file, absent) ? kBlockBytes : 0, 0);
  if (!start.empty()) {
    start.resize(std::ifstream(file, std::ios::binary).read(start.data(), kBlockBytes).gcount());
  }
  return start;
}

// It never trusts the size that the entry declares. libzip checks the CRC once the end is read.
std::string readEntry(zip_t* archive, zip_uint64_t index, size_t enoughBytes) {
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> entry(zip_fopen_index(archive, index, 0),
                                                                 zip_fclose);
  if (!entry) {
    throw UserError("{}", zip_strerror(archive));
  }
  std::string bytes;
  std::array<char, kBlockBytes> block;
  while (const zip_int64_t count = zip_fread(entry.get(), block.data(), block.size())) {
    if (count < 0) {
      throw UserError("it is damaged ({})", zip_file_strerror(entry.get()));
    }
    if (bytes.append(block.data(), count).size() >= enoughBytes) {
      break;
    }
  }
  return bytes;
}

// `bytes` must last until the archive is closed.
bool addEntry(zip_t* archive, const std::string& name, const std::string& bytes) {
  zip_source_t* source = zip_source_buffer(archive, bytes.data(), bytes.size(), 0);
  const zip_int64_t index = zip_file_add(archive, name.c_str(), source, ZIP_FL_ENC_GUESS);
  if (index < 0) {
    zip_source_free(source);
    return false;
  }
  return zip_set_file_compression(archive, index, ZIP_CM_STORE, 0) == 0;
}

}  // namespace

ArrayFile::ArrayFile(std::filesystem::path file) : file_(std::move(file)) {
  if (isNpy(startOf(file_))) {
    entries_ = {{"arr_0", 0}};
    return;
  }
  archive_ = openArchive(file_, ZIP_RDONLY);
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive_.get(), 0); ++index) {
    const char* entryName = zip_get_name(archive_.get(), index, 0);
    std::string_view name = entryName != nullptr ? entryName : "";
    if (name.ends_with(kSuffix)) {
      name.remove_suffix(kSuffix.size());
    }
    require(entries_.emplace(name, index).second, "{}: it has two arrays named '{}'", file_.string(), name);
  }
}

std::vector<std::string> ArrayFile::names() const {
  std::vector<std::string> names;
  for (const auto& [name, index] : entries_) {
    names.push_back(name);
  }
  return names;
}

template <typename Result>
Result ArrayFile::parse(const std::string& name, size_t mostBytes, Result (*parser)(std::string_view)) const {
  try {
    if (archive_) {
      return parser(readEntry(archive_.get(), entries_.at(name), mostBytes));
    }
    return parser(mostBytes <= kBlockBytes ? startOf(file_) : readFile(file_));
  } catch (const UserError& error) {
    throw UserError("{}: cannot read the array '{}': {}", file_.string(), name, error.what());
  }
}

TensorType ArrayFile::typeOf(const std::string& name) const { return parse(name, kBlockBytes, typeOfNpy); }

Tensor ArrayFile::read(const std::string& name) const { return parse(name, SIZE_MAX, parseNpy); }

NamedTensors readNpz(const std::filesystem::path& file) {
  const ArrayFile arrays(file);
  NamedTensors tensors;
  for (const std::string& name : arrays.names()) {
    tensors.emplace(name, arrays.read(name));
  }
  return tensors;
}

void writeNpz(const std::filesystem::path& file, const NamedTensors& tensors) {
  std::deque<std::string> entries;
  Archive archive = openArchive(file, ZIP_CREATE | ZIP_TRUNCATE);
  bool added = true;
  for (const auto& [name, tensor] : tensors) {
    added =
        added && addEntry(archive.get(), name + std::string(kSuffix), entries.emplace_back(toNpy(tensor)));
  }
  // libzip writes a temporary file and renames it.
  if (!added || zip_close(archive.get()) != 0) {
    throw UserError("cannot write {}: {}", file.string(), zip_strerror(archive.get()));
  }
  std::ignore = archive.release();  // zip_close has freed it.
}

}  // namespace hone
