#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace hone {

// Both throw UserError with the path and the system's reason.
std::string readFile(const std::filesystem::path& path);
void writeFile(const std::filesystem::path& path, std::string_view bytes);

// A new folder that is removed, with its contents, on destruction. Made beside a destination, it lets a
// finished file be renamed into place, so that a failure leaves the earlier file whole.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace hone
