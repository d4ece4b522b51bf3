#include "cost/lstm/nests.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "cost/lstm/reach.h"
#include "expr/symbol.h"
#include "support/bytes.h"

namespace hone {
namespace {

using Extents = std::vector<double>;
using Place = std::pair<size_t, size_t>;  // A nest, and how many of its own loops lie outside.

constexpr Place kWholeProgram{SIZE_MAX, 0};

Extents extentsOf(const Shape& shape) {
  Extents extents(shape.size());
  std::ranges::transform(shape, extents.begin(), [](const Expr& extent) {
    return static_cast<double>(std::max<int64_t>(typicalExtent(extent), 1));
  });
  return extents;
}

Extents extentsOf(const std::vector<Axis>& axes) {
  Shape shape(axes.size());
  std::ranges::transform(axes, shape.begin(), &Axis::extent);
  return extentsOf(shape);
}

void addLevel(NestAccess& access, const Reach& reach, const Extents& buffer, const Extents& axes) {
  double elements = 1;
  double run = 1;
  double gap = 0;
  double pitch = 1;
  for (size_t dimension = buffer.size(); dimension-- > 0; pitch *= buffer[dimension]) {
    const double span = std::min(reach.span(dimension, axes), buffer[dimension]);
    if (elements == run && (pitch - run) * access.elementBytes < kCacheLineBytes) {
      run *= span;
    } else if (gap == 0 && span > 1) {
      gap = pitch;
    }
    elements *= span;
  }
  const double runBytes = run * access.elementBytes;
  access.elements.push_back(elements);
  access.lineBytes.push_back(elements / run * std::ceil(runBytes / kCacheLineBytes) * kCacheLineBytes);
  access.runBytes.push_back(runBytes);
  access.gapBytes.push_back(gap * access.elementBytes);
}

class NestReader {
 public:
  explicit NestReader(const ScheduleState& state)
      : state_(state), precomputed_(compileTimeTensors(state.kernel())) {
    for (const Stage& stage : state.kernel().stages) {
      if (!precomputed_.contains(stage.name)) {
        nests_.push_back({&stage, &state.scheduleOf(stage.name)});
      }
    }
    if (const Stage* update = state.update()) {
      nests_.push_back({update, &state.scheduleOf(update->name)});
    }
    for (const ScheduledNest& nest : nests_) {
      positions_[nest.stage->name] = reaches_.size();
      reaches_.push_back(Reach::of(*nest.stage));
      wholes_.push_back(extentsOf(nest.stage->allAxes()));
    }
    windows_ = wholes_;
    places_.resize(nests_.size());
  }

  std::vector<ScheduledNest> read() {
    // A host comes after what it holds.
    for (size_t nest = nests_.size(); nest-- > 0;) {
      addLoops(nest);
    }
    std::map<Place, std::map<std::string, double>> lines;
    for (size_t nest = 0; nest < nests_.size(); ++nest) {
      for (const Reach& reach : reaches_[nest]) {
        const NestAccess& access = nests_[nest].accesses.emplace_back(accessOf(nest, reach));
        for (size_t level = 0; level < places_[nest].size(); ++level) {
          double& bytes = lines[places_[nest][level].shared][reach.tensor()];
          bytes = std::max(bytes, access.lineBytes[level]);
        }
      }
    }
    for (size_t nest = 0; nest < nests_.size(); ++nest) {
      for (const Inside& inside : places_[nest]) {
        double& bytes = nests_[nest].workingSet.emplace_back();
        std::ranges::for_each(lines[inside.shared], [&](const auto& tensor) { bytes += tensor.second; });
      }
    }
    return std::move(nests_);
  }

 private:
  struct Inside {
    Place own;
    Place shared;  // The same, unless the loop is fused with a host's.
  };

  // The ranges of a nest's axes within one iteration of a loop around it.
  Extents extentsAt(size_t nest, Place place) {
    if (place == kWholeProgram) {
      return wholes_[nest];
    }
    if (place.first == nest) {
      Extents tile = windows_[nest];
      for (const Loop& loop : std::span(nests_[nest].schedule->loops).first(place.second)) {
        tile[loop.axis] = std::min(tile[loop.axis], static_cast<double>(loop.step));
      }
      return tile;
    }
    if (const auto known = needed_.find({nest, place}); known != needed_.end()) {
      return known->second;
    }
    const Stage& stage = *nests_[nest].stage;
    Extents needed = wholes_[nest];
    std::fill_n(needed.begin(), stage.axes.size(), 1);
    for (size_t reader = nest + 1; reader < nests_.size(); ++reader) {
      const auto reach = std::ranges::find(reaches_[reader], stage.name, &Reach::tensor);
      const Extents axes = reach != reaches_[reader].end() ? extentsAt(reader, place) : Extents();
      for (size_t axis = 0; axis < stage.axes.size() && reach != reaches_[reader].end(); ++axis) {
        needed[axis] = std::clamp(reach->span(axis, axes), needed[axis], wholes_[nest][axis]);
      }
    }
    return needed_[{nest, place}] = needed;
  }

