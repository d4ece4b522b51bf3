// A patience diff: lines that occur once on each side anchor the alignment, and the stretches between them
// are aligned in the same way or, once they are short, exactly.

#include "views/common/diff.h"

#include <QHash>
#include <unordered_map>

#include "views/common/ascending_run.h"

namespace hone {
namespace {

constexpr int64_t kMostExactCells = 1 << 20;
constexpr int kMostDepth = 16;

using Match = std::pair<int, int>;

// Half-open ranges of both texts.
struct Stretch {
  Match begin;
  Match end;

  int height() const { return end.first - begin.first; }
  int width() const { return end.second - begin.second; }
};

// Calls `onGap` for what lies before, between and after `matches`, and `onMatch` for each, in order.
template <typename OnGap, typename OnMatch>
void walk(Stretch whole, const std::vector<Match>& matches, OnGap onGap, OnMatch onMatch) {
  for (const Match& match : matches) {
    onGap(Stretch{whole.begin, match});
    onMatch(match);
    whole.begin = {match.first + 1, match.second + 1};
  }
  onGap(whole);
}

class Aligner {
 public:
  Aligner(const QStringList& before, const QStringList& after, const LineKey& keyOf) {
    QHash<QString, int> numbers;
    for (const auto& [lines, symbols] : {std::pair(&before, &before_), std::pair(&after, &after_)}) {
      for (const QString& line : *lines) {
        const QString key = keyOf ? keyOf(line) : line;
        symbols->push_back(*numbers.insert(key, numbers.value(key, static_cast<int>(numbers.size()))));
      }
    }
  }

  std::vector<Match> matchesIn(const Stretch& stretch) {
    align(stretch, 0);
    return std::exchange(matches_, {});
  }

 private:
  void align(Stretch stretch, int depth) {
    auto& [begin, end] = stretch;
    while (stretch.height() > 0 && stretch.width() > 0 && before_[begin.first] == after_[begin.second]) {
      matches_.emplace_back(begin.first++, begin.second++);
    }
    int tail = 0;
    while (stretch.height() > 0 && stretch.width() > 0 && before_[end.first - 1] == after_[end.second - 1]) {
      end = {end.first - 1, end.second - 1};
      ++tail;
    }
    const std::vector<Match> anchors = depth < kMostDepth ? findAnchors(stretch) : std::vector<Match>();
    if (!anchors.empty()) {
      walk(
          stretch, anchors, [&](const Stretch& gap) { align(gap, depth + 1); },
          [&](const Match& anchor) { matches_.push_back(anchor); });
    } else if (int64_t{stretch.height()} * stretch.width() <= kMostExactCells) {
      alignExactly(stretch);
    }
    for (int i = 0; i < tail; ++i) {
      matches_.emplace_back(end.first + i, end.second + i);
    }
  }

  std::vector<Match> findAnchors(const Stretch& stretch) const {
    struct Occurrences {
      int before = 0;
      int after = 0;
      int lineAfter = 0;
    };
    std::unordered_map<int, Occurrences> seen;
    for (int line = stretch.begin.first; line < stretch.end.first; ++line) {
      ++seen[before_[line]].before;
    }
    for (int line = stretch.begin.second; line < stretch.end.second; ++line) {
      ++seen[after_[line]].after;
      seen[after_[line]].lineAfter = line;
    }
    std::vector<Match> unique;
    for (int line = stretch.begin.first; line < stretch.end.first; ++line) {
      if (const Occurrences& found = seen[before_[line]]; found.before == 1 && found.after == 1) {
        unique.emplace_back(line, found.lineAfter);
      }
    }
    return longestAscendingRun(unique);
  }

  // The longest common subsequence, from a table of those of all suffixes.
  void alignExactly(const Stretch& stretch) {
    const int height = stretch.height();
    const int width = stretch.width();
    std::vector<int> lengths(static_cast<size_t>(height + 1) * (width + 1));
    const auto at = [&](int y, int x) -> int& { return lengths[y * (width + 1) + x]; };
    const auto same = [&](int y, int x) {
      return before_[stretch.begin.first + y] == after_[stretch.begin.second + x];
    };
    for (int y = height; y-- > 0;) {
      for (int x = width; x-- > 0;) {
        at(y, x) = same(y, x) ? at(y + 1, x + 1) + 1 : std::max(at(y + 1, x), at(y, x + 1));
      }
    }
    for (int y = 0, x = 0; y < height && x < width;) {
      if (same(y, x)) {
        matches_.emplace_back(stretch.begin.first + y++, stretch.begin.second + x++);
      } else {
        ++(at(y + 1, x) >= at(y, x + 1) ? y : x);
      }
    }
  }

  std::vector<int> before_;  // Equal lines have equal numbers.
  std::vector<int> after_;
  std::vector<Match> matches_;
};

}  // namespace

std::vector<DiffRow> diffLines(const QStringList& before, const QStringList& after, const LineKey& keyOf) {
  std::vector<DiffRow> rows;
  const auto addPair = [&](const Match& match) {
    const bool same = before[match.first] == after[match.second];
    rows.push_back({same ? DiffRow::Kind::Same : DiffRow::Kind::Changed, match.first, match.second});
  };
  const auto addUnpaired = [&](const Stretch& gap) {
    for (int line = gap.begin.first; line < gap.end.first; ++line) {
      rows.push_back({DiffRow::Kind::Removed, line, -1});
    }
    for (int line = gap.begin.second; line < gap.end.second; ++line) {
      rows.push_back({DiffRow::Kind::Added, -1, line});
    }
  };
  Aligner byKey = keyOf ? Aligner(before, after, keyOf) : Aligner({}, {}, {});
  const auto addDiffering = [&](Stretch gap) {
    if (keyOf) {
      walk(gap, byKey.matchesIn(gap), addUnpaired, addPair);
      return;
    }
    while (gap.height() > 0 && gap.width() > 0) {
      addPair({gap.begin.first++, gap.begin.second++});
    }
    addUnpaired(gap);
  };
  const Stretch whole{{0, 0}, {before.size(), after.size()}};
  walk(whole, Aligner(before, after, {}).matchesIn(whole), addDiffering, addPair);
  return rows;
}

}  // namespace hone
