#include "support/files.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "support/error.h"

namespace hone {

std::string readFile(const std::filesystem::path& path) {
  std::error_code error;
  const auto size = std::filesystem::file_size(path, error);
  if (error) {
    throw UserError("{}: cannot be read: {}", path.string(), error.message());
  }
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size))) {
    throw UserError("{}: cannot be read: {}", path.string(), std::strerror(errno));
  }
  return bytes;
}

void writeFile(const std::filesystem::path& path, std::string_view bytes) {
  std::ofstream file(path, std::ios::binary);
  file.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  file.close();
  if (!file) {
    throw UserError("{}: cannot be written: {}", path.string(), std::strerror(errno));
  }
}

TemporaryFolder::TemporaryFolder(const std::filesystem::path& parent) {
  std::string name = (parent / ".hone-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) {
    throw UserError("cannot write in the folder {}: {}", parent.string(), std::strerror(errno));
  }
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace hone
