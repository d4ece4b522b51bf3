#include "sketch/cpu/rounding.h"

#include <algorithm>
#include <bit>

#include "expr/symbol.h"
#include "schedule/steps/fuse.h"
#include "schedule/steps/rfactor.h"

namespace hone {
namespace {

// For each pass over a vector of the data, and for a sum across a vector's lanes.
constexpr double kCyclesPerVector = 1.6;
constexpr double kCyclesPerRow = 6;
// Enough to hide the latency of adding to one sum.
constexpr int64_t kRowsSideBySide = 4;

}  // namespace

std::optional<RoundingRule> RoundingRule::of(const ScheduleState& state, const std::string& product,
                                             const Target& target) {
  for (const RoundedRows& rows : state.narrowing().rows) {
    if (rows.products.contains(product)) {
      return RoundingRule(state.kernel(), rows, target);
    }
  }
  return std::nullopt;
}

RoundingRule::RoundingRule(const Kernel& kernel, const RoundedRows& rows, Target target)
    : target_(std::move(target)),
      hasWords_(!rows.words.empty()),
      words_(*kernel.findStage(hasWords_ ? rows.words : rows.largest)),
      rowAxes_(rows.rowAxes) {
  for (const std::string& name : {rows.largest, rows.unit, rows.squares, rows.factor, rows.scale}) {
    if (const Stage* stage = kernel.findStage(name)) {
      statistics_.push_back(*stage);
      partials_.push_back(stage->isReduction() ? kernel.freshName(name + "_" + stage->reduceAxes.back().name)
                                               : "");
    }
  }
  const Stage* source = rows.source->op == Op::Load ? kernel.findStage(rows.source->name) : nullptr;
  const auto isOwn = [&](const Stage* reader) { return stagesCovered().contains(reader->name); };
  if (!hasWords_ || source == nullptr || source->isReduction() || transposes(*source) ||
      !std::ranges::all_of(kernel.readersOf(source->name), isOwn)) {
    return;
  }
  // The windows of a few rows may reach far, so arithmetic before a convolution is better stored whole.
  inlinesSource_ = onlyMovesData(*source);
  if (inlinesSource_ ||
      pointCount({words_.axes.begin() + static_cast<ptrdiff_t>(rowAxes_), words_.axes.end() - 1}) == 1) {
    source_ = *source;
  }
}

std::set<std::string> RoundingRule::stagesCovered() const {
  std::set<std::string> names{words_.name, source_ ? source_->name : words_.name};
  std::ranges::for_each(statistics_, [&](const Stage& stage) { names.insert(stage.name); });
  return names;
}

double RoundingRule::estimatedCycles() const {
  const auto passes = static_cast<double>(std::ranges::count_if(statistics_, &Stage::isReduction));
  const double rows =
      pointCount({words_.axes.begin(), words_.axes.begin() + static_cast<ptrdiff_t>(rowAxes_)});
  const double terms =
      statistics_.empty() ? 2 * pointCount(words_.axes) : pointCount(statistics_[0].allAxes());
  return (passes + 1) * kCyclesPerVector * terms / static_cast<double>(floatLanes(target_)) +
         (passes + 1) * kCyclesPerRow * rows;
}

void RoundingRule::writeWords(SketchWriter& writer) const {
  const int64_t vectors = fixedExtent(words_.axes.back().extent) < 8 * floatLanes(target_) ? 8 : 2;
  writer.vectorize(
      words_.name,
      writer.split(words_.name, words_.axes.back().name, {vectors * floatLanes(target_)}).back());
}

// `rows` are the stages' axes, and vectors of their results run `along` one of those.
void RoundingRule::writeStatistics(SketchWriter& writer, const std::optional<Attachment>& place,
                                   const Words& rows, const std::string& along) const {
  const int64_t lanes = floatLanes(target_);
  Words others = rows;
  std::erase(others, along);
  // Cuts the rows, and returns the loops outside a group of them and the one inside.
  const auto inGroups = [&](const std::string& stage, int64_t size) {
    const Words cut = along.empty() ? Words() : writer.split(stage, along, {size});
    return along.empty() ? std::pair(others, Words()) : std::pair(others + Words{cut[0]}, Words{cut[1]});
  };
  for (size_t position = 0; const Stage& stage : statistics_) {
    const std::string& partial = partials_[position++];
    Words reduce;
    if (stage.isReduction()) {
      const std::string& axis = stage.reduceAxes.back().name;
      reduce = {axis + "_block", axis + "_lane"};
      writer.append(RfactorStep{stage.name, axis, std::nullopt, lanes});
      const auto [outer, inner] = inGroups(partial, kRowsSideBySide);
      writer.reorder(partial, outer + namesOf(stage.reduceAxes) + inner + Words{reduce[1]});
      writer.unroll(partial, inner);
      writer.vectorize(partial, reduce[1]);
      writer.cacheWrite(partial, stage.reduceAxes[0].name);
    }
    const auto [outer, inner] = inGroups(stage.name, lanes);
    writer.reorder(stage.name, outer + reduce + inner);
    if (!inner.empty()) {
      writer.vectorize(stage.name, inner[0]);
    }
    if (stage.isReduction()) {
      writer.unroll(stage.name, {reduce[1]});
      writer.cacheWrite(stage.name, reduce[0]);
    }
    for (const std::string& name : {partial, stage.name}) {
      if (place && !name.empty()) {
        writer.computeAt(name, *place);
      }
    }
  }
}

void RoundingRule::write(SketchWriter& writer, const std::optional<Attachment>& place) const {
  const std::span<const Axis> rows = std::span(words_.axes).first(rowAxes_);
  const auto along =
      std::find_if(rows.rbegin(), rows.rend(), [](const Axis& axis) { return axis.extent != 1; });
  if (!hasWords_) {
    return writeStatistics(writer, std::nullopt, namesOf(rows), along != rows.rend() ? along->name : "");
  }
  if (source_ && inlinesSource_) {
    writer.inlineStage(source_->name);
  }
  writeWords(writer);
  std::optional<Attachment> group;
  if (along != rows.rend()) {
    const double rowBytes =
        8 * pointCount({words_.axes.begin() + static_cast<ptrdiff_t>(rowAxes_), words_.axes.end()});
    const auto inCache =
        std::bit_floor(static_cast<uint64_t>(static_cast<double>(target_.level1Bytes) / 2 / rowBytes));
    const int64_t size =
        std::clamp<int64_t>(static_cast<int64_t>(inCache), kRowsSideBySide, floatLanes(target_));
    group = Attachment{words_.name, writer.split(words_.name, along->name, {size})[0]};
  }
  writeStatistics(writer, group, namesOf(rows), group ? along->name : "");
  if (source_ && !inlinesSource_) {
    group ? scheduleInside(writer, *source_, *group, target_)
          : writer.withGuesses([&] { scheduleWhole(writer, *source_, target_); });
  }
  if (place) {
    writer.computeAt(words_.name, *place);
  } else if (group && estimatedCycles() > kCyclesWorthThreads / 2) {
    writer.parallel(words_.name, namesOf(rows.first(rows.rend() - along - 1)) + Words{group->loop});
  }
}

Attachment RoundingRule::writeByTiles(SketchWriter& writer) const {
  const Words rows = namesOf(std::span(words_.axes).first(rowAxes_));
  // Enough tiles to fill two vectors with their points.
  const int64_t tiles = 2 * floatLanes(target_) / fixedExtent(words_.axes[1].extent * words_.axes[2].extent);
  const Attachment tile{words_.name, tiles > 2 ? writer.split(words_.name, rows[0], {tiles})[0] : rows[0]};
  writeWords(writer);
  const std::string points = rows[1] + "_" + rows[2];
  const std::string all = rows[0] + "_" + points;
  for (const Stage& stage : statistics_) {
    writer.append(FuseStep{stage.name, rows[1], rows[2]});
    if (tiles > 2) {
      writer.append(FuseStep{stage.name, rows[0], points});
    }
  }
  writeStatistics(writer, tile, tiles > 2 ? Words{all} : Words{rows[0], points}, tiles > 2 ? all : points);
  return tile;
}

}  // namespace hone
