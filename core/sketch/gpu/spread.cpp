#include "sketch/gpu/spread.h"

#include <algorithm>
#include <bit>

#include "expr/traverse.h"
#include "loops/launches.h"
#include "schedule/steps/bind.h"
#include "schedule/steps/cache_read.h"
#include "sketch/gpu/machine.h"
#include "sketch/rules.h"
#include "support/arithmetic.h"

namespace hone {
namespace {

constexpr int64_t kLanes = 4;
constexpr int64_t kUsualThreads = 128;
constexpr int64_t kThreadsToHideLatency = 512;  // On each multiprocessor.
constexpr int64_t kThreadsToCoalesce = 8;
constexpr int64_t kTermsPerSlice = 8;
constexpr int64_t kMaxUnrolledNodes = 4000;
constexpr int64_t kMaxUnrolledTerms = 27;

int64_t powerOfTwoWithin(int64_t limit) {
  return static_cast<int64_t>(std::bit_floor<uint64_t>(std::max<int64_t>(limit, 1)));
}

std::vector<int64_t> powersOfTwo(int64_t least, int64_t most) {
  std::vector<int64_t> powers{powerOfTwoWithin(std::min(least, most))};
  while (2 * powers.back() <= most) {
    powers.push_back(2 * powers.back());
  }
  return powers;
}

// How many of an axis's `units` a block takes: all, or a divisor that nearly fills the block, or a full
// block.
int64_t shareOf(int64_t units, int64_t threads) {
  for (int64_t share = std::min(units, threads); 4 * share > 3 * std::min(units, threads); --share) {
    if (units % share == 0) {
      return share;
    }
  }
  return threads;
}

class SpreadRule {
 public:
  SpreadRule(Draft& draft, const std::string& name, Words unrolled)
      : draft_(draft),
        writer_(draft.writer),
        stage_(draft.state.stage(name)),
        unrolled_(std::move(unrolled)) {
    for (const Axis& axis : stage_.axes) {
      if (std::ranges::count(unrolled_, axis.name) == 0) {
        (axis.extent == 1 ? units_ : axes_).push_back(axis);
      }
    }
    points_ = static_cast<int64_t>(pointCount(axes_));
    length_ = static_cast<int64_t>(pointCount(stage_.reduceAxes));
    studyReads();
  }

  std::string write() {
    decide();
    const Words reduction = splitReduction();
    splitAxes();
    // The last thread loop runs over neighbouring threads, so it is the one along which memory is contiguous.
    const Words middle = readsAlongReduction_ ? threads_ + reduction : reduction + threads_;
    writer_.reorder(stage_.name, blocks_ + middle + unrolled_ + vector_);
    writer_.append(BindStep{stage_.name, Binding::Block, blocks_});
    const Words threads = reduction.empty() ? threads_ : threads_ + Words{reduction[2]};
    if (!threads.empty()) {
      writer_.append(BindStep{stage_.name, Binding::Thread, threads});
    }
    writer_.unroll(stage_.name,
                   reduction.empty() ? unrolled_ : unrolled_ + Words{reduction[1], reduction[3]});
    if (!vector_.empty()) {
      writer_.vectorize(stage_.name, vector_[0]);
    }
    draft_.placed.insert(stage_.name);
    draft_.cycles += kLaunchCycles + kGpuLatencyCycles +
                     bytes_ / (static_cast<double>(draft_.gpu.multiprocessors) * kGpuCacheBytesPerCycle);
    const Words bound = blocks_ + threads_;
    return bound.empty() ? "" : bound.back();
  }

 private:
  void studyReads() {
    const Kernel& kernel = draft_.kernel();
    const auto last = std::find_if(stage_.reduceAxes.rbegin(), stage_.reduceAxes.rend(),
                                   [](const Axis& axis) { return axis.extent != 1; });
    int64_t largest = 0;
    for (const Expr& read : loadsOf(stage_.body)) {
      if (const int64_t bytes = kernel.typeOf(read->name).byteCount(); bytes > largest) {
        largest = bytes;
        const bool isContiguous =
            last != stage_.reduceAxes.rend() && strideOf(kernel, stage_, read, *last) == 1;
        run_ = isContiguous && fixedExtent(last->extent) % kLanes == 0 ? kLanes : 1;
        readsAlongReduction_ =
            isContiguous && length_ >= kWarpThreads &&
            (axes_.empty() || strideOf(kernel, stage_, read, axes_.back()).value_or(0) > 1);
      }
    }
    bytes_ = static_cast<double>(largest + stage_.type().byteCount());
  }

