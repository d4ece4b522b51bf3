#include "search/space.h"

#include <algorithm>
#include <cmath>

namespace hone {
namespace {

constexpr double kAnotherKnobChance = 0.45;
constexpr double kJumpChance = 0.3;

bool happens(double chance, Random& random) { return std::bernoulli_distribution(chance)(random); }

int64_t otherChoice(const std::vector<int64_t>& choices, int64_t current, Random& random) {
  const auto position = static_cast<size_t>(std::ranges::find(choices, current) - choices.begin());
  if (position == choices.size() || happens(kJumpChance, random)) {
    return choices[(position + 1 + pickBelow(choices.size() - 1, random)) % choices.size()];
  }
  const bool up = position == 0 || (position + 1 < choices.size() && happens(0.5, random));
  return choices[up ? position + 1 : position - 1];
}

}  // namespace

Point SearchSpace::sample(Random& random) const {
  Point point{.sketch = pickBelow(sketches_.size(), random)};
  for (const Knob& knob : sketches_[point.sketch].knobs) {
    point.decisions.push_back(knob.choices[pickBelow(knob.choices.size(), random)]);
  }
  return point;
}

Point SearchSpace::mutate(Point point, Random& random) const {
  const std::vector<Knob>& knobs = sketches_[point.sketch].knobs;
  std::vector<size_t> open;
  for (size_t i = 0; i < knobs.size(); ++i) {
    if (knobs[i].choices.size() > 1) {
      open.push_back(i);
    }
  }
  std::ranges::shuffle(open, random);
  for (size_t knob : open) {
    point.decisions[knob] = otherChoice(knobs[knob].choices, point.decisions[knob], random);
    if (!happens(kAnotherKnobChance, random)) {
      break;
    }
  }
  return point;
}

std::vector<Point> SearchSpace::neighbours(const Point& point) const {
  std::vector<Point> found;
  for (size_t knob = 0; knob < point.decisions.size(); ++knob) {
    const std::vector<int64_t>& choices = sketches_[point.sketch].knobs[knob].choices;
    const int64_t position = std::ranges::find(choices, point.decisions[knob]) - choices.begin();
    for (const int64_t next : {position - 1, position + 1}) {
      if (next >= 0 && next < std::ssize(choices)) {
        found.emplace_back(point).decisions[knob] = choices[next];
      }
    }
  }
  return found;
}

NamedPoint SearchSpace::nameOf(const Point& point) const {
  const Sketch& sketch = sketches_[point.sketch];
  NamedPoint named{.sketch = sketch.name};
  for (size_t i = 0; i < point.decisions.size(); ++i) {
    named.decisions[sketch.knobs[i].name] = point.decisions[i];
  }
  return named;
}

std::optional<Point> SearchSpace::nearest(const NamedPoint& named) const {
  const auto sketch = std::ranges::find(sketches_, named.sketch, &Sketch::name);
  if (sketch == sketches_.end()) {
    return std::nullopt;
  }
  Point point = guess(sketch - sketches_.begin());
  for (size_t i = 0; i < point.decisions.size(); ++i) {
    const Knob& knob = sketch->knobs[i];
    if (const auto wanted = named.decisions.find(knob.name); wanted != named.decisions.end()) {
      point.decisions[i] = std::ranges::min(knob.choices, {}, [&](int64_t choice) {
        return std::abs(static_cast<double>(choice) - static_cast<double>(wanted->second));
      });
    }
  }
  return point;
}

}  // namespace hone