  void addHostLoops(size_t position, const Attachment& attachment) {
    ScheduledNest& nest = nests_[position];
    const size_t host = *nest.host;
    const Place place{host, nests_[host].schedule->positionOf(attachment.loop) + 1};
    windows_[position] = extentsAt(position, place);
    for (size_t level = 1; level < places_[host].size(); ++level) {
      if (const Inside& inside = places_[host][level]; inside.own.first != host || inside.own <= place) {
        places_[position].push_back(inside);
        nest.loops.emplace_back(nests_[host].loops[level - 1]).isHosts = true;
        nest.loops.back().isReduce = false;
      }
    }
  }

  void addLoops(size_t position) {
    ScheduledNest& nest = nests_[position];
    const StageSchedule& schedule = *nest.schedule;
    places_[position] = {{kWholeProgram, kWholeProgram}};
    size_t fused = 0;
    if (const auto& attachment = schedule.computedAt ? schedule.computedAt : schedule.fusedWith) {
      nest.host = positions_.at(attachment->stage);
      if (schedule.computedAt) {
        addHostLoops(position, *attachment);
      } else {
        fused = nests_[*nest.host].schedule->positionOf(attachment->loop) + 1;
      }
    }

    const Extents& window = windows_[position];
    Extents tile = window;
    Extents tiles(window.size(), 1);
    for (size_t at = 0; at < schedule.loops.size(); ++at) {
      const Loop& loop = schedule.loops[at];
      const double length = tile[loop.axis];
      const auto step = static_cast<double>(loop.step);
      const double count = std::floor(window[loop.axis] / length) * std::ceil(length / step) +
                           std::ceil(std::fmod(window[loop.axis], length) / step);
      if (schedule.accumulatedAt == loop.name) {
        nest.accumulatorLevel = nest.loops.size();
      }
      if (length > step) {
        const Loop& marked = at < fused ? nests_[*nest.host].schedule->loops[at] : loop;
        const auto isWrittenOutside = [&](const Loop& inner) {
          return inner.axis < loop.axis && tile[inner.axis] > 1;
        };
        nest.loops.push_back({std::max(count / tiles[loop.axis], 1.0), std::ceil(length / step), marked.kind,
                              marked.isParallel, loop.axis >= nest.stage->axes.size(), loop.step > 1,
                              std::ranges::any_of(std::span(schedule.loops).subspan(at), isWrittenOutside)});
        places_[position].push_back({{position, at + 1}, {at < fused ? *nest.host : position, at + 1}});
        tile[loop.axis] = step;
        tiles[loop.axis] = count;
      }
    }
    std::ranges::for_each(nest.loops, [&](const NestLevel& loop) { nest.points *= loop.trips; });
    if (schedule.foldedAxis) {
      nest.points = std::min(nest.points, pointCount(nest.stage->allAxes()));
    }
  }

  NestAccess accessOf(size_t nest, const Reach& reach) {
    const TensorType type = state_.kernel().typeOf(reach.tensor());
    const auto producer = positions_.find(reach.tensor());
    NestAccess access{
        .isWeight = precomputed_.contains(reach.tensor()),
        .isLocal = producer != positions_.end() && nests_[producer->second].schedule->computedAt,
        .places = reach.places(),
        .elementBytes = static_cast<double>(byteSize(type.dtype))};
    Extents buffer = access.isLocal ? windows_[producer->second] : extentsOf(type.shape);
    buffer.resize(type.shape.size());
    for (const Inside& inside : places_[nest]) {
      addLevel(access, reach, buffer, extentsAt(nest, inside.own));
      if (inside.own == kWholeProgram) {
        continue;
      }
      double& stride = access.strides.emplace_back();
      for (size_t dimension = 0; dimension < buffer.size() && inside.own.first == nest; ++dimension) {
        const Loop& loop = nests_[nest].schedule->loops[inside.own.second - 1];
        stride =
            stride * buffer[dimension] + reach.move(dimension, loop.axis, static_cast<double>(loop.step));
      }
    }
    return access;
  }

  const ScheduleState& state_;
  std::set<std::string> precomputed_;
  std::vector<ScheduledNest> nests_;
  std::map<std::string, size_t> positions_;
  std::vector<std::vector<Reach>> reaches_;  // By nest, as are the next three.
  std::vector<Extents> wholes_;
  std::vector<Extents> windows_;
  std::vector<std::vector<Inside>> places_;  // By level.
  std::map<std::pair<size_t, Place>, Extents> needed_;
};

}  // namespace

std::vector<ScheduledNest> scheduledNests(const ScheduleState& state) { return NestReader(state).read(); }

}  // namespace hone
