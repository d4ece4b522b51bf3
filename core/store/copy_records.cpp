#include "store/copy_records.h"

#include "store/schema.h"

namespace hone {

void copyRecords(const std::filesystem::path& from, const std::filesystem::path& to) {
  openForReading(from).run("VACUUM INTO ?", {std::filesystem::absolute(to).native()});
}

}  // namespace hone
