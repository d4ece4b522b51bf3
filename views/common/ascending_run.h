#pragma once

#include <algorithm>
#include <utility>
#include <vector>

namespace hone {

// The most of `pairs`, which are sorted by their first value, that can be kept with the second ascending too.
template <typename T>
std::vector<std::pair<T, T>> longestAscendingRun(const std::vector<std::pair<T, T>>& pairs) {
  std::vector<int> ends;  // ends[n] is the pair that ends the lowest run of length n + 1.
  std::vector<int> previous(pairs.size());
  for (int index = 0; index < std::ssize(pairs); ++index) {
    const auto place =
        std::ranges::lower_bound(ends, pairs[index].second, {}, [&](int end) { return pairs[end].second; });
    previous[index] = place == ends.begin() ? -1 : *std::prev(place);
    if (place == ends.end()) {
      ends.push_back(index);
    } else {
      *place = index;
    }
  }
  std::vector<std::pair<T, T>> run;
  for (int index = ends.empty() ? -1 : ends.back(); index >= 0; index = previous[index]) {
    run.push_back(pairs[index]);
  }
  std::ranges::reverse(run);
  return run;
}

}  // namespace hone
