#include "store/copy_records.h"

#include "store/schema.h"

namespace hone {

void copyRecords(const std::filesystem::path& from, const std::filesystem::path& to) {
  const SqlConnection source = openForReading(from);
  source.run("PRAGMA query_only = OFF");  // It would forbid writing the copy too.
  source.run("VACUUM INTO ?", {std::filesystem::absolute(to).native()});
}

}  // namespace hone
