#include "sketch/cpu/register_tiles.h"

#include <algorithm>
#include <array>
#include <set>

#include "expr/linear.h"
#include "expr/traverse.h"
#include "support/arithmetic.h"
#include "target/dot_instructions.h"

namespace hone {
namespace {

// True of the common cores of both architectures.
constexpr double kArithmeticPerCycle = 2;
constexpr double kLoadsPerCycle = 2;
constexpr double kAccumulateLatency = 4;
// Loads and the loop's own instructions cost a little even when they are not the bottleneck.
constexpr double kCyclesPerLoad = 0.06;
constexpr double kCyclesPerIteration = 0.3;

// Where neighbouring results read the same elements, a long thin tile shares fewest of them.
constexpr double kCostOfLength = 0.03;

constexpr int64_t kLongestWindow = 32;
constexpr size_t kTilesKept = 16;
constexpr int64_t kMaxTileHeight = 4;
constexpr int64_t kMaxTileVectors = 8;

// Which of the tile's axes a load in the reduction follows.
struct Operand {
  bool byHeight = false;
  bool byWidth = false;
  bool byVector = false;
  int64_t group = 0;     // If not 0, it follows the vector axis only from one group of this many to the next.
  int64_t rowGroup = 0;  // The same along the tile's width, as when several heads share their keys.
};

std::vector<Operand> operandsOf(const Stage& stage, const TileAxes& axes) {
  std::vector<Operand> operands;
  for (const Expr& load : loadsOf(stage.body)) {
    const auto follows = [&](std::optional<size_t> axis) {
      return axis && usesVariable(load, stage.axes[*axis].name);
    };
    operands.push_back({follows(axes.height), follows(axes.width), follows(axes.vector),
                        groupSizeOf(load, stage.axes[axes.vector]),
                        axes.width ? groupSizeOf(load, stage.axes[*axes.width]) : 0});
  }
  return operands;
}

bool slidesWindow(const Stage& stage, const TileAxes& axes) {
  return axes.width && std::ranges::any_of(loadsOf(stage.body), [&](const Expr& load) {
           return std::ranges::any_of(load->args, [&](const Expr& index) {
             return usesVariable(index, stage.axes[*axes.width].name) &&
                    std::ranges::any_of(stage.reduceAxes, [&](const Axis& axis) {
                      return fixedExtent(axis.extent) <= kLongestWindow && usesVariable(index, axis.name);
                    });
           });
         });
}

// For one step of the reduction over one tile; `full` is the size of the tiles that are not tails.
double stepCycles(const RegisterTile& tile, const RegisterTile& full, const std::vector<Operand>& operands,
                  int64_t lanes, const Target& target) {
  const int64_t vectors = ceilDiv(tile.depth, lanes);
  int64_t loads = 0;
  for (const Operand& operand : operands) {
    int64_t alongVector = operand.byVector ? vectors : 1;
    if (operand.group != 0) {
      alongVector = operand.group % full.depth == 0 ? 1 : tile.depth;
    }
    const bool isInOneGroup = operand.rowGroup != 0 && operand.rowGroup % full.width == 0;
    loads += (operand.byHeight ? tile.height : 1) * (operand.byWidth && !isInOneGroup ? tile.width : 1) *
             alongVector;
  }
  const auto arithmetic =
      static_cast<double>(tile.height * tile.width * vectors * (target.fusedMultiplyAdd ? 1 : 2));
  return std::max({arithmetic / kArithmeticPerCycle, static_cast<double>(loads) / kLoadsPerCycle,
                   kAccumulateLatency}) +
         kCyclesPerLoad * static_cast<double>(loads) + kCyclesPerIteration;
}

// The sizes of the tiles along an axis, each with how many there are.
std::array<std::pair<int64_t, int64_t>, 2> variantsOf(int64_t extent, int64_t size) {
  return {{{size, extent / size}, {extent % size, extent % size != 0 ? 1 : 0}}};
}

// Whole vectors, and also sizes that keep a tile within one group.
std::set<int64_t> depthsOf(int64_t extent, const std::vector<Operand>& operands, int64_t lanes) {
  std::set<int64_t> depths;
  for (int64_t depth = 1; depth <= kMaxTileVectors * lanes; ++depth) {
    const auto fitsGroup = [&](const Operand& o) { return o.group != 0 && o.group % depth == 0; };
    if (depth % lanes == 0 || (depth > 1 && std::ranges::any_of(operands, fitsGroup))) {
      depths.insert(std::min(depth, extent));
    }
  }
  return depths;
}

// For the broadcast element, and for what a multiply-add of several instructions holds on the way.
int64_t spareRegisters(Op op, const Target& target) {
  if (!isDot(op)) {
    return target.fusedMultiplyAdd ? 1 : 2;
  }
  const DotInstruction* instruction = findDotInstruction(target, op);
  return instruction != nullptr ? instruction->result : DotInstruction::kHalves;
}

int64_t codeOf(const RegisterTile& tile) { return (tile.height * 100 + tile.width) * 1000 + tile.depth; }

}  // namespace

int64_t groupSizeOf(const Expr& read, const Axis& axis) {
  int64_t size = 0;
  const Expr rest = transform(read, [&](const Expr& node) {
    if (node->op != Op::FloorDiv || node[0] != axis.index()) {
      return node;
    }
    size = std::max<int64_t>(node[1].asInteger().value_or(0), 0);
    return Expr(0);
  });
  return usesVariable(rest, axis.name) ? 0 : size;
}

std::vector<RegisterTile> rankRegisterTiles(const Stage& stage, const TileAxes& axes, const Target& target,
                                            int64_t panel) {
  const auto extentOf = [&](std::optional<size_t> axis) {
    return axis ? fixedExtent(stage.axes[*axis].extent) : 1;
  };
  const RegisterTile whole{extentOf(axes.height), extentOf(axes.width), extentOf(axes.vector)};
  const double repeats =
      pointCount(stage.allAxes()) / static_cast<double>(whole.height * whole.width * whole.depth);
  const std::vector<Operand> operands = operandsOf(stage, axes);
  // In a pool or a depthwise convolution, the elements of overlapping windows stay in registers too, and a
  // maximum that lets NaN win needs temporaries.
  const bool isPool = slidesWindow(stage, axes) && std::ranges::all_of(operands, [](const Operand& o) {
                        return o.byVector && o.group == 0;
                      });
  const int64_t mostAccumulators = target.vectorRegisters *
                                   (stage.reducer != Reducer::Sum ? 3
                                    : isPool                      ? 4
                                                                  : 8) /
                                   8;
  const int64_t lanes = lanesOf(stage, target);
  const auto estimate = [&](const RegisterTile& tile) {
    double cycles = 0;
    int variants = 0;
    for (const auto& [height, down] : variantsOf(whole.height, tile.height)) {
      for (const auto& [width, across] : variantsOf(whole.width, tile.width)) {
        for (const auto& [depth, deep] : variantsOf(whole.depth, tile.depth)) {
          const int64_t count = down * across * deep;
          cycles +=
              static_cast<double>(count) * stepCycles({height, width, depth}, tile, operands, lanes, target);
          variants += count != 0 ? 1 : 0;
        }
      }
    }
    cycles *= !isPool ? 1 : 1 + kCostOfLength * static_cast<double>(std::max(tile.height, tile.width));
    // Other things being equal, less code is better.
    return cycles * repeats * (1 + 0.004 * (variants + static_cast<double>(tile.height)));
  };

  // A part of a vector is loaded in pieces, which takes a register more. With AVX-512, LLVM often spills a
  // tile that leaves it fewer than two others.
  const int64_t spare = spareRegisters(stage.body->op, target) + (target.vectorBytes == 64   ? 2
                                                                  : whole.depth % lanes != 0 ? 1
                                                                                             : 0);
  std::vector<RegisterTile> tiles;
  for (const int64_t depth : depthsOf(whole.depth, operands, lanes)) {
    const int64_t vectors = ceilDiv(depth, lanes);
    for (int64_t height = 1; height <= std::min(kMaxTileHeight, whole.height); ++height) {
      for (int64_t width = 1; width <= whole.width; ++width) {
        // The vectors of the operand that the rows share are held beside the accumulators.
        if ((height * width + (height * width > 1 ? 1 : 0)) * vectors + spare > target.vectorRegisters ||
            height * width * vectors > mostAccumulators) {
          break;
        }
        RegisterTile& tile = tiles.emplace_back(RegisterTile{height, width, depth});
        tile.cycles = estimate(tile);
      }
    }
  }
  const auto cutsPanel = [&](const RegisterTile& tile) {
    return tile.depth % panel != 0 && tile.depth != whole.depth;
  };
  if (!std::ranges::all_of(tiles, cutsPanel)) {
    std::erase_if(tiles, cutsPanel);
  }
  std::ranges::sort(tiles, {}, [](const RegisterTile& tile) { return std::pair(tile.cycles, codeOf(tile)); });
  tiles.resize(std::min(tiles.size(), kTilesKept));
  return tiles;
}

RegisterTile chooseRegisterTile(SketchWriter& writer, const std::vector<RegisterTile>& ranked) {
  std::vector<int64_t> codes(ranked.size());
  std::ranges::transform(ranked, codes.begin(), codeOf);
  return *std::ranges::find(ranked, writer.choose("tile", codes, codes[0]), codeOf);
}

}  // namespace hone
