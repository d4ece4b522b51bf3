#include "sketch/loop_sketch.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "schedule/state.h"
#include "schedule/steps/compute_at.h"
#include "schedule/steps/fuse_loops.h"
#include "sketch/cpu/plain_nest.h"

namespace hone {
namespace {

// Later stages keep the baseline, so that the knobs stay few enough to search.
constexpr size_t kMaxSearchedStages = 12;

// With compute_at and fuse_loops, one more is one loop further in.
enum Fusion : uint8_t { kApart = 0, kInlined = 1, kComputedAt = 2, kFusedLoops = 5, kFusionCount = 7 };
enum Band : uint8_t { kUntiled, kOuterTwo, kInnerTwo, kInnerThree };

struct Nest {
  Stage stage;
  std::vector<size_t> longAxes;
  NestPlan plan;
  int64_t fusion = kApart;
};

std::vector<int64_t> numbersBelow(size_t count) {
  std::vector<int64_t> numbers(std::max<size_t>(count, 1));
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

void chooseFusion(SketchWriter& writer, Nest& nest) {
  std::vector<int64_t> choices = numbersBelow(kFusionCount);
  std::erase_if(choices, [&](int64_t choice) { return choice == kInlined && nest.stage.isReduction(); });
  nest.fusion = writer.choose("fusion", choices, kApart);
}

void chooseInterchange(SketchWriter& writer, Nest& nest) {
  std::vector<std::pair<size_t, size_t>> swaps{{0, 0}};
  for (size_t inner = 0; inner < nest.longAxes.size(); ++inner) {
    for (size_t outer = 0; outer < inner; ++outer) {
      swaps.emplace_back(outer, inner);
    }
  }
  if (const auto [outer, inner] = swaps[writer.choose("interchange", numbersBelow(swaps.size()), 0)];
      outer != inner) {
    std::swap(nest.plan.order[nest.longAxes[outer]], nest.plan.order[nest.longAxes[inner]]);
    std::swap(nest.longAxes[outer], nest.longAxes[inner]);
  }
}

void chooseTiles(SketchWriter& writer, Nest& nest) {
  const size_t loops = nest.longAxes.size();
  if (loops < 2) {
    return;
  }
  const int64_t band =
      writer.choose("tiled_loops", numbersBelow(loops > 2 ? kInnerThree + 1 : kOuterTwo + 1), kUntiled);
  const int64_t outerSize = writer.choose("outer_tile", {8, 32, 64, 128}, 32);
  const int64_t innerSize = writer.choose("inner_tile", {32, 64, 128, 256}, 64);
  const size_t count = band == kUntiled ? 0 : band == kInnerThree ? 3 : 2;
  const size_t first = band == kOuterTwo ? 0 : loops - count;
  for (size_t i = 0; i < count; ++i) {
    nest.plan.tiles[nest.longAxes[first + i]] = i == 0 ? outerSize : innerSize;
  }
}

void chooseUnrolling(SketchWriter& writer, Nest& nest) {
  NestPlan& plan = nest.plan;
  if (nest.stage.scatter) {
    plan.isVectorized = writer.chooseWhether("vectorized", false);
  }
  if (nest.stage.isReduction() || nest.stage.scatter) {
    plan.unroll = writer.choose("unroll_loop", {1, 4, 8}, 1);
  }
  plan.vectors = writer.choose("unroll_vectors", {1, 2, 4}, 1);
  plan.jam = writer.choose("unroll_and_jam", {1, 2, 4}, 1);
}

void chooseThreads(SketchWriter& writer, Nest& nest) {
  nest.plan.parallelLoops = writer.choose("parallel_loops", {0, 1, 2}, nest.plan.parallelLoops);
}

class NestWriter {
 public:
  NestWriter(SketchWriter& writer, const Kernel& kernel, const Target& target)
      : writer_(writer), kernel_(kernel), target_(target) {}

  // The stages come from the output back, so each one's host has been written.
  void write(const Nest& nest) {
    const std::string& name = nest.stage.name;
    const std::vector<const Stage*> readers =
        nest.stage.scatter ? std::vector<const Stage*>{} : kernel_.readersOf(name);
    if (nest.fusion == kInlined) {
      hosts_[name] = hosts_.at(readers.back()->name);
      inlined_.push_back(name);
      return;
    }
    NestPlan plan = nest.plan;
    const bool sharesLoops = nest.fusion >= kFusedLoops;
    const std::string host = nest.fusion == kApart ? name
                             : sharesLoops         ? lastWhole_->stage.name
                                                   : hosts_.at(readers.back()->name);
    const Words hostLoops = loops_[host];
    if (sharesLoops && lastWhole_->plan.order.size() == plan.order.size()) {
      plan = lastWhole_->plan;  // Fused loops are transformed together.
    }
    plan.parallelLoops = hostLoops.empty() ? plan.parallelLoops : 0;
    loops_[name] = writeNest(writer_, kernel_, nest.stage, plan, target_);
    hosts_[name] = name;
    if (hostLoops.empty()) {
      lastWhole_ = &nest;
      return;
    }
    // Further out than a parallel loop, the stage would be computed again for each of its iterations.
    const int64_t threaded = host == lastWhole_->stage.name ? lastWhole_->plan.parallelLoops : 0;
    const int64_t depth = std::max(nest.fusion - (sharesLoops ? kFusedLoops : kComputedAt), threaded - 1);
    const Attachment place{host, hostLoops[std::min<size_t>(depth, hostLoops.size() - 1)]};
    writer_.append(sharesLoops ? Step(FuseLoopsStep{name, place}) : ComputeAtStep{name, place});
  }

  void finish() {
    std::ranges::for_each(inlined_, [&](const std::string& name) { writer_.inlineStage(name); });
  }

 private:
  SketchWriter& writer_;
  const Kernel& kernel_;
  const Target& target_;
  std::map<std::string, std::string> hosts_;  // Where a stage's expression ends up.
  std::map<std::string, Words> loops_;
  Words inlined_;
  const Nest* lastWhole_ = nullptr;
};

}  // namespace

Sketch loopSketch(const Kernel& kernel, const Target& target) {
  const ScheduleState state(kernel);
  const std::set<std::string> precomputed = compileTimeTensors(state.kernel());
  std::vector<Nest> written;
  const auto add = [&](const Stage& stage) {
    Nest& nest = *written.insert(written.begin(), {.stage = stage, .plan = baselinePlan(stage)});
    std::ranges::copy_if(nest.plan.order, std::back_inserter(nest.longAxes),
                         [&](size_t axis) { return fixedExtent(stage.allAxes()[axis].extent) > 1; });
  };
  for (const Stage& stage : state.kernel().stages) {
    if (!precomputed.contains(stage.name)) {
      add(stage);
    }
  }
  if (state.update() != nullptr) {
    add(*state.update());
  }
  return SketchWriter::sketchOf(
      "loops", {}, [kernel = state.kernel(), target, written](SketchWriter& writer) {
        std::vector<Nest> nests = written;
        const std::span searched = std::span(nests).first(std::min(nests.size(), kMaxSearchedStages));
        for (Nest& nest : searched.subspan(kernel.output().update ? searched.size() : 1)) {
          chooseFusion(writer, nest);
        }
        for (const auto choose : {chooseInterchange, chooseTiles, chooseUnrolling, chooseThreads}) {
          std::ranges::for_each(searched, [&](Nest& nest) { choose(writer, nest); });
        }
        NestWriter steps(writer, kernel, target);
        std::ranges::for_each(nests, [&](const Nest& nest) { steps.write(nest); });
        steps.finish();
      });
}

}  // namespace hone
