#pragma once

#include <map>
#include <random>
#include <string>
#include <vector>

#include "schedule/sketch.h"

namespace hone {

using Random = std::mt19937_64;

// Uniform in [0, count).
inline size_t pickBelow(size_t count, Random& random) { return random() % count; }

struct Point {
  size_t sketch = 0;
  Decisions decisions;
};

// Every schedule that a kernel's sketches can give.
class SearchSpace {
 public:
  explicit SearchSpace(std::vector<Sketch> sketches) : sketches_(std::move(sketches)) {}

  size_t sketchCount() const { return sketches_.size(); }
  Point guess(size_t sketch) const { return {sketch, sketches_[sketch].guess}; }
  Point sample(Random& random) const;
  // Moves a knob or two, rarely more, and mostly to a neighbouring choice.
  Point mutate(Point point, Random& random) const;

  Schedule scheduleAt(const Point& point) const {
    return sketches_[point.sketch].instantiate(point.decisions);
  }
  const std::string& sketchName(const Point& point) const { return sketches_[point.sketch].name; }
  std::map<std::string, int64_t> namedDecisions(const Point& point) const;

 private:
  std::vector<Sketch> sketches_;
};

}  // namespace hone
