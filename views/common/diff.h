#pragma once

#include <QStringList>
#include <functional>
#include <vector>

namespace hone {

// One row of two texts set side by side. Lines count from 0, and -1 is a side that has none in this row.
struct DiffRow {
  enum class Kind : uint8_t { Same, Removed, Added, Changed };

  Kind kind = Kind::Same;
  int before = -1;
  int after = -1;

  bool operator==(const DiffRow& other) const = default;
};

// What identifies a line that has changed, such as the name of the thing that it defines.
using LineKey = std::function<QString(const QString& line)>;

// Every line of each text is in exactly one row, in order. Lines that differ share a row if their keys match
// or, with no `keyOf`, if they stand in the same place. Takes near-linear time: a long stretch that has no
// line of its own to align by is shown as replaced.
std::vector<DiffRow> diffLines(const QStringList& before, const QStringList& after,
                               const LineKey& keyOf = {});

}  // namespace hone
