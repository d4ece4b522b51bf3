#pragma once

#include <array>
#include <memory>
#include <set>

#include "sketch/cpu/inner_loops.h"
#include "sketch/cpu/rounding.h"
#include "sketch/rules.h"

namespace hone {

// A reduction tiled as spatial, spatial, reduce, spatial, reduce, spatial: blocks for the threads, parts of
// those for the caches, and `InnerLoops`. It packs or copies the operands and places the stages that only it
// reads. It shares its outer loops with the output, if that reads the reduction
// element by element.
class ReductionRule {
 public:
  // Leaves alone the stages that other rules have `taken`. `byRows` keeps register tiles within one row of an
  // image.
  ReductionRule(const Kernel& kernel, const Stage& reduction, const std::set<std::string>& taken,
                const Target& target, const Schedule& packedLike, bool byRows = false);

  // It then places the stages that round its data too.
  void takeRounding(const Kernel& kernel, RoundingRule rounding);
  // Makes its register tile one of AMX's, and returns true, if its operands suit those.
  bool takeMatrixTiles();

  std::set<std::string> stagesCovered() const;
  double estimatedCycles() const;
  // The steps that make one axis of the two that rows lie along; none if that would share nothing more.
  std::vector<Step> mergingSteps() const;
  void write(SketchWriter& writer) const;
  // In place of `write`, for an image whose rows are computed one at a time. `above` is the stage whose rows
  // this reads, if that is to be computed as they are needed.
  void writeByRows(SketchWriter& writer, const Stage* above) const;

 private:
  enum Level : uint8_t { kBlocks, kParts, kTiles };
  // Where an operand is computed or copied. One that is `kInPlace` is read, or recomputed, at each use.
  enum Place : uint8_t { kInPlace, kWhole, kPerBlock, kPerTile };

  struct Operand {
    Expr read;
    bool followsVectors = false;  // From lane to lane, and not only from one group of filters to the next.
    std::optional<Stage> producer;
    std::string packed;  // The name that packing a weight, or copying anything else, gives; empty if unfit.
    bool isWeight = false;
    bool isWorthCopying = false;
  };

  struct Plan {
    InnerLoops inner;
    std::array<int64_t, 2> rows{};  // In elements, of a block and a part, along the outer of the row axes.
    std::array<int64_t, 2> vectors{};
    bool vectorBlocksOutside = false;
    Level fusedAt = kTiles;  // The last level of loops that the host has.
    int64_t parallelDepth = 0;
    std::vector<Place> producers;  // For each operand.
    std::vector<Place> copies;
    Place rounding = kWhole;
  };

  // A stage's spatial loops, each list outermost first.
  struct Nest {
    Words batch;
    std::array<Words, 3> levels;
    Words innermost;  // The vector axis's is the last.

    Words through(Level last) const;
  };

  void findTwin(const Kernel& kernel, const std::set<std::string>& taken, const Schedule& packedLike);
  bool slidesLongWindow() const;
  int64_t extentOf(std::optional<size_t> axis) const;
  Plan decide(SketchWriter& writer) const;
  void decidePlaces(SketchWriter& writer, Plan& plan, bool hasManyBlocks) const;
  Nest tileLoops(SketchWriter& writer, const Stage& stage, const Plan& plan, int first, Level last) const;
  Nest fuseWithHost(SketchWriter& writer, const Plan& plan, const Nest& host) const;
  void writeWeights(SketchWriter& writer, const Operand& operand, const Plan& plan) const;
  void writeTwin(SketchWriter& writer, const Plan& plan, const Attachment& place) const;
  void writeCopy(SketchWriter& writer, const Operand& operand, const Plan& plan,
                 const std::optional<Attachment>& place) const;

  Target target_;
  Stage reduction_;
  Stage host_;  // Owns the outer loops: the output, or the reduction itself.
  std::vector<Operand> operands_;
  int64_t weightBytes_ = 0;
  int64_t dataBytes_ = 0;    // For one item of a batch.
  bool sharesData_ = false;  // Every vector of a result row reads the same data, as in a matrix product.
  Words streamed_;           // The inputs that only the host reads, and that no near cache holds.
  TileAxes axes_;
  std::optional<SharedPacking> packing_;
  std::vector<RegisterTile> tiles_;
  // Of another product of the same data that the host reads, as in a gate. It gets this one's loops.
  std::shared_ptr<const ReductionRule> twin_;
  std::optional<RoundingRule> rounding_;
  bool usesMatrixTiles_ = false;
  bool ownsRounding_ = false;  // Nothing outside the host's loops reads the rounded data.
};

}  // namespace hone
