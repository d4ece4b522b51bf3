#include "support/replace_file.h"

#include "support/error.h"
#include "support/files.h"

namespace hone {

void requireReplaceable(const std::filesystem::path& path) {
  if (std::error_code absent;
      std::filesystem::exists(path, absent) && !std::filesystem::is_regular_file(path, absent)) {
    throw UserError("{} is a folder or a device; choose another name", path.string());
  }
}

void replaceFile(const std::filesystem::path& path, std::string_view bytes) {
  requireReplaceable(path);
  const TemporaryFolder staging(std::filesystem::absolute(path).parent_path());
  writeFile(staging.path() / "new", bytes);
  std::error_code error;
  std::filesystem::rename(staging.path() / "new", path, error);
  if (error) {
    throw UserError("cannot write '{}': {}", path.string(), error.message());
  }
}

}  // namespace hone
