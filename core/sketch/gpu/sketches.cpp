#include "sketch/gpu/sketches.h"

#include <algorithm>

#include "expr/traverse.h"
#include "schedule/algorithms/winograd.h"
#include "schedule/gpu/legality.h"
#include "schedule/steps/algorithm.h"
#include "schedule/steps/epilogue.h"
#include "schedule/steps/inline.h"
#include "sketch/gpu/product.h"
#include "sketch/gpu/spread.h"
#include "sketch/rules.h"

namespace hone {
namespace {

// A launch and a trip through memory cost more than computing this much again for each read.
constexpr int64_t kMaxRecomputedNodes = 200;
constexpr int64_t kMaxReaderNodes = 4000;

// One way through the rules, for a kernel that `prefix` has rewritten.
class Derivation {
 public:
  Derivation(ScheduleState state, const Gpu& gpu, std::optional<WinogradStages> winograd = {})
      : state_(std::move(state)), gpu_(gpu), winograd_(std::move(winograd)) {
    const std::set<std::string> precomputed = compileTimeTensors(state_.kernel());
    for (const Stage& stage : state_.kernel().stages) {
      if (auto rule = precomputed.contains(stage.name) ? std::nullopt
                                                       : ProductRule::match(state_.kernel(), stage, gpu)) {
        products_.push_back(*std::move(rule));
      }
    }
  }

  Sketch finish(std::string name, Schedule prefix) const {
    Sketch sketch =
        SketchWriter::sketchOf(std::move(name), std::move(prefix),
                               [derivation = *this](SketchWriter& writer) { derivation.write(writer); });
    SketchWriter guessing;
    sketch.cycles = write(guessing);
    return sketch;
  }

 private:
  double write(SketchWriter& writer) const {
    Draft draft{writer, state_, gpu_};
    std::ranges::for_each(products_, [&](const ProductRule& rule) { rule.write(draft); });
    if (winograd_) {
      writeTransform(draft, winograd_->tiles, {"a", "b"}, winograd_->rows, {"j", "a", "c"});
      writeTransform(draft, state_.kernel().output().name, {"i", "j"}, winograd_->columns, {"b", "i", "k"});
    }
    inlineOperands(draft);
    const std::set<std::string> precomputed = compileTimeTensors(draft.kernel());
    for (const Stage& stage : std::vector(draft.kernel().stages)) {
      if (precomputed.contains(stage.name)) {
        continue;
      }
      if (std::ranges::any_of(products_,
                              [&](const ProductRule& rule) { return rule.stage() == stage.name; })) {
        // It is there only to add up the parts of a product, so a knob for it would come and go.
        writer.withGuesses([&] { spreadIfLeft(draft, stage.name); });
      } else {
        spreadIfLeft(draft, stage.name);
      }
      const Stage* reader = epilogueOf(draft.kernel(), draft.state.stage(stage.name));
      if (reader != nullptr && draft.placed.insert(reader->name).second) {
        writer.append(EpilogueStep{stage.name});
      }
    }
    return draft.cycles;
  }

  static void spreadIfLeft(Draft& draft, const std::string& stage) {
    if (!draft.placed.contains(stage)) {
      spreadOverThreads(draft, stage);
    }
  }

  // A thread transforms one tile of one channel in its registers, first along the height.
  static void writeTransform(Draft& draft, const std::string& second, const Words& points,
                             const std::string& first, const Words& firstLoops) {
    const std::string loop = spreadOverThreads(draft, second, points);
    draft.writer.computeAt(first, {second, loop});
    draft.writer.reorder(first, firstLoops);
    draft.writer.unroll(first, {firstLoops[0], firstLoops[1]});
    draft.writer.vectorize(first, firstLoops[2]);
    draft.placed.insert(first);
  }

  static bool isCheapToRecompute(const Kernel& kernel, const Stage& stage) {
    const int64_t nodes = nodeCount(stage.body);
    const auto staysSmall = [&](const Stage* reader) {
      const int64_t reads =
          std::ranges::count(loadsOf(reader->body), stage.name, [](const Expr& read) { return read->name; });
      return onlyMovesData(stage) ? reads * nodes <= kMaxReaderNodes : reads * nodes <= kMaxRecomputedNodes;
    };
    const auto endsReduction = [&](const Stage& other) { return epilogueOf(kernel, other) == &stage; };
    return !stage.isReduction() && std::ranges::none_of(kernel.stages, endsReduction) &&
           !anyNode(stage.body, [](const Expr& node) { return isTranscendental(node->op); }) &&
           std::ranges::all_of(kernel.readersOf(stage.name), staysSmall);
  }

  // Padding and the like, which a CPU stores so that its inner loops have no tests.
  static void inlineOperands(Draft& draft) {
    const std::set<std::string> precomputed = compileTimeTensors(draft.kernel());
    for (size_t position = draft.kernel().stages.size() - 1; position-- > 0;) {
      const Stage& stage = draft.kernel().stages[position];
      if (!draft.placed.contains(stage.name) && !precomputed.contains(stage.name) &&
          isCheapToRecompute(draft.kernel(), stage)) {
        draft.rewrite(InlineStep{stage.name});
        position = std::min(position, draft.kernel().stages.size() - 1);
      }
    }
  }

  ScheduleState state_;
  Gpu gpu_;
  std::optional<WinogradStages> winograd_;
  std::vector<ProductRule> products_;
};

}  // namespace

std::vector<Sketch> deriveGpuSketches(const Kernel& kernel, const Gpu& gpu, SketchSet keeps) {
  ScheduleState start(kernel);
  const Schedule inlining = inlineCheapStages(start);
  std::vector<Sketch> sketches{Derivation(start, gpu).finish("gpu_direct", inlining)};
  for (const Stage& stage : start.kernel().stages) {
    const auto convolution = matchWinograd(start.kernel(), stage);
    // No GPU has shown the other forms to pay.
    const bool isThreeByThree = convolution && convolution->sides.size() == 2 &&
                                std::ranges::all_of(convolution->sides, [](const FilterSide& side) {
                                  return side.taps == 3 && side.stride == 1;
                                });
    for (const int size : isThreeByThree ? std::vector{2, 4} : std::vector<int>{}) {
      Schedule prefix = inlining;
      ScheduleState rewritten = start;
      rewritten.apply(prefix.steps.emplace_back(AlgorithmStep{stage.name, size}));
      sketches.push_back(Derivation(rewritten, gpu, winogradStageNames(start.kernel(), *convolution))
                             .finish(fmt::format("gpu_winograd{}", size), prefix));
    }
  }
  std::ranges::sort(sketches, {}, [](const Sketch& sketch) { return std::tie(sketch.cycles, sketch.name); });
  // No GPU has checked the estimates, so they rule out less than a CPU's do.
  const double hopeless = 2 * kHopelessRatio * sketches.front().cycles;
  std::erase_if(sketches, [&](const Sketch& sketch) {
    return keeps == SketchSet::Promising && sketch.cycles > hopeless;
  });
  return sketches;
}

}  // namespace hone
