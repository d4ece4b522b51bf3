#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kernel/kernel.h"

namespace hone {

// Finds, among the kernels that have records, those that resemble one that has none. A database may hold
// thousands, so only likely matches are parsed.
class StoredKernels {
 public:
  explicit StoredKernels(const std::vector<std::string>& texts);

  // One that differs only in its element-wise formulas, and so takes the same schedules. Through it, a record
  // outlives a change to a constant in the model, or to how Hone spells an activation.
  std::optional<Kernel> withOtherFormulas(const Kernel& kernel) const;
  // Of one that differs only in its numbers, the first line that does, which shows what shape it has.
  std::optional<std::string> lineOfOtherShape(const Kernel& kernel) const;

 private:
  std::multimap<std::string, std::string> textsByHeadings_;
  std::map<std::string, std::string> textByOutline_;
};

}  // namespace hone
