#include "driver/compile/find_records.h"

#include <algorithm>
#include <set>

#include "kernel/text.h"
#include "store/records.h"
#include "support/error.h"
#include "support/extension.h"

namespace hone {

std::optional<FoundRecords> findRecords(const std::filesystem::path& folder, const Model& model,
                                        const Target& target, const Progress& progress) {
  std::set<std::string> kernels;
  std::ranges::for_each(model.tasks, [&](const Task& task) { kernels.insert(toText(*task.kernel)); });
  std::optional<FoundRecords> best;
  std::error_code absent;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder, absent)) {
    progress.update("Looking for records", 0);
    if (!hasExtension(file, ".db")) {
      continue;
    }
    try {
      const TuningRecords records(file);
      std::set<std::string> shared;
      for (const Record& record : records.bestOfEachKernel(target)) {
        if (kernels.contains(record.kernel)) {
          shared.insert(record.kernel);
        }
      }
      if (std::ssize(shared) > (best ? best->kernels : 0)) {
        best = {file, records.runs().back().model, static_cast<int>(shared.size())};
      }
    } catch (const UserError&) {
      continue;
    }
  }
  return best;
}

}  // namespace hone
