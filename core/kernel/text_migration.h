#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace hone {

// Brings a kernel's text up to today's format, line by line. Before format 3, each use of a symbol held its
// estimate, as in "$0@128".
class KernelTextMigration {
 public:
  // The lines that stand for `line`: the estimates of symbols that are new in it, and then the line itself.
  std::vector<std::string> linesFor(std::string_view line);

 private:
  std::string freeNameLike(const std::string& name) const;

  std::map<std::string, std::string> names_;  // By what was written: "$0" for "$0@128".
};

}  // namespace hone