  void decide() {
    const Gpu& gpu = draft_.gpu;
    const int64_t wanted = gpu.multiprocessors * kThreadsToHideLatency;
    const int64_t nodes = nodeCount(stage_.body);
    const int64_t widest =
        axes_.empty() ? 1 : std::gcd(fixedExtent(axes_.back().extent), unrolled_.empty() ? kLanes : 2);
    const bool usesVectors = !readsAlongReduction_ && unrolled_.empty() &&
                             nodes * widest <= kMaxUnrolledNodes &&
                             points_ / widest * std::max<int64_t>(length_ / kTermsPerSlice, 1) >= wanted / 2;
    lanes_ = writer_.choose("lanes", powersOfTwo(1, widest), usesVectors ? widest : 1);

    const int64_t most = std::min(gpu.threadsPerBlock, 4 * kUsualThreads);
    const int64_t guessedPoints = points_ / (usesVectors ? widest : 1);
    int64_t slices = std::min(wanted / guessedPoints, length_ / kTermsPerSlice);
    slices = readsAlongReduction_ ? std::max(slices, std::min(kWarpThreads, length_ / run_))
                                  : std::min(slices, most / 2 / std::min(guessedPoints, kThreadsToCoalesce));
    const std::vector<int64_t> sliceChoices = powersOfTwo(1, std::min(most, length_ / run_));
    slices = largestWithin(sliceChoices, std::min(slices, most / 2));
    slices_ = writer_.choose("slices", sliceChoices, slices);
    const std::vector<int64_t> threadChoices = powersOfTwo(kWarpThreads, most);
    const int64_t coalescing = slices * (readsAlongReduction_ ? 1 : kThreadsToCoalesce);
    threadCount_ = writer_.choose("threads", threadChoices,
                                  largestWithin(threadChoices, std::max(kUsualThreads, coalescing)));

    if (stage_.isReduction()) {
      rows_ = axes_.size() > 1
                  ? writer_.choose("thread_rows",
                                   powersOfTwo(1, std::min(kLanes, fixedExtent(axes_.end()[-2].extent))), 1)
                  : 1;
      std::vector<int64_t> unrolls =
          powersOfTwo(1, std::min(length_, std::min<int64_t>(8, kMaxUnrolledNodes / nodes)));
      const int64_t steps = ceilDiv(length_, slices * run_);
      if (steps <= kMaxUnrolledTerms / run_ && steps * run_ * nodes <= kMaxUnrolledNodes &&
          std::ranges::count(unrolls, steps) == 0) {
        unrolls.insert(std::ranges::lower_bound(unrolls, steps), steps);
      }
      const int64_t guess =
          std::ranges::count(unrolls, steps) != 0 ? steps : largestWithin(unrolls, std::gcd(steps, kLanes));
      unroll_ = writer_.choose("unroll", unrolls, guess);
    }
  }

  // The loops: serial, unrolled, threads, and a run of neighbours that become one load.
  Words splitReduction() {
    if (stage_.reduceAxes.empty()) {
      return {};
    }
    const std::vector<Expr> weights = scatteredWeights();
    const std::string axis = draft_.fuse(stage_.name, stage_.axes.size(), stage_.allAxes().size());
    for (const Expr& weight : weights) {
      Words layout;
      std::ranges::transform(stage_.axes, std::back_inserter(layout), &Axis::name);
      std::erase(layout, axes_.back().name);
      draft_.copy(stage_.name, weight->name, layout + Words{axis, axes_.back().name});
    }
    const int64_t unroll = std::min(unroll_, ceilDiv(length_, slices_ * run_));
    return writer_.split(stage_.name, axis, {unroll * slices_ * run_, slices_ * run_, run_});
  }

  // Those that neighbouring threads would read far apart, and that packing does not enlarge.
  std::vector<Expr> scatteredWeights() const {
    const Kernel& kernel = draft_.kernel();
    std::vector<Expr> weights;
    for (const std::string& name : compileTimeTensors(kernel)) {
      const Expr read = copyableRead(stage_, name);
      if (!read || readsAlongReduction_ || axes_.empty() || loadsOf(read).size() > 1 ||
          strideOf(kernel, stage_, read, axes_.back()).value_or(0) <= 1) {
        continue;
      }
      std::vector<Axis> followed = stage_.axes;
      std::erase_if(followed, [&](const Axis& axis) { return !usesVariable(read, axis.name); });
      if (pointCount(followed) * static_cast<double>(length_) <=
          static_cast<double>(kernel.typeOf(name).elementCount())) {
        weights.push_back(read);
      }
    }
    return weights;
  }

  void splitAxes() {
    int64_t left = std::max<int64_t>(threadCount_ / slices_, 1);
    for (size_t position = axes_.size(); position-- > 0;) {
      const Axis& axis = axes_[position];
      const bool isLast = position + 1 == axes_.size();
      const int64_t own = isLast ? lanes_ : position + 2 == axes_.size() ? rows_ : 1;
      const int64_t share = shareOf(ceilDiv(fixedExtent(axis.extent), own), left);
      left /= share;
      std::vector<int64_t> sizes{share * own, own};
      std::erase(sizes, 1);
      sizes.resize(share == 1 ? std::min<size_t>(sizes.size(), 1) : sizes.size());
      const Words loops = writer_.split(stage_.name, axis.name, sizes);
      blocks_.insert(blocks_.begin(), loops[0]);
      if (share > 1) {
        threads_.insert(threads_.begin(), loops[1]);
      }
      if (own > 1) {
        (isLast ? vector_ : unrolled_).push_back(loops.back());
      }
    }
    for (const Axis& axis : units_) {
      blocks_.insert(blocks_.begin(), axis.name);
    }
  }

  Draft& draft_;
  SketchWriter& writer_;
  Stage stage_;  // As it was before any step.
  Words unrolled_;
  std::vector<Axis> axes_;   // Those that are shared out,
  std::vector<Axis> units_;  // but for those of one element.
  int64_t points_ = 1;
  int64_t length_ = 1;
  int64_t run_ = 1;
  double bytes_ = 0;
  bool readsAlongReduction_ = false;

  int64_t lanes_ = 1;
  int64_t slices_ = 1;
  int64_t threadCount_ = 1;
  int64_t rows_ = 1;
  int64_t unroll_ = 1;
  Words blocks_, threads_, vector_;
};

}  // namespace

std::string spreadOverThreads(Draft& draft, const std::string& stage, const Words& unrolled) {
  return SpreadRule(draft, stage, unrolled).write();
}

}  // namespace hone
