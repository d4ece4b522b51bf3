#include "views/kernels/code_text.h"

#include <algorithm>

#include "views/common/diff.h"
#include "views/common/text.h"

namespace hone {

// Only assembly has tabs: one before each instruction and one before its operands.
CodeText::CodeText(TracedText text) : traced(std::move(text)), lines(toQString(traced.text).split('\n')) {
  if (lines.last().isEmpty()) {
    lines.removeLast();
  }
  for (QString& line : lines) {
    line.replace('\t', ' ');
    longestLine = std::max(longestLine, static_cast<int>(line.size()));
  }
}

// A line that was only indented anew has not changed.
void CodeText::markChangesSince(const CodeText& earlier) {
  const auto trimmed = [](QStringList all) {
    std::ranges::for_each(all, [](QString& line) { line = line.trimmed(); });
    return all;
  };
  const QStringList before = trimmed(earlier.lines);
  const QStringList after = trimmed(lines);
  isNew.assign(after.size(), false);
  for (const DiffRow& row : diffLines(before, after)) {
    if (row.after >= 0) {
      isNew[row.after] = row.before < 0 || before[row.before] != after[row.after];
    }
  }
}

}  // namespace hone
